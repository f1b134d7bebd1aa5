"""OpenAI's chat routes: recall notes for the user's message, ask the configured endpoint, and record the exchange."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from secondbrain.agents.history.formats import get_object_at, get_text_at, list_json_objects
from secondbrain.core import model_client
from secondbrain.core.commands.params import PRIVATE
from secondbrain.core.errors import BrainError, ForbiddenError, RemoteError, UsageError
from secondbrain.server.mcp import rpc
from secondbrain.server.mcp.rpc import Json

from . import log
from .caller import Caller
from .chat_memory import ChatOptions, Exchange
from .messages import EVENTS, JSON, HttpError, Request, Response, UnauthorizedError, json_response

_TIMEOUT_SECONDS = 300  # for each part of an answer
_DONE = b"data: [DONE]\n\n"
_CLIENT_ERRORS = (400, 413, 422)


def list_models(request: Request, caller: Caller) -> Response:
    """Answer GET /v1/models with the one chat model that is configured, if there is one."""
    request.allow("GET")
    chat = model_client.endpoint(caller.config, "chat")
    found = [{"id": chat.model, "object": "model", "created": 0, "owned_by": "second-brain"}] if chat else []
    return json_response({"object": "list", "data": found})


def complete_chat(request: Request, caller: Caller) -> Response:
    """Answer POST /v1/chat/completions, streaming the reply if the client asks for that."""
    request.allow("POST")
    body = request.json()
    caller.check_key()
    messages = body.get("messages")
    if not (isinstance(messages, list) and messages and all(isinstance(message, dict) for message in messages)):
        raise UsageError('Give messages, a list like [{"role": "user", "content": "Hello"}].')
    exchange = Exchange(caller, messages, _read_options(request, caller))
    chat = model_client.require_endpoint(caller.config, "chat")
    body |= {"model": chat.model, "messages": _insert_memory(messages, exchange.recall(chat))}
    chunks = _yield_until_revoked(chat.stream("/chat/completions", body, _TIMEOUT_SECONDS), caller)
    try:
        first = next(chunks, b"")  # read now, while an error can still set the response's status
    except model_client.StatusError as error:
        raise _translate_error(error) from None
    if body.get("stream") and first and not first.lstrip().startswith(b"{"):
        return Response(200, _relay_stream(first, chunks, exchange), EVENTS, {"X-Accel-Buffering": "no"})
    data = first + b"".join(chunks)
    reply = _parse_object(data)
    if not (choices := list_json_objects(reply.get("choices"))):
        raise chat.error("answered with no message", "Check chat_url and chat_model.")
    message = get_object_at(choices[0], "message")
    if not message.get("tool_calls"):
        _record(exchange, get_text_at(message, "content"), choices[0].get("finish_reason"))
    if not body.get("stream"):
        return Response(200, data, JSON)
    deltas = [choice | {"delta": choice.get("message")} for choice in choices]  # from an endpoint that cannot stream
    return Response(200, _format_event(reply | {"object": "chat.completion.chunk", "choices": deltas}) + _DONE, EVENTS)


def _yield_until_revoked(chunks: Iterator[bytes], caller: Caller) -> Iterator[bytes]:
    """Pass chunks on until the caller's key is revoked."""
    for chunk in chunks:
        caller.check_key()
        yield chunk


def _read_options(request: Request, caller: Caller) -> ChatOptions:
    private = PRIVATE.read(request.header("X-Second-Brain-Private") or False)
    if private and not caller.key.private:
        raise ForbiddenError("This key has no private notes. Leave out X-Second-Brain-Private.")
    return ChatOptions(request.header("X-Second-Brain-Project"), request.header("X-Second-Brain-Conversation"), private)


def _insert_memory(messages: list[Json], memory: str) -> list[Json]:
    """Add recalled text to the first system message. Many chat templates take only one, and only at the start."""
    first = messages[0]
    if not memory:
        return messages
    if first.get("role") not in ("system", "developer"):
        return [{"role": "system", "content": memory}, *messages]
    if isinstance(content := first.get("content"), list):
        return [first | {"content": [*content, {"type": "text", "text": memory}]}, *messages[1:]]
    return [first | {"content": f"{content or ''}\n\n{memory}".lstrip()}, *messages[1:]]


def _translate_error(error: model_client.StatusError) -> Exception:
    """Choose the error to give the client for the endpoint's status.

    The endpoint's 401 is about the server's key, and must not read as if it were about the client's.
    """
    if error.status == 429:
        return HttpError(429, "rate_limited", str(error), {"Retry-After": str(math.ceil(error.retry_after or 1))})
    return HttpError(400, "invalid", str(error)) if error.status in _CLIENT_ERRORS else error


def _parse_object(data: bytes) -> Json:
    with suppress(ValueError, RecursionError):
        return get_object_at(json.loads(data))
    return {}


def _format_event(value: Json) -> bytes:
    return b"data: " + rpc.encode(value) + b"\n\n"


class _StreamedAnswer:
    """The first choice of a stream, put together from its lines."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.calls_tools = False
        self.is_done = False
        self.finish_reason: object = None

    def add_line(self, line: bytes) -> None:
        if not line.startswith(b"data:"):
            return
        self.is_done |= line[5:].strip() == b"[DONE]"
        for choice in list_json_objects(_parse_object(line[5:]).get("choices")):
            if not choice.get("index"):
                delta = get_object_at(choice, "delta")
                self.pieces.append(get_text_at(delta, "content"))
                self.calls_tools |= bool(delta.get("tool_calls"))
                self.finish_reason = choice.get("finish_reason") or self.finish_reason


def _relay_stream(first: bytes, chunks: Iterator[bytes], exchange: Exchange) -> Iterator[bytes]:
    """Relay the stream line by line.

    The last line waits until the exchange is recorded, so a client can then find it.
    """
    answer = _StreamedAnswer()
    rest = b""
    try:
        for chunk in chain([first], chunks, [b"\n"]):
            *lines, rest = (rest + chunk).split(b"\n")
            for line in lines:
                answer.add_line(line)
                if answer.is_done:
                    break
                yield line + b"\n"
            if answer.is_done:
                break
        if not (answer.is_done or answer.finish_reason):
            raise RemoteError("The chat endpoint stopped in the middle of its answer. Try again.")
    except (RemoteError, UnauthorizedError) as error:
        yield b"\n" + _format_event({"error": {"code": error.code, "message": str(error), "type": "server_error"}})
        return
    if not answer.calls_tools:
        _record(exchange, "".join(answer.pieces), answer.finish_reason)
    yield b"\n" + _DONE


def _record(exchange: Exchange, answer: str, finish_reason: object) -> None:
    """Save the exchange in the work history. A failure is only logged, so that a paid-for answer is not lost."""
    try:
        if answer.strip():
            cause = model_client.why_cut_short(finish_reason)
            exchange.record(f"[This answer was cut short, as {cause}.]\n\n{answer}" if cause else answer)
    except (BrainError, OSError) as error:
        log.write(problem="An exchange could not be kept in the work history.", fault=log.summarize_traceback(error))
