"""Offer notes as resources. Private notes are left out, since a resource has no flags that would warn capture."""

from __future__ import annotations

import re
from urllib.parse import quote, unquote

from secondbrain.brain import Brain
from secondbrain.core.errors import NotFoundError

from . import results, rpc
from .rpc import Json, RpcError

_PREFIX = "brain://note/"
_MARKDOWN = "text/markdown"
_PAGE_SIZE = 100
_MAX_LISTED = 1000  # some hosts fetch every page as they start; the template reaches the rest
_MAX_URI_CHARS = 4000

TEMPLATE = {
    "uriTemplate": _PREFIX + "{ref}",
    "name": "note",
    "description": "A note, by its title, path or id",
    "mimeType": _MARKDOWN,
}


def list_resources(brain: Brain, cursor: object) -> Json:
    """List a page of notes, the latest first."""
    if cursor not in (None, "") and not (isinstance(cursor, str) and re.fullmatch("[0-9]{1,3}", cursor)):
        raise RpcError(rpc.INVALID_PARAMS, "That cursor is not one of ours. Start again without it.")
    offset = int(str(cursor or 0))
    page = brain.list(limit=min(_PAGE_SIZE, _MAX_LISTED - offset), offset=offset)
    found = [{"uri": _make_uri(hit.path), "name": hit.title[:200], "mimeType": _MARKDOWN} for hit in page.results]
    shown = results.truncate(found, results.MAX_BYTES - 100)
    end = offset + max(len(shown), 1)  # a note whose URI alone fills the page is passed over
    has_more = end < _MAX_LISTED and (page.next_offset is not None or end < offset + len(found))
    if has_more:
        return {"resources": shown, "nextCursor": str(end)}
    return {"resources": shown}


def read_resource(brain: Brain, uri: str) -> Json:
    """Read a note. A long one is cut, and ends with the URI of its next part."""
    parts = re.fullmatch(rf"({_PREFIX}.+?)(?:\?offset=([0-9]{{1,9}}))?", uri) if len(uri) <= _MAX_URI_CHARS else None
    if not parts:
        raise NotFoundError(f"There is no such resource. A note is {TEMPLATE['uriTemplate']}.")
    offset = int(parts[2] or 0)
    note = brain.show(unquote(parts[1].removeprefix(_PREFIX)), offset=offset, max_chars=results.MAX_BYTES)
    if "private" in note.flags:
        raise NotFoundError("A private note is not a resource. If the user asks for it, read it with brain_show.")
    text = results.truncate(note.content, max(results.MAX_BYTES - 200 - 2 * results.count_bytes(uri), 500))
    if note.next_offset or text != note.content:
        text += f"\n\n[There is more. Read on at {parts[1]}?offset={offset + len(text)}]"
    return {"contents": [{"uri": uri, "mimeType": _MARKDOWN, "text": text}]}


def _make_uri(path: str) -> str:
    return _PREFIX + quote(path, safe="", errors="replace")
