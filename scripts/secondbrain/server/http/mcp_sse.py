"""MCP's legacy HTTP+SSE transport.

A stream and its messages must reach the same process, so only the built-in server offers it.
"""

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
from .guard import RateLimiter
from .messages import EVENTS, HttpError, Request, Response, UnauthorizedError, json_response

QUIET_SECONDS = 5.0  # between keep-alive comments, since only a write shows that the client has gone
_MAX_STREAMS_PER_KEY = 16
_MAX_UNSENT_REPLIES = 32


class _Stream:
    def __init__(self, key: AccessKey) -> None:
        self.key = key
        self.handshake: Json = {"protocolVersion": "2024-11-05"}
        self.replies: SimpleQueue[bytes] = SimpleQueue()


class Streams:
    """The open event streams, by session id."""

    def __init__(self, limiter: RateLimiter) -> None:
        self._limiter = limiter
        self._open: dict[str, _Stream] = {}

    def listen(self, request: Request, caller: Caller) -> Response:
        """Answer GET /sse with a stream, whose first event names the address to post messages to."""
        request.allow("GET")
        if sum(stream.key == caller.key for stream in self._open.copy().values()) >= _MAX_STREAMS_PER_KEY:
            raise _rate_limit_error(f"This key has {_MAX_STREAMS_PER_KEY} streams open. Close one.")
        return Response(200, self._stream_events(caller), EVENTS)

    def _stream_events(self, caller: Caller) -> Iterator[bytes]:
        name = secrets.token_hex(16)
        stream = _Stream(caller.key)
        self._open[name] = stream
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
        """Answer POST /messages. The reply goes out on the caller's stream."""
        request.allow("POST")
        stream = self._open.get(str(request.query().get("session_id")))
        if not stream or stream.key != caller.key:
            raise NotFoundError("This key has no such stream. Open one at /sse")
        if stream.replies.qsize() >= _MAX_UNSENT_REPLIES:
            raise _rate_limit_error("The stream's replies are not being read. Read them first.")
        try:
            message = rpc.decode(request.body())
        except rpc.RpcError as error:
            return json_response(error.reply(), 400)
        stream.handshake = mcp_http.extract_handshake(message) or stream.handshake
        if reply := mcp_http.answer(message, stream.handshake, caller, self._limiter):
            stream.replies.put(rpc.encode(reply))
        return Response(202)


def _rate_limit_error(message: str) -> HttpError:
    return HttpError(429, "rate_limited", message, {"Retry-After": f"{QUIET_SECONDS:.0f}"})
