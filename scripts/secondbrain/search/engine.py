"""Search: FTS5 picks candidates, and a closer reading of each puts them in order."""

from collections.abc import Sequence
from datetime import date
from sqlite3 import Connection
from typing import TYPE_CHECKING

from secondbrain.core import clock
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.query import Query
from secondbrain.core.records import Hit, Page
from secondbrain.storage.index import select

from . import passages, question, ranking, relevance
from .candidates import Candidates
from .lexicon import Lexicon
from .passages import NoteText, Passage
from .term_positions import TermPosition, find_term_positions
from .terms import terms_of

if TYPE_CHECKING:
    from .semantic.scorer import SimilarityScorer

SNIPPET_CHARACTERS = 300
_BLOCK = 50  # candidates read at once. Each block is ordered by itself, so that pages never overlap.
_BY_MEANING = 25  # more candidates, in the first block


class Match(NamedTuple):
    number: int
    path: str
    hash: str
    score: float
    note: NoteText
    spots: Sequence[TermPosition]  # in the note's text
    span: tuple[int, int] | None = None  # the piece to show, of a note that is found more by meaning than by words


class Search:
    """One question put to the index.

    Text taken `as_prose` was not written as a query: its quotes and dashes mean nothing, and no word is guessed at.
    With `meaning`, notes that are near the question are candidates too, and rank higher.
    """

    def __init__(
        self, db: Connection, query: Query, *, as_prose: bool = False, meaning: "SimilarityScorer | None" = None
    ) -> None:
        self._db = db
        self._query = query
        self._where = select.filter_for(query)
        self._lexicon = Lexicon(db)
        self._wanted = 0.0  # the evidence that earns a score of one half, known once the first notes are read
        self._asked = question.parse(
            query.text,
            clock.local(query.as_of).date() if query.as_of else date.today(),
            as_prose=as_prose,
            is_flag=self._lexicon.is_flag,
        )
        self.terms = terms_of(self._asked, self._lexicon)
        if not as_prose and not self._asked.required and not all(term.notes for term in self.terms if term.part.counts):
            from .spelling import with_guesses

            nothing = not any(term.notes for term in self.terms if term.part.weight >= 1)
            self.terms = with_guesses(self.terms, self._lexicon, aggressive=nothing)
        self._candidates = Candidates(db, self._asked, self.terms)
        self._meaning = meaning if self._asked.parts else None
        if meaning:
            from .fusion import Fusion

            self._fusion = Fusion(meaning.weight)

    def matches(self, window: slice, least: float = 0.0) -> tuple[list[Match], bool]:
        """That part of the matches that score at least `least`, in order, and whether more follow."""
        blocks = -(-window.stop // _BLOCK)
        exact = self._candidates.titled(self._query.text, self._where)
        likeliest = self._candidates.best(self._where, blocks * _BLOCK + 1)
        first = list(dict.fromkeys([*exact, *likeliest[:_BLOCK], *self._candidates.dated(self._where)]))
        first += [number for number in self._nearest() if number not in first]
        found = self._ordered(first, exact, 1.0)
        for start in range(_BLOCK, len(likeliest), _BLOCK):
            if len(found) < window.stop:
                block = [number for number in likeliest[start : start + _BLOCK] if number not in first]
                found += self._ordered(block, (), found[-1].score)
        kept = [match for match in found if match.score >= least]
        unread = len(kept) == len(found) and len({*first, *likeliest}) > len(found)
        return kept[window], len(kept) > window.stop or unread

    def _nearest(self) -> list[int]:
        if not self._meaning:
            return []
        return self._meaning.nearest(self._db, self._candidates.demanded(self._where), _BY_MEANING)

    def _ordered(self, numbers: Sequence[int], exact: Sequence[int], most: float) -> list[Match]:
        """No score is above `most`, so that they fall from one block to the next."""
        found = sorted(self.read(numbers), key=lambda match: (match.number not in exact, -match.score, match.path))
        return [
            match._replace(score=1.0 if match.number in exact else round(min(match.score, most), 3)) for match in found
        ]

    def read(self, numbers: Sequence[int]) -> list[Match]:
        """Score these notes, whether or not they hold a word of the question."""
        if not numbers:
            return []
        among = select.number_list(numbers)
        rows = self._db.execute(
            f"""SELECT id, path, created, hash, {", ".join(NoteText._fields)} FROM notes JOIN texts USING (id)
                WHERE id IN ({among}) ORDER BY path"""
        ).fetchall()
        spots = find_term_positions([column for row in rows for column in row[-4:]], self.terms, self._lexicon)
        if not self._wanted:  # the first notes read set the weights and the scale for all that follow
            self.terms = ranking.reweighed(self.terms, spots[3::4], self._lexicon)
        lengths = self._lexicon.lengths(numbers)
        columns = {row[0]: ranking.Columns(spots[4 * at : 4 * at + 4], lengths[row[0]]) for at, row in enumerate(rows)}
        links = f"SELECT source, dest FROM links WHERE source IN ({among}) AND +dest IN ({among}) AND dest != source"
        timely = {number: self._timeliness(created) for number, _, created, *_ in rows}
        evidence = {
            number: ranking.evidence(columns[number], self.terms, self._lexicon, timely[number]) for number in timely
        }
        evidence = ranking.with_links(evidence, self._db.execute(links))
        standing = select.trust_flags(self._db, numbers, self._query.as_of)
        evidence = ranking.with_trust(evidence, standing)
        if not self._wanted:
            names, labels, *_ = columns[best := max(evidence, key=evidence.__getitem__)].spots
            named = {spot.term for spot in (*names, *labels)}
            self._wanted = relevance.expected(self.terms, named, self._lexicon, dated=timely[best] > 0.5)
        evidence, spans = self._with_meaning(evidence, standing)
        return [
            Match(
                number,
                path,
                digest,
                relevance.score(evidence[number], self._wanted),
                NoteText(*text),
                columns[number].spots[-1],
                spans.get(number),
            )
            for number, path, _, digest, *text in rows
        ]

    def _with_meaning(
        self, evidence: dict[int, float], standing: list[tuple[int, str]]
    ) -> tuple[dict[int, float], dict[int, tuple[int, int]]]:
        """The evidence of both kinds, and the nearest piece of each note that owes most of it to meaning."""
        if not self._meaning:
            return evidence, {}
        words = {number: found / self._wanted for number, found in evidence.items()}
        trust = ranking.with_trust(dict.fromkeys(words, 1.0), standing)
        odds, spans = self._fusion.join(words, self._meaning.near(self._db, list(words)), trust)
        return {number: found * self._wanted for number, found in odds.items()}, spans

    def _timeliness(self, created: str) -> float:
        periods = self._asked.periods
        return ranking.timeliness(clock.local(created).date(), periods) if periods else 0.0

    def allowed(self, numbers: Sequence[int]) -> list[int]:
        return self._candidates.not_excluded(numbers)

    def passage(self, match: Match, size: int) -> Passage:
        return passages.best_passage(match.note, match.spots, self.terms, size, match.span)

    def hits(self, matches: Sequence[Match]) -> list[Hit]:
        found = []
        for match, hit in zip(matches, select.hits(self._db, [match.number for match in matches]), strict=True):
            snippet, heading, highlights = passages.on_one_line(self.passage(match, SNIPPET_CHARACTERS))
            found.append(hit._replace(snippet=snippet, score=match.score, heading=heading, highlights=highlights))
        return found

    def warnings(self, shown: Sequence[Match]) -> list[str]:
        guessed = ", ".join(f'"{term.part.text}"' for term in self.terms if term.guessed) if shown else ""
        lines = [f"No note has {guessed}, so words like it were searched for."] if guessed else []
        if not self._query.private:
            with_private = select.filter_for(self._query._replace(private=True))
            lines += select.hidden_private(self._candidates.private_matches(with_private))
        return lines


def search(
    db: Connection, query: Query, min_score: float = 0.0, meaning: "SimilarityScorer | None" = None
) -> Page[Hit]:
    searching, window = Search(db, query, meaning=meaning), query.window(10)
    matches, more = searching.matches(window, min_score)
    return Page(searching.hits(matches), window.stop if more else None, searching.warnings(matches))
