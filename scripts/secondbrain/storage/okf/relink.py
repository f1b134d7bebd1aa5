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
_MOST_ONE_BY_ONE = 32  # keys, as the whole note is read again after each


class _Change(NamedTuple):
    key: str
    value: Value  # what the key must come to hold
    swaps: dict[str, str]  # each old target, with the characters around it, and the same for the new one


def relinked(document: Document, retarget: Retarget) -> Document:
    """Give links the targets that `retarget` names. They must mean the same notes, as verifications are kept."""
    return keep_verifications(document, _retargeted(document, retarget))


def _retargeted(document: Document, retarget: Retarget) -> Document:
    offset = document.frontmatter.body_start
    splices = link_splices(document.body, links.links_in(document.body, document.prose), retarget)
    if splices:
        document = edit.spliced(document, [Splice(offset + start, offset + end, new) for start, end, new in splices])
    changes = [change for key, value in document.fields.items() if (change := _change(key, value, retarget)).swaps]
    if not changes:
        return document
    if swapped := _swapped(document, changes):
        return swapped
    if len(changes) > _MOST_ONE_BY_ONE:
        raise RefusedError(
            f"The frontmatter of {document.path} is written in a way that its links cannot be changed safely. "
            "Edit the file by hand."
        )
    for change in changes:  # write a key anew only if a swap misreads
        document = _swapped(document, [change]) or edit.with_fields(document, {change.key: change.value})
    return document


def link_splices(text: str, found: list[NoteLink], retarget: Retarget) -> list[Splice]:
    """The edits to `text` that give the links `found` in it their new targets."""
    splices: list[Splice] = []
    for link in sorted(found, key=lambda link: link.start):
        if (target := retarget(link)) is None:
            continue
        if link.form == links.MARKDOWN:
            unsafe = r"[%#<>:]" if text[link.start - 1] == "<" else r"[%#<>:()\s\\]"
            target = re.sub(unsafe, lambda char: "".join(f"%{byte:02X}" for byte in char[0].encode()), target)
        splices.append(Splice(link.start, link.end, target))
    return splices


def _change(key: str, value: Value, retarget: Retarget) -> _Change:
    swaps: dict[str, str] = {}

    def change(text: str, found: list[NoteLink]) -> str:
        pieces, done = [], 0
        for start, end, target in link_splices(text, found, retarget):
            before, after = text[max(0, start - 2) : start], text[end : end + 1]
            swaps[before + text[start:end] + after] = before + target + after
            pieces += [text[done:start], target]
            done = end
        return "".join([*pieces, text[done:]]) if pieces else text

    return _Change(key, links.map_links(key, value, change), swaps)


def _swapped(document: Document, changes: list[_Change]) -> Document | None:
    """The targets swapped where they stand, which keeps quotes and comments. None if the result is misread."""
    wanted = {change.key: change.value for change in changes}
    spans = {(entry.start, entry.end) for entry in document.frontmatter.entries if entry.key in wanted}
    swaps = {old: new for change in changes for old, new in change.swaps.items()}
    for quote in ("'", "''"):
        spelt = {old.replace("'", quote): new.replace("'", quote) for old, new in swaps.items()}
        pattern = re.compile("|".join(map(re.escape, sorted(spelt, key=len, reverse=True))))
        found = (hit for span in spans for hit in pattern.finditer(document.text.plain, *span))
        edited = edit.spliced(document, [Splice(*hit.span(), spelt[hit[0]]) for hit in found])
        is_spoilt = (edited.frontmatter.problem and not document.frontmatter.problem) or _keys(edited) != _keys(
            document
        )
        if edited.fields == document.fields | wanted and not is_spoilt:
            return edited
    return None


def _keys(document: Document) -> list[str]:
    """Every copy of a repeated key is listed, so that damage to a dead one shows too."""
    return [entry.key for entry in document.frontmatter.entries]
