"""Every kind of hidden note through every surface. A new command, tool or workflow is covered as soon as it exists."""

import json
import os
import subprocess
import sys
from unittest import mock

import pytest

from fake_models import chat_reply, fake_models
from http_client import Client, served
from search.semantic.toy_model import embeddings, sent
from secondbrain import Brain
from secondbrain.cli.main import run
from secondbrain.core.model_client import Endpoint
from secondbrain.registry import COMMANDS
from secondbrain.server.mcp.tools import TOOLS, get_argument_name
from support import ROOT, tree
from system.crossing.world import HUB, KINDS, PERSON, PROJECT, WORD, build, kinds, seen, title

pytest.importorskip("cryptography")

PUBLIC = kinds("archived", "superseded", "trashed", "project")
REQUIRED = {"text": WORD, "ref": HUB, "subject": PERSON}
# Each filter, and the reasons for hiding a note that it lifts.
FILTERS = [
    ({}, {"project"}),
    ({"archived": True, "as_of": "2021-01-01"}, {"project", "archived", "superseded"}),
    ({"project": PROJECT, "private": True, "archived": True}, {"private", "archived"}),
    ({"project": PROJECT, "private": True, "as_of": "2021-01-01"}, {"private", "superseded"}),
]
IMPLY_PRIVATE = ("recall-subject", "recall-affect")
OF_OTHER_THINGS = ("history", "snapshot", "toolshed")

READS = {
    name: command
    for name, command in COMMANDS.items()
    if command.read_only
    and not name.startswith(OF_OTHER_THINGS)
    and all(param.name in REQUIRED for param in command.params if param.required)
}
SELECTING = [name for name, command in READS.items() if any(param.name == "archived" for param in command.params)]
# The doctor starts a server, and is slow; tests/admin/doctor holds it to naming no private note.
OTHERS = sorted(READS.keys() - {*SELECTING, "doctor"})


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    places = {"SECONDBRAIN_HOME": str(folder / "home"), "SECONDBRAIN_BUNDLE": str(folder / "vault")}
    others = {name: value for name, value in os.environ.items() if not name.startswith("SECONDBRAIN_")}
    with mock.patch.dict(os.environ, others | places | {"SECONDBRAIN_SERVE_RATE": "0"}, clear=True):
        build(folder / "vault")
        with served(None) as server:
            clients = [Client(server.server_address[1], Brain().keys_add(private=p).key) for p in (True, False)]
            yield places, *clients


@pytest.fixture(autouse=True)
def _in_the_world(home, world, monkeypatch):
    for name, value in world[0].items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def owner(world):
    return world[1]


@pytest.fixture
def guest(world):
    """A key without private notes."""
    return world[2]


@pytest.fixture
def terminal(capsys):
    def typed(*words, **flags):
        for name, value in flags.items():
            words += (f"--{name.replace('_', '-')}", *([] if value is True else [str(value)]))
        status, printed = run(list(words)), capsys.readouterr()
        assert status == 0, printed
        return printed.out + printed.err

    return typed


def required(command):
    return {param.name: REQUIRED[param.name] for param in command.params if param.required}


def answered(answer):
    assert answer.status == 200, answer.text
    return answer.text


@pytest.mark.parametrize("name", SELECTING)
def test_each_surface_gives_just_the_notes_that_the_filters_ask_for(name, terminal, owner, guest):
    command, given = READS[name], required(READS[name])
    tools = [tool.name for tool in TOOLS.values() if name in tool.commands]
    for filters, lifted in FILTERS:
        wanted = kinds(*lifted, "private") if name in IMPLY_PRIVATE else kinds(*lifted)
        shown = {
            "text": seen(terminal(name, *given.values(), **filters)),
            "json": seen(terminal(name, *given.values(), json=True, **filters)),
            "rest": seen(answered(owner.get(f"/api/{name}", **given, **filters))),
        }
        for tool in tools:
            arguments = {get_argument_name(command, p): given[p.name] for p in command.params if p.required}
            shown[tool] = seen(owner.tool(tool, **arguments, **filters, depth=2 if name == "traverse" else None))
        if name == "traverse":
            for diagram in ("mermaid", "dot"):
                shown[diagram] = seen(terminal(name, HUB, format=diagram, **filters))
        assert shown == dict.fromkeys(shown, wanted), filters
        assert seen(answered(guest.get(f"/api/{name}", **given, **filters))) == wanted & PUBLIC, filters


@pytest.mark.parametrize("name", OTHERS)
def test_no_other_command_names_a_private_note_unasked_or_to_a_key_without_them(name, terminal, owner, guest):
    command, given = READS[name], required(READS[name])
    shown = [terminal(*name.split(), *given.values(), **flags) for flags in ({}, {"json": True})]
    if not command.local:
        asked = {param.name: True for param in command.params if param.name == "private"}
        route = f"/api/{name.replace(' ', '/')}"
        shown += [answered(owner.get(route, **given)), answered(guest.get(route, **given, **asked))]
    assert seen(shown) <= PUBLIC


def test_the_shell_completes_no_private_name(terminal):
    shown = [terminal("completion", "words", "--", *words, "zz") for words in (["show"], ["list", "--tag"])]
    assert kinds("project") <= seen(shown) <= PUBLIC


def test_the_trash_is_listed_only_on_request(terminal, guest):
    assert seen(terminal("list", deleted=True)) == {"trashed"}
    assert seen(terminal("list", deleted=True, private=True)) == {kind for kind in KINDS if "trashed" in kind}
    assert seen(guest.get("/api/list", deleted=True, private=True).text) == {"trashed"}


def test_a_note_that_is_named_is_read_unless_it_is_deleted_or_the_reader_may_not(owner, guest):
    def read_by(ask):
        return seen([ask(title(kind)) for kind in KINDS], parts=["body"])

    live = kinds("private", "archived", "superseded", "project")
    for client, wanted in ((owner, live), (guest, live & PUBLIC)):
        assert read_by(lambda ref, client=client: client.get(f"/api/notes/{ref}").text) == wanted
        assert read_by(lambda ref, client=client: client.tool("brain_show", ref=ref)) == wanted
    assert read_by(lambda ref: owner.rpc("resources/read", uri=f"brain://note/{ref}").text) == live & PUBLIC
    assert seen(owner.rpc("resources/list").text) == kinds("project")


def test_the_page_can_tell_a_hidden_note_from_an_unwritten_one_unless_its_key_lacks_that_note(owner, guest):
    def hidden(client):
        links = [link for link in client.get("/api/links", ref=HUB).json["results"] if link["form"] == "wiki"]
        return {kind for kind, link in zip(KINDS, links, strict=True) if link["status"] == "hidden"}

    assert hidden(owner) == kinds("private", "archived", "superseded") - {"ordinary"}
    assert hidden(guest) == {"archived", "superseded"}


def test_workflows_gather_what_holds_now_and_private_notes_only_on_request(terminal, owner, guest):
    names = [prompt["name"] for prompt in owner.rpc("prompts/list").json["result"]["prompts"]]
    for ask, wanted in (
        (lambda name: terminal("workflow", name, WORD), kinds("project")),
        (lambda name: terminal("workflow", name, WORD, project=PROJECT, private=True), kinds("private")),
        (lambda name: owner.rpc("prompts/get", name=name, arguments={"input": WORD}).json["result"], kinds("project")),
        (lambda name: answered(guest.post("/api/workflow", name=name, content=WORD, private=True)), kinds("project")),
    ):
        assert seen([ask(name) for name in names]) == wanted


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit"])
def test_a_hook_offers_only_ordinary_notes(event, tmp_path):
    prompt = f"Is the {WORD} near, and did we paint it?"
    payload = {"hook_event_name": event, "session_id": event, "cwd": str(tmp_path), "prompt": prompt}
    done = subprocess.run(
        [sys.executable, ROOT / "hooks" / "recall_memories.py"],
        input=json.dumps(payload).encode(),
        capture_output=True,
        env=os.environ | {"SECONDBRAIN_RECALL_TIMEOUT": "60"},
        check=True,
    )
    assert seen(done.stdout + done.stderr) == {"ordinary"}


def test_chat_recalls_private_notes_only_on_request_and_only_for_this_machine(owner, guest, monkeypatch):
    def recalled(client, **options):
        model.requests.clear()
        headers = {f"X-Second-Brain-{name}": value for name, value in options.items()}
        client.send("POST", "/v1/chat/completions", {"messages": [{"role": "user", "content": WORD}]}, headers)
        return seen([request.body for request in model.requests])

    with fake_models(lambda request: chat_reply("Noted.")) as model:
        for name, value in {"CHAT_URL": model.url, "CHAT_MODEL": "small", "CAPTURE": "off"}.items():
            monkeypatch.setenv(f"SECONDBRAIN_{name}", value)
        assert recalled(owner) == recalled(guest) == kinds("project")
        assert recalled(owner, Project=PROJECT) == kinds()
        assert recalled(owner, Private="true") == kinds("project", "private")
        assert recalled(guest, Private="true") == set()
        monkeypatch.setattr(Endpoint, "is_local", False)
        assert recalled(owner, Private="true") == kinds("project")


def test_vectors_change_nothing_of_what_is_hidden_and_private_text_stays_on_this_machine(terminal, guest, monkeypatch):
    with fake_models(embeddings) as model:
        for name, value in {"URL": model.url, "MODEL": "toy", "TIMEOUT": "60"}.items():
            monkeypatch.setenv(f"SECONDBRAIN_EMBEDDING_{name}", value)
        with mock.patch.object(Endpoint, "is_local", False):
            terminal("embed")
            terminal("search", title("sealed"), private=True)
        assert kinds("project") <= seen(sent(model)) <= PUBLIC
        terminal("embed")
        assert kinds("private") <= seen(sent(model))
        for filters, lifted in FILTERS:
            assert seen(terminal("search", WORD, json=True, **filters)) == kinds(*lifted), filters
            assert seen(answered(guest.get("/api/context", text=WORD, **filters))) == kinds(*lifted) & PUBLIC, filters


@pytest.mark.parametrize("form", ["markdown", "okf", "json", "csv"])
def test_an_export_takes_history_and_leaves_the_trash_and_comes_back_as_hidden_as_it_left(form, terminal, tmp_path):
    history = ("archived", "superseded", "project")
    for name, flags, wanted in (
        ("public", {}, kinds(*history)),
        ("project", {"project": PROJECT}, kinds("archived", "superseded")),
        ("all", {"private": True}, kinds(*history, "private")),
    ):
        terminal("export", format=form, output=tmp_path / name / form, **flags)
        assert seen(tree(tmp_path / name)) == wanted, name
    with Brain(tmp_path / "other") as other:
        other.import_(tmp_path / "all" / form)
        assert seen(other.list(), parts=["body"]) == kinds("project")
        assert seen(other.list(private=True, archived=True, as_of="2021-01-01")) == kinds(*history, "private")
    assert seen(tree(tmp_path / "other", state=True)) == kinds(*history)


def test_distill_takes_what_a_list_gives_and_keeps_private_notes_encrypted(terminal, tmp_path):
    for number, (filters, lifted) in enumerate(FILTERS):
        terminal("distill", output=(folder := tmp_path / str(number)), depth=int("project" in lifted), **filters)
        assert seen(tree(folder, state=True)) == kinds(*lifted) & PUBLIC, filters
        with Brain(folder) as part:
            assert seen(part.list(**filters)) == kinds(*lifted), filters
