"""Notes that look like the same fact: they share most of their words, less the smallest and the endings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from sqlite3 import Connection

from secondbrain.core.paths import fold
from secondbrain.core.query import Query

from . import select, words

_SAME_FACT, _DUPLICATE = 0.5, 0.7
_CHARACTERS = 2000  # of a note, from its start
_STEM = 5
_SMALL = frozenset(
    "a an and are as at be been but by can do does for from had has have he her his i in is it its me my of on or "  # noqa: SIM905
    "our s she so that the their them they this to us was we were will with you your".split()
)
_WORDS_ASKED, _RAREST, _COMMON, _READ = 24, 8, 200, 20
LATEST = 2000  # the notes that are compared with each other
_CROWD = 30


def _words(text: str) -> list[str]:
    tokens = re.findall(r"[^\W_]+", words.searchable(words.tidy(text[:_CHARACTERS])).lower())
    return [token for token in dict.fromkeys(tokens) if token not in _SMALL]


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM] if word.isalpha() else word for word in _words(text)}


def _share(one: set[str], other: set[str]) -> float:
    return 2 * shared / (len(one) + len(other)) if (shared := len(one & other)) > 1 else float(one == other != set())


def similar(db: Connection, number: int, title: str, body: str, query: Query) -> list[tuple[int, float]]:
    """The three notes most like this one, whole or in one paragraph, with how alike they are."""
    if not (candidates := _candidates(db, _words(f"{title}\n{body}")[:_WORDS_ASKED])):
        return []
    whole, text, where = _stems(f"{title}\n{body}"), _stems(body), select.filter_for(query)
    found = []
    for other, path, name, said in db.execute(
        f"""SELECT id, path, title, substr(text, body_at + 1, {_CHARACTERS}) FROM notes n JOIN texts USING (id)
            WHERE id IN ({select.number_list(candidates)}) AND id != :own AND {where.sql}""",
        where.values | {"own": number},
    ):
        shares = [_share(whole, _stems(f"{name}\n{said}")), float(fold(name) == fold(title)) * _SAME_FACT]
        shares += [_share(text, _stems(part)) for part in said.split("\n\n") if len(text) > 2]
        found.append((-max(shares), path, other))
    return [(other, round(-share, 3)) for share, _, other in sorted(found)[:3] if -share >= _SAME_FACT]


def _candidates(db: Connection, asked: list[str]) -> list[int]:
    """Those with most of the rare words. No word is followed far, so this costs the same in a brain of any size."""
    sql = f"SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT {_COMMON}"
    holders = {word: [number for (number,) in db.execute(sql, (f'"{word}"',))] for word in asked}
    rarest = sorted((word for word in asked if len(holders[word]) > 1), key=lambda word: len(holders[word]))[:_RAREST]
    votes = Counter(number for word in rarest for number in holders[word])
    if common := [f'"{word}"' for word in rarest if len(holders[word]) == _COMMON][:3]:
        votes.update({number: len(common) for (number,) in db.execute(sql, (" AND ".join(common),))})
    return [number for number, _ in votes.most_common()[:_READ]]  # given the count, it would import heapq


def duplicates(db: Connection, query: Query) -> list[list[str]]:
    """Pairs among the latest notes, the most alike first."""
    where = select.filter_for(query)
    rows = db.execute(
        f"""SELECT path, title, substr(text, body_at + 1, {_CHARACTERS}) FROM texts JOIN (
                SELECT id, path, title FROM notes n WHERE {where.sql} ORDER BY updated DESC, path LIMIT {LATEST}
            ) USING (id) ORDER BY path""",
        where.values,
    ).fetchall()
    # Headings and embeds come from templates, and make unrelated notes look alike.
    bodies = [_stems(re.sub(r"(?m)^#+ .*|!\[\[.*?\]\]", "", body)) for _, _, body in rows]
    stems = [body and body | _stems(title) for body, (_, title, _) in zip(bodies, rows, strict=True)]
    found = []
    for one, other in set(_sharing_a_rare_word(stems)):
        share = max(_share(stems[one], stems[other]), _share(bodies[one], bodies[other]) * (len(bodies[one]) > 2))
        if share >= _DUPLICATE and not (share < 1 and _are_a_series(rows[one][1], rows[other][1])):
            found.append((-share, [rows[one][0], rows[other][0]]))
    return [paths for _, paths in sorted(found)]


def _sharing_a_rare_word(notes: list[set[str]]) -> Iterator[tuple[int, int]]:
    counts = Counter(stem for stems in notes for stem in stems)
    holders: dict[str, list[int]] = {}
    for number, stems in enumerate(notes):
        for _, stem in sorted((counts[stem], stem) for stem in stems if counts[stem] > 1)[:_RAREST]:
            yield from ((earlier, number) for earlier in holders.setdefault(stem, [])[-_CROWD:])
            holders[stem].append(number)


def _are_a_series(title: str, other: str) -> bool:
    """Such as daily notes, or the minutes of a weekly meeting."""
    return title != other and re.sub(r"\d+", "0", title) == re.sub(r"\d+", "0", other)
