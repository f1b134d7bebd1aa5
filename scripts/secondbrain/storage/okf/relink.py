"""Point a note's links somewhere else, each in the style in which it was written."""

from __future__ import annotations

import re
from collections.abc import Callable

from secondbrain.core.errors import RefusedError
from secondbrain.core.named_tuple import NamedTuple

from . import edit, links
from .document import Document
from .links import NoteLink
from .text import Splice
from .values import Value
from .verification import keep_verifications

Retarget = Callable[[NoteLink], str | None]  # the new target, or None to leave the link alone
_MAX_KEYS_ONE_BY_ONE = 32  # a limit, as the whole note is parsed again after each key


class _Change(NamedTuple):
    """The planned change to the links under one frontmatter key."""

    key: str
    value: Value  # what the key must come to hold
    swaps: dict[str, str]  # each old target, with the characters around it, and the same for the new one


def rewrite_links(document: Document, retarget: Retarget) -> Document:
    """Give links the targets that `retarget` returns.

    They must still lead to the same notes, as verifications are kept.
    """
    return keep_verifications(document, _retarget_links(document, retarget))


def _retarget_links(document: Document, retarget: Retarget) -> Document:
    offset = document.frontmatter.body_start
    splices = plan_link_edits(document.body, links.list_links_in(document.body, document.prose), retarget)
    if splices:
        document = edit.apply_splices(
            document, [Splice(offset + start, offset + end, new) for start, end, new in splices]
        )
    planned = (_plan_change(key, value, retarget) for key, value in document.fields.items())
    changes = [change for change in planned if change.swaps]
    if not changes:
        return document
    if swapped := _swap_targets(document, changes):
        return swapped
    if len(changes) > _MAX_KEYS_ONE_BY_ONE:
        raise RefusedError(
            f"The frontmatter of {document.path} is written in a way that its links cannot be changed safely. "
            "Edit the file by hand."
        )
    for change in changes:  # rewrite a whole key only if swapping its targets fails
        document = _swap_targets(document, [change]) or edit.with_fields(document, {change.key: change.value})
    return document


def plan_link_edits(text: str, found: list[NoteLink], retarget: Retarget) -> list[Splice]:
    """Return the edits to `text` that give the links `found` in it their new targets."""
    splices: list[Splice] = []
    for link in sorted(found, key=lambda link: link.start):
        if (target := retarget(link)) is None:
            continue
        if link.form == links.MARKDOWN:
            unsafe = r"[%#<>:]" if text[link.start - 1] == "<" else r"[%#<>:()\s\\]"
            target = re.sub(unsafe, lambda char: "".join(f"%{byte:02X}" for byte in char[0].encode()), target)
        splices.append(Splice(link.start, link.end, target))
    return splices


def _plan_change(key: str, value: Value, retarget: Retarget) -> _Change:
    swaps: dict[str, str] = {}

    def change(text: str, found: list[NoteLink]) -> str:
        pieces, done = [], 0
        for start, end, target in plan_link_edits(text, found, retarget):
            before, after = text[max(0, start - 2) : start], text[end : end + 1]
            swaps[before + text[start:end] + after] = before + target + after
            pieces += [text[done:start], target]
            done = end
        return "".join([*pieces, text[done:]]) if pieces else text

    return _Change(key, links.map_links(key, value, change), swaps)


def _swap_targets(document: Document, changes: list[_Change]) -> Document | None:
    """Replace the targets in place, which keeps quotes and comments. Return None if the result would be misread."""
    wanted = {change.key: change.value for change in changes}
    spans = {(entry.start, entry.end) for entry in document.frontmatter.entries if entry.key in wanted}
    swaps = {old: new for change in changes for old, new in change.swaps.items()}
    for quote in ("'", "''"):  # single-quoted YAML doubles an apostrophe
        escaped = {old.replace("'", quote): new.replace("'", quote) for old, new in swaps.items()}
        pattern = re.compile("|".join(map(re.escape, sorted(escaped, key=len, reverse=True))))
        found = (hit for span in spans for hit in pattern.finditer(document.text.plain, *span))
        edited = edit.apply_splices(document, [Splice(*hit.span(), escaped[hit[0]]) for hit in found])
        has_new_problem = edited.frontmatter.problem and not document.frontmatter.problem
        if (
            not has_new_problem
            and _list_keys(edited) == _list_keys(document)
            and edited.fields == document.fields | wanted
        ):
            return edited
    return None


def _list_keys(document: Document) -> list[str]:
    """List every copy of every key, so that damage to an overridden copy shows too."""
    return [entry.key for entry in document.frontmatter.entries]
