"""MCP's legacy HTTP+SSE transport. A stream and its messages must meet in one process, so no WSGI server offers it."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue

from secondbrain.admin.access.results import AccessKey
from secondbrain.core.errors import NotFoundError
from secondbrain.server.mcp import rpc
from secondbrain.server.mcp.rpc import Json

from . import mcp_http
from .caller import Caller
from .guard import Limiter
from .messages import EVENTS, HttpError, Request, Response, UnauthorizedError, json_response

QUIET_SECONDS = 5.0  # only a write finds out that the client has gone
_STREAMS_OF_A_KEY = 16
_UNSENT_REPLIES = 32


class _Stream:
    def __init__(self, key: AccessKey) -> None:
        self.key = key
        self.handshake: Json = {"protocolVersion": "2024-11-05"}
        self.replies: SimpleQueue[bytes] = SimpleQueue()


class Streams:
    def __init__(self, limiter: Limiter) -> None:
        self._limiter = limiter
        self._open: dict[str, _Stream] = {}

    def listen(self, request: Request, caller: Caller) -> Response:
        request.allow("GET")
        if sum(stream.key == caller.key for stream in self._open.copy().values()) >= _STREAMS_OF_A_KEY:
            raise _crowded(f"This key has {_STREAMS_OF_A_KEY} streams open. Close one.")
        return Response(200, self._events(caller), EVENTS)

    def _events(self, caller: Caller) -> Iterator[bytes]:
        self._open[name := secrets.token_hex(16)] = stream = _Stream(caller.key)
        try:
            yield f"event: endpoint\ndata: /messages?session_id={name}\n\n".encode()
            while True:
                event = b": waiting\n\n"
                with suppress(Empty):
                    event = b"event: message\ndata: " + stream.replies.get(timeout=QUIET_SECONDS) + b"\n\n"
                caller.check_key()
                yield event
        except UnauthorizedError:
            return
        finally:
            del self._open[name]

    def post(self, request: Request, caller: Caller) -> Response:
        request.allow("POST")
        stream = self._open.get(str(request.query().get("session_id")))
        if not stream or stream.key != caller.key:
            raise NotFoundError("This key has no such stream. Open one at /sse")
        if stream.replies.qsize() >= _UNSENT_REPLIES:
            raise _crowded("The stream's replies are not being read. Read them first.")
        try:
            message = rpc.decode(request.body())
        except rpc.RpcError as error:
            return json_response(error.reply(), 400)
        stream.handshake = mcp_http.handshake_in(message) or stream.handshake
        if reply := mcp_http.answer(message, stream.handshake, caller, self._limiter):
            stream.replies.put(rpc.encode(reply))
        return Response(202)


def _crowded(message: str) -> HttpError:
    return HttpError(429, "rate_limited", message, {"Retry-After": f"{QUIET_SECONDS:.0f}"})
