"""Each part of a question as the index sees it: the forms that count as it, and how rare it is."""

from collections.abc import Sequence

from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.stopwords import ENGLISH

from . import forms, question
from .lexicon import Lexicon
from .question import Question, QuestionPart

# What a word of a note counts for, if it is not a form of the word that was asked.
_INFLECTED = 0.7  # perhaps a form, in a language that FTS5 does not stem
_LONGER = 0.35  # it only begins alike: a compound or a derivation
_SHORTEST_BASE = 4
_CODE, _CODE_DIGITS = 2.0, 4  # with fewer digits it is an ordinary word: utf8, base64, sha256


class Term(NamedTuple):
    part: QuestionPart
    match: str  # the FTS5 expression for the notes that hold it
    stems: dict[str, float]  # what a word with each stem counts for
    bases: Sequence[str] = ()  # a word that begins so counts too
    notes: int = 0
    weight: float = 0.0  # its power to tell notes apart
    passage_weight: float = 0.0  # and passages
    guessed: bool = False  # no note holds the word as typed

    def worth(self, word: str, stem: str, in_english: bool) -> float:
        """What this word of a note counts for."""
        worth = self.stems.get(stem, 0.0)
        if worth and not (worth == _INFLECTED and in_english):  # `corner` is no form of `corn`
            return worth
        if not word.startswith(tuple(self.bases)):
            return 0.0
        return 1.0 if self.guessed or (forms.is_cyrillic(word) and forms.russian_base(word) in self.bases) else _LONGER

    @property
    def starts(self) -> list[str]:
        """How each word that can count begins. The stemmer may change a stem's last letter: happy, happi."""
        starts = {*self.bases, *(stem[:-1] if stem[-1] in "eil" and len(stem) > 2 else stem for stem in self.stems)}
        return sorted(start for start in starts if not any(start.startswith(other) for other in starts - {start}))


def terms_of(asked: Question, lexicon: Lexicon) -> list[Term]:
    spelt = {part.text: _forms(part, asked.language) for part in asked.parts if part.kind == question.WORD}
    phrased = [word for part in asked.parts if part.kind == question.PHRASE for word in part.text.split()]
    stems = lexicon.stems([*(form for found in spelt.values() for form in found), *phrased])
    terms: dict[object, Term] = {}
    for part in asked.parts:
        if part.kind == question.WORD:  # `plan` and `plans` are one term
            terms.setdefault(stems[part.text], _word_term(part, spelt[part.text], stems, asked.language))
        else:
            match = question.symbol_match if part.kind == question.SYMBOL else question.phrase_match
            terms[part] = Term(part, match(part.text), {})
    return [weighed(term, lexicon) for term in terms.values()]


def weighed(term: Term, lexicon: Lexicon) -> Term:
    notes, part = lexicon.count(term.match), term.part
    if notes and part.weight == 1 and not term.guessed and _is_code(part):
        part = part._replace(weight=_CODE, is_name=True)
    return term._replace(part=part, notes=notes, weight=part.weight * lexicon.rarity(notes))


def _is_code(part: QuestionPart) -> bool:
    """A ticket, a commit or an error such as `E0502`. A note that holds one is about it, whatever else was asked."""
    return part.kind == question.WORD and _CODE_DIGITS <= sum(map(str.isdigit, part.text)) < len(part.text)


def _forms(part: QuestionPart, language: str | None) -> dict[str, float]:
    """The words that count as the word of `part`, and for how much."""
    word = part.text
    spellings = [word, part.spelt_out] if part.spelt_out else [word]
    found = dict.fromkeys(forms.with_particles(word), _INFLECTED)
    if not found and not forms.is_cyrillic(word):
        if language != ENGLISH:
            found |= {form: _INFLECTED for spelling in spellings for form in forms.inflected(spelling)}
        if language in (ENGLISH, None):
            found |= dict.fromkeys(forms.irregular(word), 1.0)
    return found | dict.fromkeys(spellings, 1.0)


def _word_term(part: QuestionPart, spelt: dict[str, float], stems: dict[str, str], language: str | None) -> Term:
    word = part.text
    by_stem = {stems[form]: form for form in sorted(spelt, key=spelt.__getitem__)}
    if forms.is_cyrillic(word):
        bases = searched = forms.russian_bases(word) if len(word) > 2 else []
    else:
        base = min(word, stems[word], key=len) if language in (ENGLISH, None) else forms.latin_base(word)
        bases = [base] if len(base) >= _SHORTEST_BASE and base.isalpha() and part.weight == 1 else []
        searched = bases if language not in (ENGLISH, None) and len(word) > _SHORTEST_BASE else []
    # FTS5 would count a note twice for a form that a base finds as well.
    whole = [f'"{form}"' for form in by_stem.values() if not form.startswith(tuple(searched))]
    match = question.any_of([*whole, *(f'"{base}"*' for base in searched)])
    return Term(part, match, {stem: spelt[form] for stem, form in by_stem.items()}, bases)
