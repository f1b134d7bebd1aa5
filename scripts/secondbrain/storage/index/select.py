"""A Query as SQL, and rows as hits."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import Any

from secondbrain.core import clock
from secondbrain.core.advice import advise, option
from secondbrain.core.decoding import NOT_UTF8, describe_problem, describe_unconverted
from secondbrain.core.formatting import counted
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import fold, join, split, without_suffix
from secondbrain.core.query import ANY_AFFECT, Query, split_tags
from secondbrain.core.records import Hit, Page
from secondbrain.storage.bundle import layout

from . import schema

SNIPPET_CHARACTERS = 240
SORTS = {"updated": "updated DESC, modified DESC, path", "created": "created DESC, path", "title": "fold(title), path"}

# With 'utc', SQLite takes a time that has no zone for local time, and leaves one that has a zone alone.
_VALUE_TIME = "julianday(value, 'utc')"
ENDED = f"""
    SELECT note FROM marks WHERE key = 'valid_to' AND {_VALUE_TIME} <= julianday(:at)
    UNION ALL SELECT dest FROM marks CROSS JOIN links ON source = note
    WHERE marks.key = 'supersedes_from' AND {_VALUE_TIME} <= julianday(:at)
        AND relation = 'supersedes' AND +dest > 0 AND dest != source"""
_NOT_BEGUN = f"""SELECT note FROM marks
    WHERE key IN ('valid_from', 'supersedes_from') AND {_VALUE_TIME} > julianday(:at)"""


class Filter(NamedTuple):
    """A condition on the table `notes`, under the name `n`. Values only ever travel as parameters."""

    sql: str
    values: dict[str, Any]
    narrows: bool = False  # whether it may hide most notes, as the default does not


def _marked(key: str, test: str = "1") -> str:
    return f"SELECT note FROM marks WHERE key = '{key}' AND {test}"


def _folded(column: str) -> str:
    """SQLite folds ASCII by itself, which spares a call into Python for each row."""
    return f"(CASE length({column}) WHEN length(CAST({column} AS BLOB)) THEN lower({column}) ELSE fold({column}) END)"


def _at_or_below(column: str, name: str) -> str:
    """Tags and collections nest: `work` holds `work/clients`. The character after `/` is `0`."""
    return (
        f"{column} >= :{name} AND {column} < :{name} || '0' AND substr({column} || '/', length(:{name}) + 1, 1) = '/'"
    )


def filter_for(query: Query, kind: int = schema.NOTE, *, equipment: bool = False, excluded: bool = False) -> Filter:
    """Tools and workflows pass only if a type is asked for, or with `equipment`.

    Notes that the vault leaves out pass along with archived ones, or with `excluded`.
    """
    values: dict[str, Any] = {"at": query.as_of or clock.now()}
    parts = [f"+n.kind = {kind}"]
    if not query.private:
        parts.append("NOT n.private")
    if kind == schema.NOTE:
        hidden = [ENDED, _NOT_BEGUN]
        if not query.archived:
            hidden.append(_marked("archived"))
        if not (query.archived or excluded):
            hidden.append(_marked("excluded"))
        if not (query.type or equipment):
            hidden.append(_marked("equipment"))
        parts.append(f"n.id NOT IN ({' UNION ALL '.join(hidden)})")
    for number, tag in enumerate(split_tags(query.tag or ())):
        values[f"tag{number}"] = fold(tag).strip("/")
        parts.append(f"n.id IN ({_marked('tag', _at_or_below('value', f'tag{number}'))})")
    for name, value in query._asdict().items():
        if name in _TESTS and value is not None and value != "":
            values[name] = fold(value) if isinstance(value, str) and name not in ("since", "until") else value
            parts.append(_TESTS[name])
    if query.project:
        parts.append(f"(n.id IN ({_of_project(query.project, values)}) OR n.id NOT IN ({_marked('project')}))")
    if "collection" in values:
        values["collection"] = values["collection"].replace("\\", "/").strip("/").removeprefix("./")
    return Filter(" AND ".join(parts), values, narrows=len(values) > 1)


def _of_project(project: str, values: dict[str, Any]) -> str:
    """Select the notes that bear one of the project's names, and add those names to `values`."""
    from secondbrain.core.project import names_of

    names = {f"project{number}": fold(name) for number, name in enumerate(names_of(project))}
    values.update(names)
    return _marked("project", f"value IN ({', '.join(f':{key}' for key in names)})")


def by_project(db: Connection, numbers: Iterable[int], project: str) -> tuple[set[int], set[int]]:
    """Of these notes, return those that belong to the project, and those that belong to none."""
    among, values = set(numbers), dict[str, Any]()
    within = f" AND note IN ({number_list(among)})"
    own = db.execute(_of_project(project, values) + within, values) if project else ()
    return {number for (number,) in own}, among - {number for (number,) in db.execute(_marked("project") + within)}


_AT_ROOT = "(:collection IN ('', '.') AND n.collection = '')"
_TESTS = {
    "collection": f"({_at_or_below(_folded('n.collection'), 'collection')} OR {_AT_ROOT})",
    "type": f"{_folded('n.type')} = :type",
    "source": f"n.id IN ({_marked('source', 'instr(value, :source)')})",
    "subject": f"n.id IN ({_marked('subject', 'value = :subject')})",
    "status": f"n.id IN ({_marked('status', 'value = :status')})",
    "since": "julianday(n.created, 'utc') >= julianday(:since)",
    "until": "julianday(n.created, 'utc') <= julianday(:until)",
    "emotion": f"""n.id IN (SELECT note FROM marks WHERE key IN ('emotion', 'valence', 'arousal', 'intensity')
        AND (:emotion = '{ANY_AFFECT}' OR (key = 'emotion' AND value = :emotion)))""",
    **{
        name: f"n.id IN ({_marked(name[4:], f'value {sign} :{name}')})"
        for name in Query._fields
        if (sign := {"min_": ">=", "max_": "<="}.get(name[:4]))
    },
}


def number_list(numbers: Iterable[int]) -> str:
    """For `IN (...)`. These are our own row numbers, and there may be more than SQLite takes as parameters."""
    return ",".join(map("{:d}".format, numbers))


def passing(db: Connection, numbers: Iterable[int], where: Filter) -> dict[int, str]:
    """Those of `numbers` that pass, with their paths."""
    sql = f"SELECT id, path FROM notes n WHERE id IN ({number_list(numbers)}) AND {where.sql}"
    return dict(db.execute(sql, where.values))


def listing(db: Connection, query: Query, sort: str, *, deleted: bool) -> Page[Hit]:
    kind = schema.TRASHED if deleted else schema.NOTE
    where, window = filter_for(query, kind), query.window(50)
    narrowed = f"n.kind = {kind} AND " if deleted else ""
    rows = db.execute(
        f"SELECT id FROM notes n WHERE {narrowed}{where.sql} ORDER BY {SORTS[sort]} LIMIT :count OFFSET :offset",
        where.values | {"count": window.stop - window.start + 1, "offset": window.start},
    )
    numbers = [number for (number,) in rows]
    shown = numbers[: window.stop - window.start]
    return Page(hits(db, shown), window.stop if len(numbers) > len(shown) else None, left_out(db, query, kind))


def left_out(db: Connection, query: Query, kind: int = schema.NOTE, having: str = "1") -> list[str]:
    """The warning of how many notes, of those that pass the test `having`, the query hides only as they are private."""
    if query.private:
        return []
    where = filter_for(query._replace(private=True), kind)
    sql = f"SELECT count(*) FROM notes n WHERE n.kind = {kind} AND n.private = 1 AND {having} AND {where.sql}"
    return hidden_private(db.execute(sql, where.values).fetchone()[0])


def hidden_private(count: int) -> list[str]:
    them = "it" if count == 1 else "them"
    return [f"{counted(count, 'private note')} also matched. Add {option('private')} to see {them}."] if count else []


def flags(db: Connection, numbers: Sequence[int]) -> dict[int, list[str]]:
    among = number_list(numbers)
    rows = db.execute(
        f"""WITH ended (note) AS ({ENDED})
        SELECT note, 'stale' FROM marks
            WHERE note IN ({among}) AND +key = 'stale_after' AND {_VALUE_TIME} <= julianday(:at)
        UNION ALL SELECT DISTINCT note, 'superseded' FROM ended WHERE +note IN ({among})
        UNION ALL SELECT id, 'conflict' FROM notes WHERE id IN ({among}) AND path IN (
            SELECT value || '.md' FROM marks WHERE key = 'parked'
            UNION ALL SELECT value || '.markdown' FROM marks WHERE key = 'parked'
            UNION ALL SELECT path FROM notes INDEXED BY notes_by_uid WHERE uid != '' AND +kind = {schema.NOTE}
                AND uid IN (SELECT uid FROM marks JOIN notes ON id = note WHERE key = 'parked'))
        UNION ALL SELECT id, 'private' FROM notes WHERE id IN ({among}) AND private
        UNION ALL SELECT note, key FROM marks WHERE note IN ({among})
            AND +key IN ('archived', 'conflict', 'excluded', 'deprecated', 'human-reviewed', 'machine-confirmed')""",
        {"at": clock.now()},
    )
    found: dict[int, list[str]] = {number: [] for number in numbers}
    for number, flag in dict.fromkeys(rows):
        found[number].append(flag)
    return found


def trust_flags(db: Connection, numbers: Sequence[int], at: str | None) -> list[tuple[int, str]]:
    """What makes each of these notes more or less to be trusted at that time."""
    return db.execute(
        f"""SELECT note, key FROM marks WHERE note IN ({number_list(numbers)}) AND (
                +key IN ('deprecated', 'human-reviewed', 'machine-confirmed')
                OR (+key = 'stale_after' AND {_VALUE_TIME} <= julianday(?)))""",
        (at or clock.now(),),
    ).fetchall()


def hits(db: Connection, numbers: Sequence[int]) -> list[Hit]:
    """The notes with these numbers, in this order, each with its opening as the snippet."""
    flagged, found = flags(db, numbers), {}
    for number, path, uid, title, kind, collection, tags, created, updated, project, head, body in db.execute(
        f"""SELECT id, path, uid, title, type, collection, tags, created, updated,
                   (SELECT min(value) FROM marks WHERE note = id AND key = 'project_name'),
                   substr(text, 1, min(body_at, 1000)), substr(text, body_at + 1, 1000)
            FROM notes JOIN texts USING (id) WHERE id IN ({number_list(numbers)})"""
    ):
        opening = " ".join(body.split() or head.split())
        if len(opening) > SNIPPET_CHARACTERS:
            opening = opening[:SNIPPET_CHARACTERS].rsplit(" ", 1)[0] + "…"
        found[number] = Hit(
            *(uid or without_suffix(path), path, title, kind, collection, tags.split("\n") if tags else []),
            *(opening, 0.0, clock.with_offset(updated), flagged[number], clock.with_offset(created)),
            project=project,
        )
    return [found[number] for number in numbers]


def envelopes_at(db: Connection, path: str) -> list[str]:
    """The files of the encrypted notes that have this path. A device with no key cannot keep two from sharing one."""
    sql = "SELECT envelope FROM notes WHERE path = ? AND envelope IS NOT NULL ORDER BY envelope"
    return [file for (file,) in db.execute(sql, (path,))]


def _number_in(db: Connection, file: str) -> int | None:
    row = db.execute("SELECT note FROM files WHERE folder = ? AND name = ?", split(file)).fetchone()
    return int(row[0]) if row and row[0] else None


def file_of(db: Connection, path: str) -> str:
    """The file that holds the note at `path`."""
    return path if _number_in(db, path) else next(iter(envelopes_at(db, path)), path)


def number_at(db: Connection, path: str) -> int | None:
    return _number_in(db, file_of(db, path))


def file_warnings(db: Connection, about: Iterable[str] | None, *, private: bool = False) -> list[str]:
    """One line for each file that was skipped, and for each flawed one among `about`, or among all if that is None."""
    paths = None if about is None else set(about)
    lines, locked = [], []
    unconverted: list[str | None] = []
    for folder, name, inner, problem, number, is_private in db.execute(
        """SELECT folder, name, path, problem, note, private OR unnamed FROM files INDEXED BY files_with_problems
           LEFT JOIN notes ON id = note WHERE problem != '' ORDER BY note != 0, folder, name"""
    ):
        path = inner or join(folder, name)
        if layout.is_trashed(path):
            continue
        if problem.startswith(layout.LOCKED) and "restore the file" not in problem:  # the others must be named
            locked.append(problem)
        elif not number and is_private and not private:
            lines.append(f"A private file was skipped: it {problem}. See which with: {advise('list', private=True)}")
        elif not number:
            lines.append(describe_problem(f"{path} was skipped: it", problem, path))
        elif problem.startswith(NOT_UTF8):  # whatever was asked about, since search cannot see all its words
            unconverted.append(None if is_private and not private else path)
        elif paths is None or path in paths:
            lines.append(f"{'A private note' if is_private and not private else path} {problem}.")
    if unconverted:
        lines.append(describe_unconverted(unconverted))
    for problem in dict.fromkeys(locked):
        skipped = counted(locked.count(problem), "private note was skipped: it", "private notes were skipped: each")
        lines.append(f"{skipped} {problem}.")
    return lines
