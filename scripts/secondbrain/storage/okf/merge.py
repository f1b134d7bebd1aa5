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
from .values import Value, items_of, to_hashable

_SETS = ("tags", "tag", "aliases", "sb_relations", "sources", "verified", LINK_ALIASES)  # and any other list
# Each edit sets these, so two edits always differ in them. The last three are written by Obsidian plugins.
_TIMES = ("sb_deleted", "updated", "modified", "date modified")
_EARLIEST = ("sb_valid_to", "created")  # two devices that supersede one fact each add these
_EARLIER, _LATER = 0, 1  # the sides of a Stretch
_TAIL = "\n"  # stands for the comments after the last key; no key can be this


class Merged(NamedTuple):
    """The result of a merge.

    After a conflict, `parked` is the losing version. It differs from `winner` only where the edits clash.
    """

    winner: Document
    parked: Document | None


class _Draft(NamedTuple):
    """The merged frontmatter lines, set values and body lines, from which either side's note can be built."""

    head: list[Stretch]
    sets: dict[str, list[Value]]
    body: list[Stretch]
    ends_line: bool

    @property
    def has_conflict(self) -> bool:
        return any(stretch.earlier != stretch.later for stretch in (*self.head, *self.body))


def order_by_edit_time(one: Document, other: Document) -> tuple[Document, Document]:
    """Return the earlier edit, then the later one. File times are not used, as no two devices agree on them."""

    def rank(note: Document) -> tuple[float, str, str]:
        written = note.edit_time
        instant = clock.local(written).timestamp() if written else 0.0
        return instant, note.hash, note.path

    return (one, other) if rank(one) <= rank(other) else (other, one)


def merge(base: Document | None, one: Document, other: Document) -> Merged:
    """Merge two edits of `base`, which is None if unknown. The later edit wins a conflict.

    If either version is private, so are the results.
    """
    earlier, later = order_by_edit_time(one, other)
    if base and base.data == later.data:
        return Merged(earlier, None)
    if earlier.data == later.data or (base and base.data == earlier.data):
        return Merged(later, None)
    try:
        if _has_unknown_encoding(base, earlier, later):
            winner, parked = _merge_bytes(base, earlier, later)
        else:
            winner, parked = _merge_text(base, earlier, later)
    except BrainError:  # the result would be misread, too large, or not in the file's encoding
        winner, parked = later, earlier
    if one.is_private or other.is_private:
        winner, parked = mark_as_private(winner), parked and mark_as_private(parked)
    return Merged(winner, parked)


def _merge_text(base: Document | None, earlier: Document, later: Document) -> Merged:
    draft = _make_draft(base, earlier, later)
    winner = _build_side(draft, later, _LATER)
    parked = _build_side(draft, earlier, _EARLIER) if draft.has_conflict else None
    return Merged(winner, parked)


def _has_unknown_encoding(*notes: Document | None) -> bool:
    """Check whether the notes that are not plain ASCII are all in an ASCII-compatible encoding other than UTF-8."""
    others = [note for note in notes if note and not note.data.isascii()]
    return bool(others) and all(note.text.problem and b"\0" not in note.data for note in others)


def _merge_bytes(base: Document | None, earlier: Document, later: Document) -> Merged:
    """Merge notes whose encoding is unknown.

    Latin-1 is not a guess: it just maps each byte to one character and back.
    """

    def recode(note: Document, source: str, target: str) -> Document:
        return Document(note.path, note.data.decode(source).encode(target), note.modified)

    first, second = (recode(note, "latin-1", "utf-8") for note in (earlier, later))
    first_head, second_head = _get_head_lines(first), _get_head_lines(second)
    if first_head != second_head and not "".join(first_head + second_head).isascii():
        raise InvalidError("a list in the frontmatter may be split inside a letter")
    winner, parked = _merge_text(base and recode(base, "latin-1", "utf-8"), first, second)
    return Merged(recode(winner, "utf-8", "latin-1"), parked and recode(parked, "utf-8", "latin-1"))


def merge_both_texts(current: Document, parked: Document) -> Document | None:
    """Return one note with the text of both versions, or None if their frontmatter conflicts too."""
    try:
        draft = _make_draft(None, parked, current)
        if draft._replace(body=[]).has_conflict:
            return None
        body = [Stretch([], later if earlier == later else later + earlier) for earlier, later in draft.body]
        return _build_side(draft._replace(body=body), current, _LATER)
    except BrainError:
        return None


def mark_as_private(note: Document) -> Document:
    """Return the note with a private mark, unless its text, its path or its envelope already makes it private."""
    if note.has_private_mark if note.is_moved_out else note.is_private:
        return note
    try:
        return edit.with_fields(note, {"sb_private": True})
    except RefusedError:  # add a tag instead. It goes at the top, as the text may end inside a code block
        start = note.frontmatter.body_start
    try:
        return edit.with_text(note, f"{note.text.plain[:start].rstrip()}\n#private\n\n{note.body}".lstrip("\n"))
    except RefusedError:  # UTF-16 with no byte-order mark. Adding an even number of bytes splits no character
        return Document(note.path, b"#private\n\n" + note.data, note.modified)


def _make_draft(base: Document | None, earlier: Document, later: Document) -> _Draft:
    notes = [note for note in (base, earlier, later) if note]
    if any(note.text.problem and "\ufffd" in note.text.plain for note in notes):
        raise InvalidError("bytes that are not text would be lost")
    ends_line = _merge_final_newline(base, earlier, later)
    body = lines.merge(_split_lines(base.body) if base else None, _split_lines(earlier.body), _split_lines(later.body))
    if all(map(_has_plain_keys, notes)):
        return _Draft(*_merge_keys(base, earlier, later), body, ends_line)
    head = lines.merge(_get_head_lines(base) if base else None, _get_head_lines(earlier), _get_head_lines(later))
    return _Draft(head, {}, body, ends_line)


def _merge_final_newline(base: Document | None, earlier: Document, later: Document) -> bool:
    """Decide whether the merged note ends in a line end. The side that changed this wins."""

    def has_final_newline(note: Document) -> bool:
        return note.text.plain[-1:] in ("", "\n")

    if base is None:
        return has_final_newline(earlier) or has_final_newline(later)
    if has_final_newline(base) == has_final_newline(later):
        return has_final_newline(earlier)
    return has_final_newline(later)


def _split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _get_head_lines(note: Document) -> list[str]:
    return _split_lines(note.text.plain[note.frontmatter.start : note.frontmatter.end])


def _has_plain_keys(note: Document) -> bool:
    """Check that no key is repeated and that each has lines of its own, so that keys can be merged one by one."""
    entries = note.frontmatter.entries
    return len({entry.start for entry in entries}) == len(note.fields) == len(entries)


def _split_keys(note: Document) -> dict[str, list[str]]:
    """Return the lines of each frontmatter key, with the comments above it."""
    text = note.text.plain
    at = note.frontmatter.start
    found = {}
    for entry in note.frontmatter.entries:
        found[entry.key] = _split_lines(text[at : entry.end])
        at = entry.end
    return found | {_TAIL: _split_lines(text[at : note.frontmatter.end])}


def _merge_keys(
    base: Document | None, earlier: Document, later: Document
) -> tuple[list[Stretch], dict[str, list[Value]]]:
    """Merge the frontmatter key by key. Return its lines, and the values of the keys that were merged as sets."""
    base_keys = _split_keys(base) if base else {}
    earlier_keys = _split_keys(earlier)
    later_keys = _split_keys(later)
    head, sets = [], {}
    for key in _order_keys(list(earlier_keys), list(later_keys)):
        original, first, second = base_keys.get(key, []), earlier_keys.get(key, []), later_keys.get(key, [])
        if second in (original, first):
            head.append(Stretch(first, first))
        elif first == original:
            head.append(Stretch(second, second))
        elif key in ("generated", "timestamp"):
            kept = second or first
            head.append(Stretch(kept, kept))
        elif key in _TIMES:
            kept = max(first, second)
            head.append(Stretch(kept, kept))
        elif key in _EARLIEST and not original and earlier.time(key) and later.time(key):
            first_time, second_time = (clock.local(note.time(key) or "") for note in (earlier, later))
            kept = first if first_time < second_time else second
            head.append(Stretch(kept, kept))
        elif key in _SETS or all(isinstance(note.fields.get(key), list) for note in (earlier, later)):
            base_members = _list_members(base, key) if base else []
            sets[key] = _merge_set(base_members, _list_members(earlier, key), _list_members(later, key))
            head.append(_choose_set_lines(original, first, second))
        elif first and second:
            head += lines.merge(original or None, first, second)
        else:  # an edit beats a deletion
            kept = first or second
            head.append(Stretch(kept, kept))
    return head, sets


def _choose_set_lines(base: list[str], earlier: list[str], later: list[str]) -> Stretch:
    """Choose the side whose lines a merged set is written into. The sides conflict if a new comment would be lost."""
    in_base, in_earlier, in_later = map(_find_comments, (base, earlier, later))
    only_earlier_commented = in_later <= in_base < in_earlier
    kept = (earlier or later) if only_earlier_commented else (later or earlier)
    if (in_earlier | in_later) - in_base <= _find_comments(kept):
        return Stretch(kept, kept)
    return Stretch(earlier, later)


def _order_keys(first: list[str], second: list[str]) -> list[str]:
    """Order the keys as in `second`. A key that only `first` has follows the key that it follows there."""
    following: dict[str | None, list[str]] = {None: [], **{key: [key] for key in second}}
    shared = None
    for key in first:
        if key in following:
            shared = key
        else:
            following[shared].append(key)
    return [key for keys in following.values() for key in keys]


def _find_comments(text: list[str]) -> set[str]:
    return {found for line in text for found in re.findall(r"(?:^|\s)# .*", line)}


def _list_members(note: Document, key: str) -> list[Value]:
    value = note.fields.get(key)
    if isinstance(value, str) and key in ("tags", "tag", "aliases"):  # several may be written as one text
        return [*(note.aliases if key == "aliases" else note.own_tags)]
    return items_of(value)


def _merge_set(base: list[Value], earlier: list[Value], later: list[Value]) -> list[Value]:
    in_base, in_earlier, in_later = (set(map(to_hashable, items)) for items in (base, earlier, later))
    removed = in_base - in_later
    known = in_base | in_earlier
    kept = [item for item in earlier if to_hashable(item) not in removed]
    return kept + [item for item in later if to_hashable(item) not in known]


def _build_side(draft: _Draft, note: Document, side: int) -> Document:
    """Edit `note` so that it holds one side's version of the draft."""
    head = "".join(f"{line}\n" for stretch in draft.head for line in stretch[side])
    body = "".join(f"{line}\n" for stretch in draft.body for line in stretch[side])
    text, block = note.text.plain, note.frontmatter
    if block.body_start and (head or block.start == block.end):
        closing = text[block.end : block.body_start].removesuffix("\n")
        head = f"{text[: block.start]}{head}{closing}\n"
    elif head:
        head = f"---\n{head}---\n"
    built = edit.with_text(note, (head + body) if draft.ends_line else (head + body).removesuffix("\n"))
    built_lines = _split_lines(built.body)
    has_new_problem = built.frontmatter.problem and not note.frontmatter.problem
    if has_new_problem or built_lines != _split_lines(body)[: len(built_lines)]:
        raise InvalidError("the merged frontmatter would be misread")
    return edit.with_fields(built, {key: items or None for key, items in draft.sets.items()})
