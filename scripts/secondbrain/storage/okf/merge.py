"""Merge two versions of a note. The result is the same whichever is given first, and no edit is dropped."""

from __future__ import annotations

import re

from secondbrain.core import clock
from secondbrain.core.errors import BrainError, InvalidError, RefusedError
from secondbrain.core.named_tuple import NamedTuple

from . import edit, lines
from .document import Document
from .lines import Stretch
from .resolve import LINK_ALIASES
from .values import Value, hashable, items_of

_SETS = ("tags", "tag", "aliases", "sb_relations", "sources", "verified", LINK_ALIASES)  # and any other list
# Each edit sets these, so two edits always differ in them. The last three are written by Obsidian plugins.
_TIMES = ("sb_deleted", "updated", "modified", "date modified")
_EARLIEST = ("sb_valid_to", "created")  # two devices that supersede one fact each add these
_TAIL = "\n"  # stands for the comments after the last key; no key can be this


class Merged(NamedTuple):
    """In a true conflict the two differ, but only where the edits clash."""

    winner: Document
    parked: Document | None


class _Draft(NamedTuple):
    head: list[Stretch]
    sets: dict[str, list[Value]]
    body: list[Stretch]
    ends_line: bool

    @property
    def clashes(self) -> bool:
        return any(stretch.earlier != stretch.later for stretch in (*self.head, *self.body))


def in_order(one: Document, other: Document) -> tuple[Document, Document]:
    """The earlier edit, then the later, which wins. A file's own time is not used: no two devices agree on it."""

    def rank(note: Document) -> tuple[float, str, str]:
        written = note.time("generated") or note.time("timestamp")
        return clock.local(written).timestamp() if written else 0.0, note.hash, note.path

    return (one, other) if rank(one) <= rank(other) else (other, one)


def merge(base: Document | None, one: Document, other: Document) -> Merged:
    earlier, later = in_order(one, other)
    if earlier.data == later.data or (base and base.data in (earlier.data, later.data)):
        return Merged(earlier if base and base.data == later.data else later, None)
    try:
        if _share_unknown_encoding(base, earlier, later):
            winner, parked = _merged_bytes(base, earlier, later)
        else:
            winner, parked = _merged_text(base, earlier, later)
    except BrainError:  # the result would be misread, too large, or not in the file's encoding
        winner, parked = later, earlier
    if one.is_private or other.is_private:
        winner, parked = as_private(winner), parked and as_private(parked)
    return Merged(winner, parked)


def _merged_text(base: Document | None, earlier: Document, later: Document) -> Merged:
    draft = _draft(base, earlier, later)
    return Merged(_built(draft, later, 1), _built(draft, earlier, 0) if draft.clashes else None)


def _share_unknown_encoding(*notes: Document | None) -> bool:
    """Whether all that are not plain ASCII are in some other encoding than UTF-8, and one that keeps ASCII as it is."""
    others = [note for note in notes if note and not note.data.isascii()]
    return bool(others) and all(note.text.problem and b"\0" not in note.data for note in others)


def _merged_bytes(base: Document | None, earlier: Document, later: Document) -> Merged:
    """Merge lines without reading them. Latin-1 stands for no guess here: it gives each byte a letter of its own."""

    def recode(note: Document, source: str, target: str) -> Document:
        return Document(note.path, note.data.decode(source).encode(target), note.modified)

    first, second = (recode(note, "latin-1", "utf-8") for note in (earlier, later))
    if _head(first) != _head(second) and not "".join(_head(first) + _head(second)).isascii():
        raise InvalidError("a list in the frontmatter may be split inside a letter")
    winner, parked = _merged_text(base and recode(base, "latin-1", "utf-8"), first, second)
    return Merged(recode(winner, "utf-8", "latin-1"), parked and recode(parked, "utf-8", "latin-1"))


def union(current: Document, parked: Document) -> Document | None:
    """One note with the text of both, or None if their fields clash too."""
    try:
        draft = _draft(None, parked, current)
        if draft._replace(body=[]).clashes:
            return None
        body = [Stretch([], [*s.later, *s.earlier] if s.earlier != s.later else s.later) for s in draft.body]
        return _built(draft._replace(body=body), current, 1)
    except BrainError:
        return None


def as_private(note: Document) -> Document:
    if note.is_private:
        return note
    try:
        return edit.with_fields(note, {"sb_private": True})
    except RefusedError:  # at the top, as the text may end inside a code block
        start = note.frontmatter.body_start
    try:
        return edit.with_text(note, f"{note.text.plain[:start].rstrip()}\n#private\n\n{note.body}".lstrip("\n"))
    except RefusedError:  # UTF-16 with no byte-order mark. An even number of bytes keeps its letters whole
        return Document(note.path, b"#private\n\n" + note.data, note.modified)


def _draft(base: Document | None, earlier: Document, later: Document) -> _Draft:
    notes = [note for note in (base, earlier, later) if note]
    if any(note.text.problem and "\ufffd" in note.text.plain for note in notes):
        raise InvalidError("bytes that are not text would be lost")
    ends = [note.text.plain[-1:] in ("", "\n") for note in notes]
    ends_line = any(ends) if base is None else ends[1] if ends[0] == ends[2] else ends[2]
    body = lines.merge(_lines(base.body) if base else None, _lines(earlier.body), _lines(later.body))
    if all(map(_has_plain_keys, notes)):
        return _Draft(*_merged_keys(base, earlier, later), body, ends_line)
    return _Draft(lines.merge(_head(base) if base else None, _head(earlier), _head(later)), {}, body, ends_line)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _head(note: Document) -> list[str]:
    return _lines(note.text.plain[note.frontmatter.start : note.frontmatter.end])


def _has_plain_keys(note: Document) -> bool:
    entries = note.frontmatter.entries
    return len({entry.start for entry in entries}) == len(note.fields) == len(entries)


def _keys(note: Document) -> dict[str, list[str]]:
    """Each key's lines, with the comments above it."""
    text, at, found = note.text.plain, note.frontmatter.start, {}
    for entry in note.frontmatter.entries:
        found[entry.key], at = _lines(text[at : entry.end]), entry.end
    return found | {_TAIL: _lines(text[at : note.frontmatter.end])}


def _merged_keys(
    base: Document | None, earlier: Document, later: Document
) -> tuple[list[Stretch], dict[str, list[Value]]]:
    before, first, second = _keys(base) if base else {}, _keys(earlier), _keys(later)
    head, sets = [], {}
    for key in _key_order(list(first), list(second)):
        was, a, b = before.get(key, []), first.get(key, []), second.get(key, [])
        values = [note.fields.get(key) for note in (earlier, later)]
        if was in (a, b) or a == b:
            head.append(Stretch(*[a if b == was else b] * 2))
        elif key in ("generated", "timestamp"):
            head.append(Stretch(b or a, b or a))
        elif key in _TIMES:
            head.append(Stretch(max(a, b), max(a, b)))
        elif key in _EARLIEST and not was and all(times := [note.time(key) or "" for note in (earlier, later)]):
            earliest = a if clock.local(times[0]) < clock.local(times[1]) else b
            head.append(Stretch(earliest, earliest))
        elif key in _SETS or all(isinstance(value, list) for value in values):
            sets[key] = _merged_set(*(_members(note, key) if note else [] for note in (base, earlier, later)))
            kept = (a or b) if _comments(b) <= _comments(was) < _comments(a) else (b or a)
            is_whole = (_comments(a) | _comments(b)) - _comments(was) <= _comments(kept)
            head.append(Stretch(kept, kept) if is_whole else Stretch(a, b))
        else:
            head += lines.merge(was or None, a, b) if a and b else [Stretch(a or b, a or b)]
    return head, sets


def _key_order(first: list[str], second: list[str]) -> list[str]:
    """That of `second`. A key that only `first` has follows the key that it follows there."""
    following: dict[str | None, list[str]] = {None: [], **{key: [key] for key in second}}
    shared = None
    for key in first:
        if key in following:
            shared = key
        else:
            following[shared].append(key)
    return [key for keys in following.values() for key in keys]


def _comments(text: list[str]) -> set[str]:
    return {found for line in text for found in re.findall(r"(?:^|\s)# .*", line)}


def _members(note: Document, key: str) -> list[Value]:
    value = note.fields.get(key)
    if isinstance(value, str) and key in ("tags", "tag", "aliases"):  # several may be written as one text
        return [*(note.aliases if key == "aliases" else note.own_tags)]
    return items_of(value)


def _merged_set(base: list[Value], earlier: list[Value], later: list[Value]) -> list[Value]:
    was, in_earlier, in_later = ({*map(hashable, items)} for items in (base, earlier, later))
    removed, known = was - in_later, was | in_earlier
    kept = [item for item in earlier if hashable(item) not in removed]
    return kept + [item for item in later if hashable(item) not in known]


def _built(draft: _Draft, note: Document, side: int) -> Document:
    """`note`, edited to be its side's view of the draft."""
    head = "".join(f"{line}\n" for stretch in draft.head for line in stretch[side])
    body = "".join(f"{line}\n" for stretch in draft.body for line in stretch[side])
    text, block = note.text.plain, note.frontmatter
    if block.body_start and (head or block.start == block.end):
        closing = text[block.end : block.body_start].removesuffix("\n")
        head = f"{text[: block.start]}{head}{closing}\n"
    elif head:
        head = f"---\n{head}---\n"
    built = edit.with_text(note, (head + body) if draft.ends_line else (head + body).removesuffix("\n"))
    if _lines(built.body) != _lines(body)[: len(_lines(built.body))] or (
        built.frontmatter.problem and not note.frontmatter.problem
    ):
        raise InvalidError("the merged frontmatter would be misread")
    return edit.with_fields(built, {key: items or None for key, items in draft.sets.items()})
