"""OpenAI's chat routes: recall for the user's message, ask the configured endpoint, and keep what was said."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from secondbrain.agents.history.formats import object_at, objects_in, text_at
from secondbrain.core import model_client
from secondbrain.core.commands.params import PRIVATE
from secondbrain.core.errors import BrainError, ForbiddenError, RemoteError, UsageError
from secondbrain.server.mcp import rpc
from secondbrain.server.mcp.rpc import Json

from . import log
from .caller import Caller
from .chat_memory import ChatOptions, Exchange
from .messages import EVENTS, JSON, HttpError, Request, Response, UnauthorizedError, json_response

_SECONDS = 300  # for each part of an answer
_DONE = b"data: [DONE]\n\n"
_CLIENTS_FAULT = (400, 413, 422)


def models(request: Request, caller: Caller) -> Response:
    request.allow("GET")
    chat = model_client.endpoint(caller.config, "chat")
    found = [{"id": chat.model, "object": "model", "created": 0, "owned_by": "second-brain"}] if chat else []
    return json_response({"object": "list", "data": found})


def completions(request: Request, caller: Caller) -> Response:
    request.allow("POST")
    body = request.json()
    caller.check_key()
    messages = body.get("messages")
    if not (isinstance(messages, list) and messages and all(isinstance(message, dict) for message in messages)):
        raise UsageError('Give messages, a list like [{"role": "user", "content": "Hello"}].')
    exchange, chat = Exchange(caller, messages, _wishes(request, caller)), model_client.needed(caller.config, "chat")
    body |= {"model": chat.model, "messages": _with_memory(messages, exchange.recalled(chat))}
    chunks = _while_allowed(chat.stream("/chat/completions", body, _SECONDS), caller)
    try:
        first = next(chunks, b"")  # now, while a refusal can still have its status
    except model_client.StatusError as error:
        raise _passed_on(error) from None
    if body.get("stream") and first and not first.lstrip().startswith(b"{"):
        return Response(200, _relayed(first, chunks, exchange), EVENTS, {"X-Accel-Buffering": "no"})
    data = first + b"".join(chunks)
    reply = _parsed(data)
    if not (choices := objects_in(reply.get("choices"))):
        raise chat.error("answered with no message", "Check chat_url and chat_model.")
    if not (message := object_at(choices[0], "message")).get("tool_calls"):
        _record(exchange, text_at(message, "content"), choices[0].get("finish_reason"))
    if not body.get("stream"):
        return Response(200, data, JSON)
    deltas = [choice | {"delta": choice.get("message")} for choice in choices]  # from an endpoint that cannot stream
    return Response(200, _event(reply | {"object": "chat.completion.chunk", "choices": deltas}) + _DONE, EVENTS)


def _while_allowed(chunks: Iterator[bytes], caller: Caller) -> Iterator[bytes]:
    for chunk in chunks:
        caller.check_key()
        yield chunk


def _wishes(request: Request, caller: Caller) -> ChatOptions:
    private = PRIVATE.read(request.header("X-Second-Brain-Private") or False)
    if private and not caller.key.private:
        raise ForbiddenError("This key has no private notes. Leave out X-Second-Brain-Private.")
    return ChatOptions(request.header("X-Second-Brain-Project"), request.header("X-Second-Brain-Conversation"), private)


def _with_memory(messages: list[Json], memory: str) -> list[Json]:
    """Many chat templates take one system message, and only at the start."""
    first = messages[0]
    if not memory:
        return messages
    if first.get("role") not in ("system", "developer"):
        return [{"role": "system", "content": memory}, *messages]
    if isinstance(content := first.get("content"), list):
        return [first | {"content": [*content, {"type": "text", "text": memory}]}, *messages[1:]]
    return [first | {"content": f"{content or ''}\n\n{memory}".lstrip()}, *messages[1:]]


def _passed_on(error: model_client.StatusError) -> Exception:
    """The endpoint's 401 is about the server's key, and must not read as if it were about the client's."""
    if error.status == 429:
        return HttpError(429, "rate_limited", str(error), {"Retry-After": str(math.ceil(error.retry_after or 1))})
    return HttpError(400, "invalid", str(error)) if error.status in _CLIENTS_FAULT else error


def _parsed(data: bytes) -> Json:
    with suppress(ValueError, RecursionError):
        return object_at(json.loads(data))
    return {}


def _event(value: Json) -> bytes:
    return b"data: " + rpc.encode(value) + b"\n\n"


class _Answer:
    """The first choice of a stream, put together from its lines."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.calls_tools = self.is_done = False
        self.finish_reason: object = None

    def take(self, line: bytes) -> None:
        if not line.startswith(b"data:"):
            return
        self.is_done |= line[5:].strip() == b"[DONE]"
        for choice in objects_in(_parsed(line[5:]).get("choices")):
            if not choice.get("index"):
                self.pieces.append(text_at(delta := object_at(choice, "delta"), "content"))
                self.calls_tools |= bool(delta.get("tool_calls"))
                self.finish_reason = choice.get("finish_reason") or self.finish_reason


def _relayed(first: bytes, chunks: Iterator[bytes], exchange: Exchange) -> Iterator[bytes]:
    """Whole lines, as they come. The last waits until the exchange is kept, so that a client can then find it."""
    answer, rest = _Answer(), b""
    try:
        for chunk in chain([first], chunks, [b"\n"]):
            *lines, rest = (rest + chunk).split(b"\n")
            for line in lines:
                answer.take(line)
                if answer.is_done:
                    break
                yield line + b"\n"
            if answer.is_done:
                break
        if not (answer.is_done or answer.finish_reason):
            raise RemoteError("The chat endpoint stopped in the middle of its answer. Try again.")
    except (RemoteError, UnauthorizedError) as error:
        yield b"\n" + _event({"error": {"code": error.code, "message": str(error), "type": "server_error"}})
        return
    if not answer.calls_tools:
        _record(exchange, "".join(answer.pieces), answer.finish_reason)
    yield b"\n" + _DONE


def _record(exchange: Exchange, answer: str, finish_reason: object) -> None:
    """An answer that has been paid for is not lost because the history cannot take it."""
    try:
        if answer.strip():
            cause = model_client.why_cut_short(finish_reason)
            exchange.record(f"[This answer was cut short, as {cause}.]\n\n{answer}" if cause else answer)
    except (BrainError, OSError) as error:
        log.write(problem="An exchange could not be kept in the work history.", fault=log.trace(error))
