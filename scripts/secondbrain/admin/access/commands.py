"""The commands for the server's API keys, and how a terminal shows their results."""

from __future__ import annotations

from collections.abc import Iterator

from secondbrain.core.advice import advise
from secondbrain.core.commands.model import AGENTS, SWITCH, Command, Param
from secondbrain.core.commands.output import Call, day
from secondbrain.core.records import Page

from .api import AccessApi
from .results import AccessKey, NewKey


def _describe_rights(key: AccessKey | NewKey) -> str:
    return f"{'read-only' if key.read_only else 'read and write'}, {'with' if key.private else 'no'} private notes"


def _render_new_key(call: Call, key: NewKey) -> Iterator[str]:
    yield call.style(key.key, "bold")
    yield call.style(f"Key {key.id} of {key.user}: {_describe_rights(key)}, in {key.bundle}", "dim")
    yield call.style("It is not shown again. Send it as a Bearer token, or add /#key=KEY to the page's address.", "dim")


def _render_keys(call: Call, page: Page[AccessKey]) -> Iterator[str]:
    prefix = "Revoked " if call.name == "keys revoke" else ""
    for key in page.results:
        about = call.style(f"{key.user}  {_describe_rights(key)}  {day(key.created_at)}  {key.label}".rstrip())
        yield f"{prefix}{call.style(key.id, 'bold')}  {about}"
    if not page.results:
        yield call.hint(f"No keys. Make one with: {advise('keys add')}")


COMMANDS: tuple[Command, ...] = (
    Command(
        "keys add",
        AGENTS,
        "Make a key for brain serve",
        (
            Param("user", "Someone who gets a brain of their own; with none, the key opens yours", positional=True),
            Param("label", "What it is for", placeholder="TEXT"),
            Param("read_only", "It changes nothing", SWITCH),
            Param("private", "It reaches private notes too", SWITCH),
        ),
        AccessApi.keys_add,
        read_only=False,
        examples=("keys add --read-only --label dashboard", "keys add ada --private --bundle /srv/notes/ada"),
        local=True,
        render=_render_new_key,
    ),
    Command(
        "keys list",
        AGENTS,
        "List the server's keys",
        (),
        AccessApi.keys_list,
        read_only=True,
        examples=("keys list",),
        local=True,
        render=_render_keys,
    ),
    Command(
        "keys revoke",
        AGENTS,
        "End a key at once; the notes stay",
        (Param("id", "Its id in the list, or the key itself", positional=True, required=True),),
        AccessApi.keys_revoke,
        read_only=False,
        examples=("keys revoke 3f9a01bc",),
        local=True,
        render=_render_keys,
    ),
)
