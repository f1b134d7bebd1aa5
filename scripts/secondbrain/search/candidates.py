"""Let FTS5 pick the notes that are worth a closer look."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from itertools import combinations
from sqlite3 import Connection

from secondbrain.core.date_parsing import Period
from secondbrain.core.paths import fold, name_of, without_suffix
from secondbrain.storage.index import schema, select
from secondbrain.storage.index.select import Filter

from .question import Question, any_of
from .terms import Term

_RANK = "bm25(words, 4, 2, 2, 1)"
_MOST_TERMS = 24
_SCORED_ROWS = 4000  # with more matches than this, FTS5's scoring is most of a search's time
_PAIRED_TERMS = 6
_DATED = 25


class Candidates:
    def __init__(self, db: Connection, asked: Question, terms: Sequence[Term]) -> None:
        self._db = db
        self._asked = asked
        self._terms = sorted((term for term in terms if term.notes), key=lambda term: -term.weight)[:_MOST_TERMS]
        wanted = [any_of([term.match for term in self._terms]), *asked.required] if self._terms else []
        self._match = " AND ".join(wanted)
        if wanted and asked.excluded:
            self._match = f"({self._match}) NOT {any_of(asked.excluded)}"

    def best(self, where: Filter, count: int) -> list[int]:
        """Up to `count` notes, the likeliest first."""
        if not self._match:
            return []
        if sum(term.notes for term in self._terms) > _SCORED_ROWS and (strong := self._strong()):
            among = "+words.rowid IN (SELECT rowid FROM words WHERE words MATCH :strong)"
            found = self._ranked(where, count, among, {"strong": strong})
            if len(found) == count:
                return found
            return [*found, *self._ranked(where, count - len(found), f"NOT {among}", {"strong": strong})]
        return self._ranked(where, count)

    def _strong(self) -> str:
        """The notes that have a rare term, two of the others, or one in a title. The rest can wait for them."""
        rare, rows = [], 0
        for term in self._terms:
            if (rows := rows + term.notes) > _SCORED_ROWS // 2:
                break
            rare.append(term.match)
        common = [term.match for term in self._terms[len(rare) :][:_PAIRED_TERMS]]
        pairs = [f"({one} AND {other})" for one, other in combinations(common, 2)]
        return any_of([*rare, *pairs, f"names : {any_of(common)}"]) if len(self._terms) > 1 and common else ""

    def _ranked(self, where: Filter, count: int, among: str = "1", values: dict[str, str] | None = None) -> list[int]:
        given = where.values | (values or {}) | {"match": self._match, "count": count}
        if not where.narrows:
            # Few notes are hidden, so look up only the best. Ties go by path, to come out alike in every index.
            rows = self._db.execute(
                f"SELECT rowid, {_RANK} FROM words WHERE words MATCH :match AND {among} ORDER BY 2 LIMIT 3 * :count",
                given,
            ).fetchall()
            paths = select.passing(self._db, (number for number, _ in rows), where)
            found = sorted((rank, paths[number], number) for number, rank in rows if number in paths)[:count]
            if len(rows) < 3 * count or (len(found) == count and found[-1][0] < rows[-1][1]):
                return [number for _, _, number in found]
        sql = f"""SELECT id FROM words CROSS JOIN notes n ON id = words.rowid
                  WHERE words MATCH :match AND {among} AND {where.sql} ORDER BY {_RANK}, path LIMIT :count"""
        return [number for (number,) in self._db.execute(sql, given)]

    def dated(self, where: Filter) -> list[int]:
        """The best notes of the periods that the question names, and if it names little else, the latest of them."""
        if not self._asked.periods:
            return []
        during = _during(self._asked.periods[:5], where)
        found = self._ranked(during, _DATED) if self._match else []
        if not self._asked.required and all(part.weight < 1 or part.text.isdigit() for part in self._asked.parts):
            sql = f"SELECT id FROM notes n WHERE {during.sql} ORDER BY created DESC, path LIMIT 100"
            found += self.not_excluded([number for (number,) in self._db.execute(sql, during.values)])
        return found

    def titled(self, text: str, where: Filter) -> list[int]:
        """The notes that have just this title, file name or alias."""
        found: list[int] = []
        name = " ".join(text.split())
        for key in dict.fromkeys(fold(without_suffix(typed)) for typed in (name, name.strip('"?!.[] '))):
            sql = f"""SELECT id FROM names CROSS JOIN notes n ON id = note
                      WHERE last = :last AND (key = :key OR (rank = 0 AND last = :key)) AND {where.sql}
                      ORDER BY rank = 2, path LIMIT 50"""
            found += [row[0] for row in self._db.execute(sql, where.values | {"last": name_of(key), "key": key})]
        return list(dict.fromkeys(found))

    def demanded(self, where: Filter) -> Filter:
        """The filter with the question's own phrases and exclusions, for notes that its words did not find."""
        sql, values = where.sql, dict(where.values)
        for name, test, match in (
            ("required", "IN", " AND ".join(self._asked.required)),
            ("excluded", "NOT IN", " OR ".join(self._asked.excluded)),
        ):
            if match:
                sql += f" AND +n.id {test} (SELECT rowid FROM words WHERE words MATCH :{name})"
                values[name] = match
        return where._replace(sql=sql, values=values)

    def not_excluded(self, numbers: Sequence[int]) -> list[int]:
        sql = "SELECT rowid FROM words WHERE words MATCH ?"
        excluded = set(self._db.execute(sql, (any_of(self._asked.excluded),))) if self._asked.excluded else set()
        return [number for number in numbers if (number,) not in excluded]

    def private_matches(self, where: Filter) -> int:
        """How many private notes match, given the filter that would let them through."""
        private = f"FROM notes n WHERE n.kind = {schema.NOTE} AND n.private = 1"
        if not self._match or not self._db.execute(f"SELECT 1 {private}").fetchone():
            return 0
        sql = f"SELECT count(*) FROM words WHERE words MATCH :match AND +rowid IN (SELECT id {private} AND {where.sql})"
        return int(self._db.execute(sql, where.values | {"match": self._match}).fetchone()[0])


def _during(periods: Sequence[Period], where: Filter) -> Filter:
    """A day wider at each end, as a note's date may be in another zone. Ranking is exact about it."""
    tests, values = [], dict(where.values)
    for number, (start, end, _) in enumerate(periods):
        tests.append(f"n.created BETWEEN :from{number} AND :to{number}")
        values |= {f"from{number}": f"{start - timedelta(1)}T10", f"to{number}": f"{end}T12"}
    return Filter(f"{any_of(tests)} AND {where.sql}", values, narrows=True)
