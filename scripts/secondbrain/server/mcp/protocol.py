"""One client's conversation, in any revision: a message in, its reply out. A transport moves the bytes."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from secondbrain import __version__
from secondbrain.brain import Brain
from secondbrain.core.errors import BrainError, LimitError, NotFoundError, did_you_mean

from . import calls, resources, results, rpc
from .actors import actor_of
from .advice import ToolCalls
from .rpc import Json, RpcError
from .tools import DISCOVER, INSTRUCTIONS, TOOLS

HANDSHAKE_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_REVISIONS = ("2026-07-28",)
_ANNOTATED_FROM, _STRUCTURED_FROM = "2025-03-26", "2025-06-18"
META_REVISION, _META_CAPABILITIES, _META_CLIENT, _META_SERVER = (
    f"io.modelcontextprotocol/{name}" for name in ("protocolVersion", "clientCapabilities", "clientInfo", "serverInfo")
)
_SERVER_INFO = {"name": "second-brain", "version": __version__}
_OFFER = {"capabilities": {"tools": {}, "resources": {}, "prompts": {}}, "instructions": INSTRUCTIONS}
_MINUTE_MS, _HOUR_MS = 60_000, 3_600_000
LARGEST_BATCH = 1000


class Client(NamedTuple):
    revision: str
    actor: str

    @property
    def is_stateless(self) -> bool:
        return self.revision in STATELESS_REVISIONS


class Method(NamedTuple):
    answer: Callable[[Session, Client, Json], Json]
    revisions: tuple[str, ...] = (*HANDSHAKE_REVISIONS, *STATELESS_REVISIONS)
    ttl_ms: int | None = None  # how long a stateless client may keep the result
    opens_brain: bool = False


class Session:
    """`folder` is where the client works, and so what the project `.` means."""

    def __init__(self, bundle: str | None, db: str | None, folder: str) -> None:
        self._bundle, self._db, self._folder = bundle, db, folder
        self._client = Client(HANDSHAKE_REVISIONS[-1], actor_of(None))
        self._id = os.urandom(8).hex()  # what the client's writes belong to; empty if it keeps no session

    def handle(self, message: object) -> Json | list[Json] | None:
        """The reply to a decoded message or batch, if one is due. It never raises."""
        if not isinstance(message, list):
            return self._reply(message)
        if not 0 < len(message) <= LARGEST_BATCH:
            return RpcError(rpc.INVALID_REQUEST, f"A batch holds from 1 to {LARGEST_BATCH:,} messages.").reply()
        return [reply for reply in map(self._reply, message) if reply] or None

    def _reply(self, message: object) -> Json | None:
        if _needs_no_reply(message):
            return None
        request_id = rpc.id_of(message)
        try:
            if request_id is None or not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
                raise RpcError(rpc.INVALID_REQUEST, 'A request is an object with "jsonrpc": "2.0", an id and a method.')
            return {"jsonrpc": "2.0", "id": request_id, "result": self._answer(message)}
        except RpcError as error:
            return error.reply(request_id)
        except Exception as error:
            return RpcError(rpc.INTERNAL_ERROR, results.explained(self._as_brain_error(error))).reply(request_id)

    def _answer(self, request: Json) -> Json:
        name = request.get("method")
        if not isinstance(name, str):
            raise RpcError(rpc.INVALID_REQUEST, "The request names no method.")
        params = _object(request, "params")
        client = self._client if name == "initialize" else self._sender(name, _object(params, "_meta"))
        method = _METHODS.get(name)
        if not method or client.revision not in method.revisions:
            raise RpcError(rpc.UNKNOWN_METHOD, f'There is no method "{name[:80]}" here, in {client.revision}.')
        with ToolCalls(self._bundle, self._db):
            result = method.answer(self, client, params)
        if client.is_stateless:
            result |= {"resultType": "complete", "_meta": {_META_SERVER: _SERVER_INFO}}
            if method.ttl_ms is not None:
                result |= {"ttlMs": method.ttl_ms, "cacheScope": "private"}
        return result

    def _sender(self, method: str, meta: Json) -> Client:
        """A stateless request says who sends it. Any other comes from whoever shook hands."""
        if method != "server/discover" and not meta.keys() & {META_REVISION, _META_CAPABILITIES}:
            return self._client
        revision = _text(meta, META_REVISION)
        if revision not in STATELESS_REVISIONS:
            data = {"supported": list(STATELESS_REVISIONS), "requested": revision[:80]}
            raise RpcError(rpc.UNKNOWN_REVISION, "Unsupported protocol version. Older ones use initialize.", data)
        if not isinstance(meta.get(_META_CAPABILITIES), dict):
            raise RpcError(rpc.INVALID_PARAMS, f"_meta needs {_META_CAPABILITIES}, an object.")
        return Client(revision, actor_of(meta.get(_META_CLIENT)))

    def _brain(self, client: Client) -> Brain:
        """A new one for each request, so that it follows config.json and no file stays open in between."""
        return Brain(self._bundle, self._db, actor=client.actor, session=self._id)

    def _as_brain_error(self, error: Exception) -> BrainError:
        """Any other exception is a fault of ours."""
        if isinstance(error, BrainError):
            return error
        if isinstance(error, RecursionError):
            return LimitError("A value is nested too deeply. Flatten it.")
        self._log_fault(error)
        kind = type(error).__name__
        return BrainError(f"second-brain failed with {kind}; its log has more. A write may have been made.")

    def _log_fault(self, error: Exception) -> None:
        """Standard error is the host's log."""
        import traceback

        with suppress(OSError):
            traceback.print_exception(error, file=sys.stderr)

    def _initialize(self, _: Client, params: Json) -> Json:
        asked = params.get("protocolVersion")
        revision = asked if asked in HANDSHAKE_REVISIONS else HANDSHAKE_REVISIONS[-1]
        self._client = Client(revision, actor_of(params.get("clientInfo")))
        return {"protocolVersion": revision, "serverInfo": _SERVER_INFO, **_OFFER}

    def _list_tools(self, client: Client, params: Json) -> Json:
        is_stocked = False
        with suppress(BrainError), self._brain(client) as brain:  # broken settings show when a tool is called
            is_stocked = brain._has_tools()
        tools = [tool for tool in TOOLS.values() if is_stocked or tool.name != DISCOVER]
        annotated = client.revision >= _ANNOTATED_FROM
        return _only_page(params, tools=[tool.described(annotated, bool(self._id)) for tool in tools])

    def _call_tool(self, client: Client, params: Json) -> Json:
        name, arguments = _text(params, "name"), _object(params, "arguments")
        if name not in TOOLS:
            raise RpcError(rpc.INVALID_PARAMS, f'There is no tool "{name[:80]}".{did_you_mean(name[:80], [*TOOLS])}')
        try:
            with self._brain(client) as brain:
                value = calls.call(TOOLS[name], arguments, brain, self._folder)
        except Exception as error:
            value = results.failure(self._as_brain_error(error))
        result = {"content": [{"type": "text", "text": rpc.encode(value).decode()}], "isError": "error" in value}
        # Some hosts show a model only the text and some only the structure, so each is complete.
        return result | ({"structuredContent": value} if client.revision >= _STRUCTURED_FROM else {})

    def _list_prompts(self, client: Client, params: Json) -> Json:
        from . import prompts

        return _only_page(params, prompts=prompts.listing(lambda: self._brain(client)))

    def _get_prompt(self, client: Client, params: Json) -> Json:
        from . import prompts

        name, arguments = _text(params, "name"), _object(params, "arguments")
        with self._brain(client) as brain:
            return prompts.get(brain, name, arguments, self._folder)

    def _list_resources(self, client: Client, params: Json) -> Json:
        with self._brain(client) as brain:
            return resources.listing(brain, params.get("cursor"))

    def _read_resource(self, client: Client, params: Json) -> Json:
        uri = _text(params, "uri")
        try:
            with self._brain(client) as brain:
                return resources.read(brain, uri)
        except BrainError as error:
            if error.code not in ("not_found", "ambiguous", "invalid"):
                raise
            is_missing = isinstance(error, NotFoundError) and not client.is_stateless
            code = rpc.UNKNOWN_RESOURCE if is_missing else rpc.INVALID_PARAMS
            raise RpcError(code, results.explained(error), {"uri": uri[:1000]}) from None


_METHODS = {
    "initialize": Method(Session._initialize, HANDSHAKE_REVISIONS),
    "ping": Method(lambda *_: {}, HANDSHAKE_REVISIONS),
    "server/discover": Method(
        lambda *_: {"supportedVersions": list(STATELESS_REVISIONS), **_OFFER}, STATELESS_REVISIONS, _HOUR_MS
    ),
    "tools/list": Method(Session._list_tools, ttl_ms=_MINUTE_MS),
    "tools/call": Method(Session._call_tool, opens_brain=True),
    "prompts/list": Method(Session._list_prompts, ttl_ms=_MINUTE_MS),
    "prompts/get": Method(Session._get_prompt, opens_brain=True),
    "resources/list": Method(Session._list_resources, ttl_ms=0, opens_brain=True),
    "resources/read": Method(Session._read_resource, ttl_ms=0, opens_brain=True),
    "resources/templates/list": Method(
        lambda _, __, params: _only_page(params, resourceTemplates=[resources.TEMPLATE]), ttl_ms=_HOUR_MS
    ),
}


def may_take_long(message: object) -> bool:
    """Whether handling it may mean indexing, or waiting for a lock."""
    name = message.get("method") if isinstance(message, dict) else None
    return isinstance(message, list) or (isinstance(name, str) and name in _METHODS and _METHODS[name].opens_brain)


def cancelled_by(message: object) -> str | int | None:
    """The id of the request that this message calls off, if it does."""
    if isinstance(message, dict) and message.get("method") == "notifications/cancelled":
        params = message.get("params")
        return rpc.id_of({"id": params.get("requestId")}) if isinstance(params, dict) else None
    return None


def _needs_no_reply(message: object) -> bool:
    """A notification, or a response: answering one of those could start an endless exchange of errors."""
    if not isinstance(message, dict):
        return False
    if "method" in message:
        return "id" not in message and isinstance(message["method"], str)
    return "result" in message or "error" in message


def _object(holder: Json, key: str) -> Json:
    value = holder.get(key)
    if not isinstance(value, dict | None):
        raise RpcError(rpc.INVALID_PARAMS, f"{key} must be an object.")
    return value or {}


def _text(holder: Json, key: str) -> str:
    value = holder.get(key)
    if not isinstance(value, str):
        raise RpcError(rpc.INVALID_PARAMS, f"The request needs {key}, a string.")
    return value


def _only_page(params: Json, **result: Any) -> Json:
    if params.get("cursor"):
        raise RpcError(rpc.INVALID_PARAMS, "This list has one page. Leave out the cursor.")
    return result
