#!/usr/bin/env python3
"""Write surface.txt: a snapshot of the public commands, flags, fields, settings, tools, routes and Python names.

Review its diff. A line that goes, or a new one that says `needs`, breaks programs and belongs in the changelog.
"""

import inspect
import json
import os
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import secondbrain
from secondbrain.admin.hosts.catalog import list_known_hosts
from secondbrain.agents.workflows.catalog import WorkflowCatalog
from secondbrain.cli import arguments
from secondbrain.core import keyword_types
from secondbrain.core.commands.params import FILTERS
from secondbrain.core.config import SETTINGS, variable
from secondbrain.core.errors import BrainError
from secondbrain.core.records import Page
from secondbrain.exchange.snapshots.targets import Place
from secondbrain.notes.params import FIELDS
from secondbrain.registry import COMMANDS
from secondbrain.server.http import images, rest
from secondbrain.server.http.app import Application
from secondbrain.server.http.launch import Started
from secondbrain.server.http.messages import STATUS_OF
from secondbrain.server.http.result_types import find_result_type
from secondbrain.server.mcp import protocol, resources, tools
from support import ROOT

LISTING = Path(__file__).with_name("surface.txt")
_SHARED_PARAMS = {"FILTERS": FILTERS, "FIELDS": FIELDS}
_SHARED_KEYWORDS = {"filters": keyword_types.Filters, "fields": keyword_types.Fields, "place": Place}


def public_surface():
    return {line for part in (_terminal, _shapes, _settings, _mcp, _http, _python) for line in part()}


def listed():
    return set(LISTING.read_text(encoding="utf-8").splitlines())


def _params(owner, params, spelling):
    """`params` is by name. One line stands for each shared group, which is listed once."""
    yield owner
    for title, group in _SHARED_PARAMS.items():
        if all(params.get(param.name) == param for param in group) and title not in owner:
            yield f"{owner}: takes {title}"
            params = {name: param for name, param in params.items() if param not in group}
    for name, param in params.items():
        yield f"{owner}: takes {spelling(name, param)} as {param.kind.json_type}"
        yield from (f"{owner}: takes {spelling(name, param)} {choice}" for choice in param.choices)
        if param.required:
            yield f"{owner}: needs {spelling(name, param)}"


def _flags(owner, params):
    return _params(owner, {param.name: param for param in params}, lambda _, param: param.flag)


def _terminal():
    yield from _flags("brain", arguments.GLOBAL)
    for title, group in _SHARED_PARAMS.items():
        yield from _flags(title, group)
    for name in arguments.OWN_COMMANDS:
        yield from _flags(f"brain {name}", arguments.OWN_OPTIONS.get(name, ()))
    for name, command in COMMANDS.items():
        yield from _flags(f"brain {name}", arguments.params_of(command))
        for place, param in enumerate((param for param in command.params if param.positional), 1):
            yield f"brain {name}: argument {place} is {param.flag}"
        yield from (f"brain {name}: gives {shape}" for shape in _alternatives(find_result_type(command.handler)))
    yield "brain serve: gives Started"
    yield from (f"host {host.name}" for host in list_known_hosts())
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    for section, label in (("scripts", "program"), ("optional-dependencies", "extra")):
        lines = re.search(rf"(?s)\[project\.{section}\]\n(.*?)\n\n", project)[1]
        yield from (f"{label} {name}" for name in re.findall(r"(?m)^[\w-]+", lines))
    for file in (*ROOT.glob("scripts/*.py"), *ROOT.glob("hooks/*.py"), *ROOT.glob("*.sh")):
        if file.read_bytes().startswith(b"#!"):
            yield f"launcher {file.relative_to(ROOT).as_posix()}"


def _public():
    return {name: getattr(secondbrain, name) for name in secondbrain.__all__}


def _alternatives(kind):
    return [_named(part) for part in (get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind])]


def _named(kind):
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return " or ".join(_alternatives(kind))
    if origin in (list, Sequence, Page):
        return f"{'Page' if origin is Page else 'list'} of {_named(parts[0])}"
    return {Any: "anything", type(None): "null"}.get(kind) or (origin or kind).__name__


def _shapes():
    """A record's fields are those of its JSON too."""
    yield from (f"record Page: has {field}" for field in Page._fields)
    for name, record in (_public() | {"Started": Started}).items():
        if isinstance(record, type) and issubclass(record, tuple):
            for field, kind in get_type_hints(record).items():
                yield f"record {name}: has {field} as {_named(kind)}"
    for error in BrainError.__subclasses__():
        if error.__module__ == BrainError.__module__:
            yield f"error {error.code}: is {error.__name__}"


def _settings():
    yield from (f"setting {key}: is also {variable(key)}" for key in SETTINGS)


def _mcp():
    yield from (f"mcp revision {date}" for date in (*protocol.HANDSHAKE_REVISIONS, *protocol.STATELESS_REVISIONS))
    yield from (f"mcp method {name}" for name in protocol._METHODS)
    yield f"mcp resource {resources.TEMPLATE['uriTemplate']}"
    yield from (f"mcp prompt {workflow.name}" for workflow in WorkflowCatalog().list_summaries().results)
    for name, tool in tools.TOOLS.items():
        needed = tool.describe(annotated=False)["inputSchema"].get("required", ())
        params = {key: param._replace(required=key in needed) for key, param in tool.params.items()}
        yield from _params(f"mcp tool {name}", params, lambda key, _: key)
        yield from (f"mcp tool {name}: runs {command}" for command in tool.commands)


def _http():
    application = Application(is_alone=True)
    yield from (f"route {path}" for path in (*application._open, *application._keyed))
    for path, commands in rest.build_routes().values():
        yield from (f"route {path}: {method} runs {command.name}" for method, command in commands.items())
    yield from (f"route /api/image: takes {name}" for name in images.PARAMETERS)
    yield from (f"error {code}: has the status {status}" for code, status in STATUS_OF.items())


def _python():
    yield from (f"python {name}" for name in secondbrain.__all__)
    for title, group in _SHARED_KEYWORDS.items():
        yield from (f"python **{title}: takes {name}" for name in group.__annotations__)
    yield from _signature("python Brain", inspect.signature(secondbrain.Brain).parameters.values())
    for name, member in inspect.getmembers(secondbrain.Brain):
        if inspect.isfunction(member) and not name.startswith("_"):
            yield from _signature(f"python Brain.{name}", list(inspect.signature(member).parameters.values())[1:])
            yield from (f"python Brain.{name}: gives {shape}" for shape in _alternatives(find_result_type(member)))
        elif not name.startswith("_"):
            yield f"python Brain.{name}"


def _signature(owner, parameters):
    yield owner
    for place, parameter in enumerate(parameters, 1):
        if parameter.kind is parameter.VAR_KEYWORD:
            yield f"{owner}: takes **{parameter.name}"
            continue
        yield f"{owner}: takes {parameter.name}"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{owner}: argument {place} is {parameter.name}"
        if parameter.default is parameter.empty:
            yield f"{owner}: needs {parameter.name}"
        elif parameter.default not in (None, False, "", ()):
            yield f"{owner}: {parameter.name} is {json.dumps(parameter.default)} by default"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["SECONDBRAIN_HOME"] = home
        lines = sorted(public_surface())
    LISTING.write_bytes("".join(f"{line}\n" for line in lines).encode())
