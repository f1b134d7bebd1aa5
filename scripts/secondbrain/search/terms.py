"""Turn each part of a question into a term: the word forms that count as it, and how rare it is in the index."""

from collections.abc import Sequence

from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.stopwords import ENGLISH

from . import forms, question
from .lexicon import Lexicon
from .question import Question, QuestionPart

# The worth of a word in a note that is not surely a form of the word that was asked.
_INFLECTED = 0.7  # perhaps a form, in a language that FTS5 does not stem
_LONGER = 0.35  # only the start is the same: a compound or a derivation
_SHORTEST_BASE = 4
_CODE_WEIGHT = 2.0  # the weight of a ticket number, a commit id or an error code
_CODE_DIGITS = 4  # with fewer digits it is an ordinary word: utf8, base64, sha256


class Term(NamedTuple):
    """A part of a question, with the word forms that match it and its weight in this index."""

    part: QuestionPart
    match: str  # the FTS5 expression for the notes that hold it
    stems: dict[str, float]  # what a word with each stem counts for
    bases: Sequence[str] = ()  # a word that begins with one of these counts too
    notes: int = 0  # how many notes hold it
    weight: float = 0.0  # how well it tells notes apart
    passage_weight: float = 0.0  # how well it tells passages apart
    guessed: bool = False  # no note holds the word as typed

    def weigh_word(self, word: str, stem: str, in_english: bool) -> float:
        """Return how much a word in a note counts as this term, from 0 to 1."""
        worth = self.stems.get(stem, 0.0)
        if worth and not (worth == _INFLECTED and in_english):  # `corner` is no form of `corn`
            return worth
        if not word.startswith(tuple(self.bases)):
            return 0.0
        if self.guessed or (forms.is_cyrillic(word) and forms.strip_russian_ending(word) in self.bases):
            return 1.0
        return _LONGER

    @property
    def starts(self) -> list[str]:
        """List the prefixes of all words that can count. The stemmer may change a stem's last letter: happy, happi."""
        starts = {*self.bases, *(stem[:-1] if stem[-1] in "eil" and len(stem) > 2 else stem for stem in self.stems)}
        return sorted(start for start in starts if not any(start.startswith(other) for other in starts - {start}))


def build_terms(parsed: Question, lexicon: Lexicon) -> list[Term]:
    word_forms = {part.text: _list_forms(part, parsed.language) for part in parsed.parts if part.kind == question.WORD}
    phrased = [word for part in parsed.parts if part.kind == question.PHRASE for word in part.text.split()]
    stems = lexicon.stem_words([*(form for found in word_forms.values() for form in found), *phrased])
    terms: dict[object, Term] = {}
    for part in parsed.parts:
        if part.kind == question.WORD:  # `plan` and `plans` are one term
            terms.setdefault(stems[part.text], _build_word_term(part, word_forms[part.text], stems, parsed.language))
        else:
            match = question.build_symbol_match if part.kind == question.SYMBOL else question.build_phrase_match
            terms[part] = Term(part, match(part.text), {})
    return [weigh_term(term, lexicon) for term in terms.values()]


def weigh_term(term: Term, lexicon: Lexicon) -> Term:
    """Count the notes that hold a term, and set its weight from that."""
    notes, part = lexicon.count(term.match), term.part
    if notes and part.weight == 1 and not term.guessed and _is_code(part):
        part = part._replace(weight=_CODE_WEIGHT, is_name=True)
    return term._replace(part=part, notes=notes, weight=part.weight * lexicon.measure_rarity(notes))


def _is_code(part: QuestionPart) -> bool:
    """Detect a ticket number, a commit id or an error code such as `E0502`.

    A note that holds one is about it, whatever else was asked.
    """
    return part.kind == question.WORD and _CODE_DIGITS <= sum(map(str.isdigit, part.text)) < len(part.text)


def _list_forms(part: QuestionPart, language: str | None) -> dict[str, float]:
    """Map each word that counts as the word of `part` to its worth."""
    word = part.text
    spellings = [word, part.spelt_out] if part.spelt_out else [word]
    found = dict.fromkeys(forms.list_particle_forms(word), _INFLECTED)
    if not found and not forms.is_cyrillic(word):
        if language != ENGLISH:
            found |= {form: _INFLECTED for spelling in spellings for form in forms.list_inflections(spelling)}
        if language in (ENGLISH, None):
            found |= dict.fromkeys(forms.list_irregular_forms(word), 1.0)
    return found | dict.fromkeys(spellings, 1.0)


def _build_word_term(
    part: QuestionPart, word_forms: dict[str, float], stems: dict[str, str], language: str | None
) -> Term:
    word = part.text
    by_stem = {stems[form]: form for form in sorted(word_forms, key=word_forms.__getitem__)}
    if forms.is_cyrillic(word):
        bases = searched = forms.list_russian_bases(word) if len(word) > 2 else []
    else:
        base = min(word, stems[word], key=len) if language in (ENGLISH, None) else forms.strip_germanic_ending(word)
        bases = [base] if len(base) >= _SHORTEST_BASE and base.isalpha() and part.weight == 1 else []
        searched = bases if language not in (ENGLISH, None) and len(word) > _SHORTEST_BASE else []
    # FTS5 would count a note twice for a form that a base finds as well.
    whole = [f'"{form}"' for form in by_stem.values() if not form.startswith(tuple(searched))]
    match = question.match_any([*whole, *(f'"{base}"*' for base in searched)])
    return Term(part, match, {stem: word_forms[form] for stem, form in by_stem.items()}, bases)
