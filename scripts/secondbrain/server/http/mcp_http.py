"""MCP's Streamable HTTP transport, in both styles. Every reply is plain JSON, and no worker keeps a session."""

from __future__ import annotations

import json
import os
import re
from base64 import b64decode, urlsafe_b64decode, urlsafe_b64encode
from contextlib import nullcontext
from typing import Any

from secondbrain.brain import Brain
from secondbrain.server.mcp import protocol, rpc
from secondbrain.server.mcp.actors import word_in
from secondbrain.server.mcp.rpc import Json, RpcError

from . import log
from .caller import Caller
from .guard import Limiter
from .messages import Request, Response, json_response

_HEADER_MISMATCH = -32020
_UNSTATED_REVISION = "2025-03-26"
_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_STATUS = {rpc.UNKNOWN_METHOD: 404, rpc.INTERNAL_ERROR: 500}


class _Session(protocol.Session):
    def __init__(self, caller: Caller, session_id: str) -> None:
        super().__init__(None, None, os.curdir)
        self._id = session_id
        self._caller = caller

    def _brain(self, client: protocol.Client) -> Brain:
        return self._caller.brain(client.actor, self._id)

    def _log_fault(self, error: Exception) -> None:
        log.write(fault=log.trace(error))


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def handshake_in(message: object) -> Json | None:
    """All of an `initialize` that later messages depend on, and a nonce that tells this session from others."""
    if _at(message, "method") != "initialize":
        return None

    def text(*keys: str) -> str:
        return found[:64] if isinstance(found := _at(message, "params", *keys), str) else ""

    client = {part: text("clientInfo", part) for part in ("name", "version")}
    return {"protocolVersion": text("protocolVersion"), "clientInfo": client, "nonce": os.urandom(12).hex()}


def answer(message: object, handshake: Json, caller: Caller, limiter: Limiter) -> Json | list[Json] | None:
    """The reply that a session would give after this handshake."""
    if isinstance(message, list):
        limiter.spend(caller.key, max(0, min(len(message), protocol.LARGEST_BATCH) - 1))
    session = _Session(caller, word_in(handshake.get("nonce")))
    session.handle({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": handshake})
    with caller.line.turn() if protocol.may_take_long(message) else nullcontext():
        replies = session.handle(message)
    if isinstance(replies, list):
        return [_shown(reply, caller) for reply in replies]
    return replies and _shown(replies, caller)


def _shown(reply: Json, caller: Caller) -> Json:
    if "isError" not in (result := reply.get("result", {})):
        return caller.shown(reply)
    value = caller.shown(json.loads(result["content"][0]["text"]))
    shown = result | {"content": [{"type": "text", "text": rpc.encode(value).decode()}]}
    return reply | {"result": shown | ({"structuredContent": value} if "structuredContent" in result else {})}


def post(request: Request, caller: Caller, limiter: Limiter) -> Response:
    request.allow("POST")
    message = None
    try:
        message = rpc.decode(request.body())
        is_stateless = _check_headers(request, message)
    except RpcError as error:
        return json_response(error.reply(rpc.id_of(message)), _STATUS.get(error.code, 400))
    greeting = None if is_stateless else handshake_in(message)
    reply = answer(message, greeting or _earlier_handshake(request), caller, limiter)
    if reply is None:
        return Response(202)
    if (code := _at(reply, "error", "code")) is None:
        return json_response(reply, headers={"Mcp-Session-Id": _session_id(greeting)} if greeting else None)
    # In the handshake style, a client takes any other status for a fault of the transport, and 404 for a lost session.
    is_malformed = is_stateless or code == rpc.INVALID_REQUEST
    return json_response(reply, _STATUS.get(code, 400) if is_malformed else 200)


def _session_id(handshake: Json) -> str:
    """The id is the handshake itself, so it holds in any worker and after a restart. It grants nothing."""
    return urlsafe_b64encode(rpc.encode(handshake)).decode()


def _earlier_handshake(request: Request) -> Json:
    try:
        if isinstance(found := rpc.decode(urlsafe_b64decode(request.header("Mcp-Session-Id"))), dict):
            return found
    except (ValueError, RpcError):
        pass
    return {"protocolVersion": request.header("MCP-Protocol-Version") or _UNSTATED_REVISION}


def _check_headers(request: Request, message: object) -> bool:
    """Returns whether the request is stateless. A proxy may route such a one by its headers, so they must be true."""
    revision, method = request.header("MCP-Protocol-Version"), _at(message, "method")
    claimed = _at(message, "params", "_meta", protocol.META_REVISION)
    if claimed is None and revision not in protocol.STATELESS_REVISIONS:
        if revision and revision not in protocol.HANDSHAKE_REVISIONS and method != "initialize":
            supported = [*protocol.HANDSHAKE_REVISIONS, *protocol.STATELESS_REVISIONS]
            data = {"supported": supported, "requested": revision[:80]}
            raise RpcError(rpc.UNKNOWN_REVISION, "Unsupported protocol version.", data)
        return bool(method == "server/discover")
    if not isinstance(message, dict) or not isinstance(method, str):
        raise RpcError(rpc.INVALID_REQUEST, "Send one request, an object with a method.")
    if "id" not in message:
        return True
    if claimed is None:
        raise RpcError(rpc.INVALID_PARAMS, f"_meta needs {protocol.META_REVISION}.")
    wanted = {"MCP-Protocol-Version": claimed, "Mcp-Method": method}
    if method in _NAMED_BY and (name := _at(message, "params", _NAMED_BY[method])) is not None:
        wanted["Mcp-Name"] = name
    for header, value in wanted.items():
        if _decoded(request.header(header)) != value:
            raise RpcError(_HEADER_MISMATCH, f"The header {header} is missing, or differs from the body.")
    if method == "initialize":  # a session would shake hands whatever `_meta` says
        raise RpcError(rpc.UNKNOWN_METHOD, "This revision has no initialize. Leave out its _meta and its header.")
    return True


def _decoded(header: str) -> str | None:
    try:
        found = re.fullmatch(r"=\?base64\?(.*)\?=", header)
        return b64decode(found[1], validate=True).decode() if found else header
    except ValueError:
        return None
