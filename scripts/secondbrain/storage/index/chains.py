"""Which facts replaced which."""

from __future__ import annotations

from sqlite3 import Connection

from secondbrain.core import clock
from secondbrain.core.advice import advise
from secondbrain.core.paths import without_suffix
from secondbrain.core.records import Fact

from . import schema, select

# Driven from the few notes that supersede, as most links are of other kinds.
_STEPS = """SELECT source AS new, dest AS old FROM marks CROSS JOIN links ON source = note
    WHERE marks.key = 'supersedes_from' AND relation = 'supersedes' AND +dest > 0 AND dest != source"""


def _walk(db: Connection, number: int, step: str) -> set[int]:
    sql = f"""WITH RECURSIVE steps AS ({_STEPS}), seen (id) AS (SELECT ? UNION {step}) SELECT id FROM seen"""
    return {found for (found,) in db.execute(sql, (number,))}


def later_than(db: Connection, number: int) -> set[int]:
    return _walk(db, number, "SELECT new FROM steps JOIN seen ON old = id") - {number}


def replaced(db: Connection, numbers: list[int]) -> set[int]:
    return {old for (old,) in db.execute(f"SELECT old FROM ({_STEPS}) WHERE old IN ({select.number_list(numbers)})")}


def closed(db: Connection, numbers: list[int]) -> set[int]:
    """Those that were replaced, or whose end has passed."""
    sql = f"""SELECT note FROM marks WHERE note IN ({select.number_list(numbers)})
              AND +key = 'valid_to' AND julianday(value, 'utc') <= julianday(?)"""
    return replaced(db, numbers) | {note for (note,) in db.execute(sql, (clock.now(),))}


def predecessors(db: Connection, number: int) -> list[str]:
    """The paths of the notes that this one replaced."""
    sql = f"SELECT DISTINCT path FROM ({_STEPS}) JOIN notes ON id = old WHERE new = ? ORDER BY path"
    return [path for (path,) in db.execute(sql, (number,))]


def chain(db: Connection, number: int, *, private: bool) -> list[Fact]:
    """All the versions of this note's fact, the oldest first. Empty if there is only the one."""
    numbers = _walk(db, number, "SELECT new + old - id FROM steps JOIN seen ON id IN (new, old)")
    if len(numbers) == 1:
        return []
    among = select.number_list(numbers)
    marks = {(note, key): value for note, key, value in db.execute(f"SELECT * FROM marks WHERE note IN ({among})")}
    steps = db.execute(f"SELECT new, old FROM ({_STEPS}) WHERE new IN ({among})").fetchall()
    facts = []
    for note, path, uid, title, is_private in db.execute(
        f"SELECT id, path, uid, title, private FROM notes WHERE id IN ({among})"
    ).fetchall():
        start = marks.get((note, "valid_from")) or marks.get((note, "supersedes_from"))
        ends = [marks.get((note, "valid_to")), *(marks[new, "supersedes_from"] for new, old in steps if old == note)]
        end = min(filter(None, ends), key=clock.local, default=None)
        if private or not is_private:
            times = (time and clock.with_offset(time) for time in (start, end))
            facts.append((-len(later_than(db, note)), Fact(uid or without_suffix(path), path, title, *times)))
    return [fact for _, fact in sorted(facts, key=lambda pair: (_instant(pair[1].valid_from), pair[0], pair[1].path))]


def _instant(time: str | None) -> float:
    return clock.local(time).timestamp() if time else float("-inf")


def forks(db: Connection, *, private: bool, within: int | None = None) -> list[list[str]]:
    """For each fact with several successors whose lines still hold: the latest note of each line."""
    found = []
    for (old,) in db.execute(f"SELECT old FROM ({_STEPS}) GROUP BY old HAVING count(DISTINCT new) > 1").fetchall():
        later = later_than(db, old)
        if within is None or within == old or within in later or old in later_than(db, within):
            rows = db.execute(
                f"""SELECT path, private FROM notes WHERE kind = {schema.NOTE}
                    AND id IN ({select.number_list(later - closed(db, list(later)))}) ORDER BY path"""
            )
            heads = [path if private or not is_private else "a private note" for path, is_private in rows]
            found += [heads] * (len(heads) > 1 and heads not in found)
    return found


def fork_warnings(heads: list[list[str]]) -> list[str]:
    return [
        f"{' and '.join(paths)} each replace the same fact, which is a fork. "
        f"Close the one that is wrong with: {advise('update', 'REF', valid_to='now')}"
        for paths in heads
    ]
