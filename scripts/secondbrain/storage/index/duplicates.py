"""Find notes that look like the same fact, because they share most of their word stems or mean the same."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from sqlite3 import Connection

from secondbrain.core.paths import fold
from secondbrain.core.query import Query

from . import rewordings, select, words

_SAME_FACT = 0.5  # the minimum similarity of a note that may state the same fact
_DUPLICATE = 0.7  # the minimum similarity of a likely duplicate
_MAX_CHARS = 2000  # compared from the start of each note
_STEM_LENGTH = 5
_STOPWORDS = frozenset(
    "a an and are as at be been but by can do does for from had has have he her his i in is it its me my of on or "  # noqa: SIM905
    "our s she so that the their them they this to us was we were will with you your".split()
)
_MAX_QUERY_WORDS = 24
_RAREST = 8  # the number of a note's rarest words that are followed
_COMMON = 200  # a word in this many notes is common, and no more of them are read
_MAX_CANDIDATES = 20
MAX_COMPARED_NOTES = 2000  # the number of notes that are compared with each other
_MAX_PAIRS_PER_STEM = 30  # the number of earlier notes that a note is paired with for each stem


def _split_words(text: str) -> list[str]:
    """Return the distinct words at the start of a text, without stopwords."""
    tokens = re.findall(r"[^\W_]+", words.make_searchable(words.tidy(text[:_MAX_CHARS])).lower())
    return [token for token in dict.fromkeys(tokens) if token not in _STOPWORDS]


def _find_stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM_LENGTH] if word.isalpha() else word for word in _split_words(text)}


def _similarity(one: set[str], other: set[str]) -> float:
    """Score the overlap of two sets from 0 to 1 (Dice's coefficient). One shared stem counts only if they are equal."""
    shared = len(one & other)
    if shared > 1:
        return 2 * shared / (len(one) + len(other))
    return 1.0 if one and one == other else 0.0


def _may_share_enough(stems: set[str], text: str) -> bool:
    """Rule out a text that lacks too many of the stems, which is far quicker than finding its own."""
    if not (text.isascii() and all(map(str.isascii, stems))):  # folding may have changed the letters
        return True
    lower = text.lower()
    shared = sum(stem in lower for stem in stems)
    return shared >= min(2, len(stems)) and 2 * shared >= _SAME_FACT * (len(stems) + shared)


def find_similar(
    db: Connection, rowid: int, title: str, body: str, query: Query, *, by_meaning: bool
) -> list[tuple[int, float]]:
    """Return the rowids of the three notes most like this one, whole or in one paragraph, each with its similarity."""
    candidates = _find_candidates(db, _split_words(f"{title}\n{body}")[:_MAX_QUERY_WORDS])
    where = select.build_filter(query)
    is_short = len(body) <= rewordings.MAX_CHARACTERS
    reworded = rewordings.find_rewordings(db, rowid, where, candidates) if by_meaning and is_short else {}
    candidates += reworded
    if not candidates:
        return []
    all_stems = _find_stems(f"{title}\n{body}")
    body_stems = _find_stems(body)
    found = []
    for other, path, other_title, other_body in db.execute(
        f"""SELECT id, path, title, substr(text, body_at + 1, {_MAX_CHARS}) FROM notes n JOIN texts USING (id)
            WHERE id IN ({select.format_rowids(candidates)}) AND id != :own AND {where.sql}""",
        where.values | {"own": rowid},
    ):
        scores = [reworded.get(other, 0)]
        if fold(other_title) == fold(title):
            scores.append(_SAME_FACT)
        if _may_share_enough(all_stems, other_text := f"{other_title}\n{other_body}"):
            scores.append(_similarity(all_stems, _find_stems(other_text)))
        if len(body_stems) > 2:
            paragraphs = [text for text in other_body.split("\n\n") if _may_share_enough(body_stems, text)]
            scores += [_similarity(body_stems, _find_stems(paragraph)) for paragraph in paragraphs]
        found.append((-max(scores), path, other))
    return [(other, round(-score, 3)) for score, _, other in sorted(found)[:3] if -score >= _SAME_FACT]


def _find_candidates(db: Connection, query_words: list[str]) -> list[int]:
    """Return the notes that have most of the rarest query words.

    Only a limited number of notes is read for each word, so this costs the same in a brain of any size.
    """
    sql = f"SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT {_COMMON}"
    notes_with = {word: [rowid for (rowid,) in db.execute(sql, (f'"{word}"',))] for word in query_words}
    rarest = sorted(
        (word for word in query_words if len(notes_with[word]) > 1), key=lambda word: len(notes_with[word])
    )[:_RAREST]
    votes = Counter(rowid for word in rarest for rowid in notes_with[word])
    if common := [f'"{word}"' for word in rarest if len(notes_with[word]) == _COMMON][:3]:
        votes.update({rowid: len(common) for (rowid,) in db.execute(sql, (" AND ".join(common),))})
    return [rowid for rowid, _ in votes.most_common()[:_MAX_CANDIDATES]]  # most_common(n) would import heapq


def find_duplicates(db: Connection, query: Query, *, by_meaning: bool) -> list[list[str]]:
    """Return pairs of likely duplicates among the latest notes, as paths, the most alike first."""
    where = select.build_filter(query)
    rows = db.execute(
        f"""SELECT path, title, substr(text, body_at + 1, {_MAX_CHARS}), id, length(text) FROM texts JOIN (
                SELECT id, path, title FROM notes n WHERE {where.sql}
                ORDER BY updated DESC, path LIMIT {MAX_COMPARED_NOTES}
            ) USING (id) ORDER BY path""",
        where.values,
    ).fetchall()
    # Headings and embeds come from templates, and make unrelated notes look alike.
    bodies = [_find_stems(re.sub(r"(?m)^#+ .*|!\[\[.*?\]\]", "", body)) for _, _, body, *_ in rows]
    stems = [body and body | _find_stems(title) for body, (_, title, *_) in zip(bodies, rows, strict=True)]
    found = {}
    for one, other in set(_pair_by_rare_stems(stems)):
        score = _similarity(stems[one], stems[other])
        if len(bodies[one]) > 2:
            score = max(score, _similarity(bodies[one], bodies[other]))
        if score >= _DUPLICATE and not (score < 1 and _is_series(rows[one][1], rows[other][1])):
            found[rows[one][0], rows[other][0]] = score
    if by_meaning:
        found = _pair_by_meaning(db, [row for row, body in zip(rows, bodies, strict=True) if len(body) > 1]) | found
    return [list(paths) for paths in sorted(found, key=lambda paths: (-found[paths], paths))]


def _pair_by_meaning(db: Connection, rows: list[tuple[str, str, str, int, int]]) -> dict[tuple[str, str], float]:
    """Return the paths and the cosine of each pair of short notes that say the same in other words."""
    short = [row for row in rows if row[-1] <= rewordings.MAX_CHARACTERS]
    paths = {rowid: path for path, _, _, rowid, _ in short}
    texts = {rowid: f"{title}\n{body}" for _, title, body, rowid, _ in short}
    return {(paths[one], paths[other]): cosine for one, other, cosine in rewordings.pair_rewordings(db, texts)}


def _pair_by_rare_stems(notes: list[set[str]]) -> Iterator[tuple[int, int]]:
    """Yield the positions of pairs of notes that share a rare stem."""
    counts = Counter(stem for stems in notes for stem in stems)
    notes_with: dict[str, list[int]] = {}
    for position, stems in enumerate(notes):
        for _, stem in sorted((counts[stem], stem) for stem in stems if counts[stem] > 1)[:_RAREST]:
            yield from ((earlier, position) for earlier in notes_with.setdefault(stem, [])[-_MAX_PAIRS_PER_STEM:])
            notes_with[stem].append(position)


def _is_series(title: str, other: str) -> bool:
    """Tell whether two titles differ only in their numbers, like those of daily notes or weekly minutes."""
    return title != other and re.sub(r"\d+", "0", title) == re.sub(r"\d+", "0", other)
