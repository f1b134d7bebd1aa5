"""Encode and decode JSON-RPC 2.0 messages, and define the protocol's errors."""

from __future__ import annotations

import json
import re
from typing import Any, NoReturn

from secondbrain.core import limits

Json = dict[str, Any]

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
UNKNOWN_METHOD = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
UNKNOWN_RESOURCE = -32002
UNKNOWN_REVISION = -32022

_ID = rb'"id"\s*:\s*(-?[1-9]\d{0,17}|0|"[\w.:-]{1,100}")\s*'
_VERSION = rb'"jsonrpc"\s*:\s*"2\.0"\s*'
_ID_FIRST = rb"\s*\{\s*(?:" + _VERSION + rb",\s*)?" + _ID + rb","
_ID_LAST = rb",\s*" + _ID + rb"(?:,\s*" + _VERSION + rb")?\}\s*$"
ID_SEARCH_BYTES = 256  # how many bytes at each end of a message can hold its id


class RpcError(Exception):
    """An error that is sent to the client as a JSON-RPC error response."""

    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data

    def reply(self, request_id: object = None) -> Json:
        error: Json = {"code": self.code, "message": str(self)}
        if self.data:
            error["data"] = self.data
        return {"jsonrpc": "2.0", "id": request_id, "error": error}


def get_id(message: object) -> str | int | None:
    """Return a message's id, or None if it has no valid one."""
    found = message.get("id") if isinstance(message, dict) else None
    return found if type(found) in (str, int) else None


def find_id_at_ends(head: bytes, tail: bytes) -> object:
    """Find the id of a message that cannot be parsed. Without it, the client would wait for its reply in vain."""
    found = re.match(_ID_FIRST, head[:ID_SEARCH_BYTES]) or re.search(_ID_LAST, tail[-ID_SEARCH_BYTES:])
    return json.loads(found[1]) if found else None


def too_large_error() -> RpcError:
    return RpcError(INVALID_REQUEST, f"The message is over the limit of {limits.MESSAGE_BYTES >> 20} MB. Send less.")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def decode(data: bytes) -> Any:
    """Parse a message, or raise RpcError."""
    try:
        return json.loads(data.decode("utf-8-sig"), parse_constant=_refuse_constant)
    except RecursionError:
        raise RpcError(PARSE_ERROR, "The message is nested too deeply.") from None
    except ValueError as error:
        raise RpcError(PARSE_ERROR, f"The message is not JSON in UTF-8: {error}.") from None


def encode(value: object) -> bytes:
    """Encode a value as one line of JSON.

    Half a surrogate pair, which strict parsers refuse, becomes a question mark.
    """
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    for line_break in "\x85\u2028\u2029":  # JSON allows them bare, but some readers split lines there
        text = text.replace(line_break, f"\\u{ord(line_break):04x}")
    return text.encode(errors="replace")
