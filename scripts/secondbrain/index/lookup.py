"""Which note a REF means."""

import posixpath
from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

from ..advice import advise
from ..bundle import layout
from ..errors import AmbiguousError, BrainError, NotFoundError
from ..names import NOTE_SUFFIXES, file_stem, fold, name_of, without_suffix
from ..query import comparable
from . import schema, select

_SHORTEST_PREFIX = 4
_COLUMNS = "n.id, n.path, n.uid, n.private, coalesce(n.envelope, n.path)"


class Found(NamedTuple):
    number: int
    path: str
    uid: str
    private: bool
    file: str


def find(db: Connection, ref: str) -> Found:
    ref = comparable(ref).strip()
    for candidates in _readings(db, ref):
        if candidates:
            return _only(ref, _latest(db, sorted(set(candidates), key=lambda found: found.path)))
    raise _not_found(db, ref)


def _latest(db: Connection, candidates: list[Found]) -> list[Found]:
    """The old versions of a fact share its title, which means the one that still holds, or else the last."""
    if len(candidates) < 2:
        return candidates
    from .chains import closed, replaced

    for older in (replaced, closed):
        old = older(db, [found.number for found in candidates])
        candidates = [found for found in candidates if found.number not in old] or candidates
    return candidates


def _rows(db: Connection, sql: str, *values: object) -> list[Found]:
    return [Found(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM {sql}", values)]


def _at_path(db: Connection, path: str) -> list[Found]:
    return _rows(db, "notes n WHERE id = ?", select.number_at(db, path))


def _readings(db: Connection, ref: str) -> Iterator[list[Found]]:
    """The notes that fit each way to read `ref`, the most exact way first."""
    live = f"+kind = {schema.NOTE} AND uid != ''"
    yield _rows(db, f"notes n WHERE {live} AND uid = ?", ref)
    yield _at_path(db, ref)
    files = [found for suffix in NOTE_SUFFIXES for found in _at_path(db, ref + suffix)]
    without_id = f"notes n WHERE id IN ({select.number_list(found.number for found in files)}) AND uid = ''"
    yield _rows(db, f"{without_id} AND +kind = {schema.NOTE}")  # a foreign note's id is its path
    yield from _by_name(db, ref)
    if ref.startswith("[[") and ref.endswith("]]"):
        yield from _by_name(db, ref[2:-2].partition("|")[0].partition("#")[0].strip())
    yield files  # a listing must not hide a note that is titled `index`
    if len(ref) >= _SHORTEST_PREFIX:
        yield _rows(db, f"notes n WHERE {live} AND uid > ?1 AND uid < ?1 || x'7f'", ref.lower())


def _by_name(db: Connection, name: str) -> Iterator[list[Found]]:
    named = "names JOIN notes n ON id = note WHERE last = ?"
    for key in dict.fromkeys(fold(without_suffix(text)) for text in (name, " ".join(name.split()), _as_path(name))):
        if name.lower().endswith(NOTE_SUFFIXES):
            yield _rows(db, f"{named} AND rank = 0 AND key = ?", name_of(key), key)
        by_file = "(rank = 0 AND substr(key, -length(?2) - 1) = '/' || ?2)"
        yield _rows(db, f"{named} AND ((rank < 2 AND key = ?2) OR {by_file})", name_of(key), key)
        yield _rows(db, f"{named} AND key = ?", name_of(key), key)


def _as_path(ref: str) -> str:
    return posixpath.normpath(ref.replace("\\", "/")).lstrip("/")


def _only(ref: str, candidates: list[Found]) -> Found:
    if len(candidates) == 1:
        return candidates[0]
    listed = "".join(f"\n  {_label(found)}" for found in candidates[:10])
    more = f"\n  and {len(candidates) - 10} more" if len(candidates) > 10 else ""
    raise AmbiguousError(f'"{ref}" fits {len(candidates)} notes. Name one by its path:{listed}{more}')


def _label(found: Found) -> str:
    if found.file != found.path:
        return f"{found.file}, an encrypted note"
    return f"a private note; see it with: {advise('list', private=True)}" if found.private else found.path


def ref_for(db: Connection, path: str, title: str) -> str:
    """How advice should name a note: by its title, unless that could mean another."""
    try:
        return title if title.isprintable() and find(db, title).path == path else path
    except BrainError:
        return path


def titled(db: Connection, collection: str, title: str) -> Found | None:
    """The note in `collection` that has this title."""
    sql = "names JOIN notes n ON id = note WHERE last = ? AND collection = ? AND fold(title) = ? ORDER BY path"
    found = _latest(db, _rows(db, sql, name_of(fold(without_suffix(title))), collection, fold(title)))
    return next((one for one in found if not _has_given_up(db, one, title)), None)


def _has_given_up(db: Connection, note: Found, title: str) -> bool:
    """A fact that is over keeps its title, but lays no claim to it unless its file is named so."""
    from .chains import closed

    is_named_so = fold(without_suffix(name_of(note.path))) in (fold(title), fold(file_stem(title)))
    return not is_named_so and bool(closed(db, [note.number]))


def is_taken(db: Connection, path: str, ignoring: str = "") -> bool:
    """Whether some note has this path on a system that ignores case."""
    key = fold(without_suffix(path))
    sql = "names JOIN notes n ON id = note WHERE last = ? AND rank = 0 AND key = ? AND path != ?"
    return bool(_rows(db, sql, name_of(key), key, ignoring))


def _in_trash(db: Connection, ref: str) -> list[Found]:
    """The deleted notes that fit, the latest first."""
    key, found = fold(without_suffix(comparable(ref).strip())), []
    for *row, names in db.execute(
        f"SELECT {_COLUMNS}, names FROM notes n JOIN texts USING (id) WHERE kind = {schema.TRASHED}"
    ):
        note = Found(*row)
        paths = (without_suffix(note.path), without_suffix(layout.path_before_trash(note.path)))
        if key == fold(paths[0]):
            return [note]
        by_id = note.uid and (key == fold(note.uid) or (len(key) >= _SHORTEST_PREFIX and note.uid.startswith(key)))
        if by_id or key in map(fold, (paths[1], *names.split("\n"))):
            found.append(note)
    return sorted(found, key=lambda note: note.path)


def find_deleted(db: Connection, ref: str) -> Found:
    if candidates := _in_trash(db, ref):
        return _only(ref, candidates)
    raise NotFoundError(f'No note "{ref}" is in the trash. See what is there with: {advise("list", deleted=True)}')


def find_anywhere(db: Connection, ref: str) -> Found:
    """A live note, or else a deleted one."""
    try:
        return find(db, ref)
    except NotFoundError:
        if not _in_trash(db, ref):
            raise
    return find_deleted(db, ref)


def in_trash_error(ref: str) -> NotFoundError:
    return NotFoundError(f'"{ref}" is in the trash. Bring it back with: {advise("restore", ref)}')


def _not_found(db: Connection, ref: str) -> BrainError:
    if not ref:
        return NotFoundError("No note was named. Give its title, path or id.")
    if _in_trash(db, ref):
        return in_trash_error(ref)
    for problem in select.file_warnings(db, ()):
        if fold(without_suffix(name_of(ref))) == fold(without_suffix(name_of(problem.partition(" was skipped")[0]))):
            return NotFoundError(problem)
    close = " or ".join(f'"{title}"' for title in _close_titles(db, ref))
    advice = f"Did you mean {close}?" if close else f"Look for it with: {advise('search', ref)}"
    return NotFoundError(f'There is no note "{ref}". {advice}')


def _close_titles(db: Connection, ref: str) -> list[str]:
    from difflib import get_close_matches

    key = fold(without_suffix(name_of(ref)))[:200]
    # A slip leaves some part of the name whole. Comparing only those names keeps this quick in a large Bundle.
    pieces = (key[:3], key[-3:], key[len(key) // 2 - 1 :][:3]) if len(key) > 5 else (key[:1], key[-2:], key)
    titles = dict(
        db.execute(
            """SELECT last, title FROM names JOIN notes ON id = note
               WHERE (instr(last, ?1) OR instr(last, ?2) OR instr(last, ?3)) AND NOT private
               ORDER BY (instr(last, ?1) > 0) + (instr(last, ?2) > 0) + (instr(last, ?3) > 0) DESC,
                        abs(length(last) - ?4), last LIMIT 500""",
            (*pieces, len(key)),
        )
    )
    close = get_close_matches(key, titles, cutoff=0.7) + [name for name in titles if len(key) > 2 and key in name]
    return list(dict.fromkeys(titles[name] for name in close))[:3]
