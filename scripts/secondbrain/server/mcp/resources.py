"""Notes as resources. A private note is none: a resource has no flags by which capture could tell."""

from __future__ import annotations

import re
from urllib.parse import quote, unquote

from secondbrain.brain import Brain
from secondbrain.core.errors import NotFoundError

from . import results, rpc
from .rpc import Json, RpcError

_PREFIX = "brain://note/"
_MARKDOWN = "text/markdown"
_PAGE = 100
_MOST_LISTED = 1000  # some hosts fetch every page as they start; the template reaches the rest
_LONGEST_URI = 4000

TEMPLATE = {
    "uriTemplate": _PREFIX + "{ref}",
    "name": "note",
    "description": "A note, by its title, path or id",
    "mimeType": _MARKDOWN,
}


def listing(brain: Brain, cursor: object) -> Json:
    """The latest notes first."""
    if cursor not in (None, "") and not (isinstance(cursor, str) and re.fullmatch("[0-9]{1,3}", cursor)):
        raise RpcError(rpc.INVALID_PARAMS, "That cursor is not one of ours. Start again without it.")
    offset = int(str(cursor or 0))
    page = brain.list(limit=min(_PAGE, _MOST_LISTED - offset), offset=offset)
    found = [{"uri": _uri(hit.path), "name": hit.title[:200], "mimeType": _MARKDOWN} for hit in page.results]
    shown = results.start_of(found, results.ROOM - 100)
    end = offset + max(len(shown), 1)  # a note whose URI alone fills the page is passed over
    has_more = end < _MOST_LISTED and (page.next_offset is not None or end < offset + len(found))
    return {"resources": shown} | ({"nextCursor": str(end)} if has_more else {})


def read(brain: Brain, uri: str) -> Json:
    parts = re.fullmatch(rf"({_PREFIX}.+?)(?:\?offset=([0-9]{{1,9}}))?", uri) if len(uri) <= _LONGEST_URI else None
    if not parts:
        raise NotFoundError(f"There is no such resource. A note is {TEMPLATE['uriTemplate']}.")
    offset = int(parts[2] or 0)
    note = brain.show(unquote(parts[1].removeprefix(_PREFIX)), offset=offset, max_chars=results.ROOM)
    if "private" in note.flags:
        raise NotFoundError("A private note is not a resource. If the user asks for it, read it with brain_show.")
    text = results.start_of(note.content, max(results.ROOM - 200 - 2 * results.size(uri), 500))
    if note.next_offset or text != note.content:
        text += f"\n\n[There is more. Read on at {parts[1]}?offset={offset + len(text)}]"
    return {"contents": [{"uri": uri, "mimeType": _MARKDOWN, "text": text}]}


def _uri(path: str) -> str:
    return _PREFIX + quote(path, safe="", errors="replace")
