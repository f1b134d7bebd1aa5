"""The registry's commands as routes under /api, and resource routes that stand for some of them."""

from __future__ import annotations

from typing import NamedTuple

from secondbrain.core.commands.model import Command
from secondbrain.core.errors import ForbiddenError, UsageError, did_you_mean
from secondbrain.core.records import to_json
from secondbrain.registry import COMMANDS
from secondbrain.server.mcp.actors import sets_verified, word_in
from secondbrain.server.mcp.rpc import Json

from .caller import Caller
from .messages import Request

NOTE = "/api/notes/{ref}"
_RESOURCES = {
    "/api/notes": {"GET": "list", "POST": "add"},
    NOTE: {"GET": "show", "PATCH": "update", "DELETE": "delete"},
    "/api/relations": {"GET": "related", "POST": "relate", "DELETE": "unrelate"},
}
WITH_BODY = ("POST", "PATCH")


class Route(NamedTuple):
    path: str
    commands: dict[str, Command]  # by method


def routes() -> dict[str, Route]:
    by_path = {
        f"/api/{name.replace(' ', '/')}": {"GET" if command.read_only else "POST": command}
        for name, command in COMMANDS.items()
        if not command.local
    }
    for path, names in _RESOURCES.items():
        by_path[path] = {method: COMMANDS[name] for method, name in names.items()}
    return {path: Route(path, commands) for path, commands in by_path.items()}


def template_of(path: str) -> str:
    return NOTE if path.startswith("/api/notes/") else path


def run(route: Route, request: Request, caller: Caller) -> Json:
    request.allow(*route.commands)
    command = route.commands.get(request.method) or route.commands["GET"]
    arguments = request.query() | (request.json() if request.method in WITH_BODY else {})
    if route.path == NOTE:
        arguments["ref"] = request.path.removeprefix("/api/notes/")
        if request.method == "PATCH" and (seen := request.header("If-Match")) not in ("", "*"):
            arguments["if_match"] = seen.removeprefix("W/").strip('"')
    given = _checked(command, arguments, is_query=request.method not in WITH_BODY)
    _check_rights(command, given, caller)
    with caller.line.turn(), caller.brain(_actor(request, caller)) as brain:
        result: Json = to_json(command.run(brain, given))
    return caller.shown(result)


def _checked(command: Command, arguments: Json, *, is_query: bool) -> Json:
    """A misspelt `if_match` or `dry_run` must not be passed over. In a query, a form's empty field is left out."""
    params, given = {param.name: param for param in command.params}, {}
    for name, value in arguments.items():
        if (param := params.get(name.replace("-", "_"))) is None:
            advice = did_you_mean(name[:80], list(params)) or " See /api/openapi.json"
            raise UsageError(f'{command.name} takes no "{name[:80]}".{advice}')
        if value is not None and not (is_query and value == "" and not param.required):
            given[param.name] = param.read(value)
    return given


def _check_rights(command: Command, given: Json, caller: Caller) -> None:
    """The coordinator holds every write to the key's rights. These are what it cannot see."""
    may_run = any(param.name == "run" for param in command.params)  # and until it is run, it only gathers
    if caller.key.read_only and (given.get("run") if may_run else not command.read_only):
        raise ForbiddenError.read_only()
    if sets_verified(given):
        raise ForbiddenError("verified says who has checked the note, so it cannot be set. Use /api/verify.")


def _actor(request: Request, caller: Caller) -> str:
    """Only the page writes as a person."""
    client = word_in(request.header("X-Second-Brain-Client"))
    return f"human:{caller.key.user}" if client == "web" else f"{client or 'api'}/rest"
