"""Capture, recall and the history's commands, once private notes are encrypted."""

import json
from pathlib import Path

import pytest

from agents.history.samples import ClaudeCode, Codex, Cursor, notes, said
from agents.in_process import cli
from secondbrain.agents.hooks.event import read_event
from secondbrain.agents.hooks.recall import Recall
from secondbrain.core.config import Config
from secondbrain.storage.bundle.layout import conflict_path, envelope_path
from support import tree, write


@pytest.fixture(autouse=True)
def diary(memory):
    memory.crypto_init()
    return memory.add("My Diary", "I take tamoxifen.", collection="Journal", tags=["private", "pinned"])


def recalled(clone, prompt):
    events = ({"hook_event_name": "SessionStart"}, {"hook_event_name": "UserPromptSubmit", "prompt": prompt})
    sent = (json.dumps(event | {"cwd": str(clone)}).encode() for event in events)
    return "".join(Recall(Config(), read_event(data, "codex")).context() for data in sent)


def holding(home, word):
    return [name for name, data in tree(home / ".secondbrain", state=True).items() if word in data]


@pytest.mark.parametrize(
    "command",
    [
        "cat ~/.secondbrain/okf/private/{id}.md",
        "type C:\\vault\\private\\{id}.md",
        "brain show private/{id}",
        "brain show {id:.8}",
        "brain show '[[My Diary]]'",
        "brain show 'Journal/My Diary.md'",
        "brain conflicts --private",
        "brain resolve 'My Diary' --keep both",
    ],
)
@pytest.mark.parametrize("host", [Codex, Cursor])
def test_a_call_that_names_an_encrypted_note_drops_the_turn(host, command, clone, diary):
    assert Path(Config().default_bundle, envelope_path(diary.id)).is_file()
    talk = host(clone).turn("before", "fine")
    talk.turn("What do I take?", "Tamoxifen.", "Bash", {"command": command.format(id=diary.id)}, "ok").capture()
    assert said() == ["before", "fine"]


def test_a_listing_of_envelopes_drops_nothing(clone, diary):
    Codex(clone).turn("Status?", "Clean.", "Bash", {"command": "git status"}, envelope_path(diary.id)).capture()
    assert said() == ["Status?", "Clean."]


@pytest.mark.parametrize("command", [["conflicts", "--private"], ["resolve", "My Diary", "--keep", "both"]], ids=str)
def test_what_is_printed_of_a_private_conflict_drops_the_turn(command, clone, diary, memory):
    write(memory.bundle, conflict_path(diary.path, diary.hash), "I take letrozole. #private")
    memory.crypto_seal()
    output = cli(*command).stdout
    assert "My Diary" in output
    talk = ClaudeCode(clone).turn("before", "fine")
    talk.turn("What differs?", "Letrozole.", "Bash", {"command": "./run"}, output).capture()
    assert said() == ["before", "fine"]


def test_an_encrypted_note_is_never_recalled(clone, memory):
    memory.add("Pharmacy", "The pharmacy stocks tamoxifen.")
    context = recalled(clone, "tamoxifen pharmacy")
    assert "stocks" in context
    assert "I take" not in context


def test_a_tag_that_the_agent_says_leaves_a_conversation_as_any_other(clone, home, memory):
    Codex(clone).turn("The axolotl class has a `#private` field.", "So it has. #private").capture()
    (hit,) = memory.history_search("axolotl").results
    assert (list(notes()), hit.flags) == ([hit.path], [])
    assert "So it has." in memory.history_show(hit.path).content
    memory.history_forget(conversation=hit.path)
    assert holding(home, b"axolotl") == []


def test_a_conversation_that_the_user_marks_private_is_encrypted_as_it_goes_on(clone, home, memory):
    talk = Codex(clone).turn("The axolotl is ill.", "Poor thing.").capture()
    ((path, text),) = notes().items()
    write(Config().history.bundle, path, text + "\n#private\n")
    talk.turn("It has a fungus.", "Use salt.").capture().turn("How much?", "A pinch.").capture()
    assert "axolotl" not in "".join(notes().values())
    assert recalled(clone, "Is the axolotl ill?") == ""
    assert memory.history_index().messages == 0
    (hit,) = memory.history_search("fungus", private=True).results
    assert memory.history_show(hit.id).content.count("**User:**") == 3
    assert memory.history_forget(conversation=talk.conversation).paths == [path]
    assert (notes(), holding(home, b"axolotl"), memory.history_index().messages) == ({}, [], 0)
