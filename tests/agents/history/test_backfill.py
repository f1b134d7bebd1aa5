"""Each host's transcripts, through the hook and through `history index`."""

import json
import random
import shutil
from itertools import pairwise

import pytest

from agents.history.samples import (
    ATLAS,
    HOSTS,
    IN_LINES,
    ClaudeCode,
    Cline,
    Codex,
    Cursor,
    OpenCode,
    notes,
    repository,
    said,
)
from agents.in_process import cli, cli_json
from secondbrain import NotFoundError
from secondbrain.agents.history.conversation_key import conversation_key
from secondbrain.agents.history.opencode import OpenCodeSession
from support import tree, write

DIALOGUE = ["Where do we deploy?", "To Zürich and 東京, on Fridays.", "yes", "Done.", "yes", "Done."]


def talked(host, clone, **options):
    talk = host(clone, **options).turn(*DIALOGUE[:2], "Bash", {"command": "ls NOISE"}, "NOISE")
    return talk.turn(*DIALOGUE[2:4]).turn(*DIALOGUE[4:])


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("way", ["hook", "hook that is not told its host", "index"])
def test_only_what_was_said_is_kept_under_its_project_and_host(host, way, clone, memory):
    talk = talked(host, clone)
    if way == "index":
        assert memory.history_index() == (1, 1, 0, 0, 0, 6, [])
    else:
        talk.capture(host=None if way == "hook" else "")
    ((name, text),) = notes().items()
    assert said() == DIALOGUE
    assert conversation_key(talk.conversation) in name
    assert "NOISE" not in text
    assert f"sb_project: {ATLAS}\n" in text
    assert f"generated: {{ by: {host.host}/" in text
    if host is not Cursor:
        (hit,) = memory.history_search("deploy").results
        assert "2026-05-28T20:26:40Z" < hit.created_at < hit.updated_at < "2026-05-28T20:28"


@pytest.mark.parametrize("host", HOSTS)
def test_the_hook_and_the_index_share_a_conversation(host, clone, memory):
    talk = host(clone).turn("one", "two").capture()
    assert memory.history_index().unchanged == 1
    talk.turn("three", "four")
    assert memory.history_index().updated == 1
    talk.turn("one", "two").capture().capture("SessionEnd")
    assert said() == ["one", "two", "three", "four", "one", "two"]


def test_cursor_may_run_the_hooks_of_claude_code(clone):
    talked(Cursor, clone).capture(host="claude-code")
    assert said() == DIALOGUE


def test_cline_may_answer_through_a_tool(clone):
    talk = Cline(clone)
    talk.user("Ship it.")
    talk.tool("submit_and_exit", {"summary": "It is shipped.", "verified": True}, "NOISE")
    talk.capture(turn={"outputText": "It is shipped."})
    assert said() == ["Ship it.", "It is shipped."]


@pytest.mark.parametrize(
    ("host", "variable"), [(ClaudeCode, "CLAUDE_CONFIG_DIR"), (Codex, "CODEX_HOME"), (OpenCode, "XDG_DATA_HOME")]
)
def test_a_host_that_was_moved_is_found(host, variable, clone, memory, monkeypatch, tmp_path):
    monkeypatch.setenv(variable, str(tmp_path / "else [where]"))
    talked(host, clone)
    memory.history_index()
    assert said() == DIALOGUE


@pytest.mark.parametrize("subagent", ["child", "talk-1"])
def test_a_session_of_opencode_is_read_once_however_often_it_is_named(subagent, clone):
    talk = OpenCode(clone)
    OpenCode(clone, "child").tool("read", {}, "found")
    transcript = OpenCodeSession(str(talk.path), talk.conversation)
    counts = []
    for _ in range(4):
        talk.tool("task", {}, "done", metadata={"sessionId": subagent})
        counts.append(len(list(transcript.entries(0))))
    assert [after - before for before, after in pairwise(counts)] == [2, 2, 2]  # the call and its result


def test_the_store_of_opencode_is_left_as_it_was(clone, memory):
    talk = talked(OpenCode, clone)
    before = tree(talk.path.parent)
    talk.capture()
    memory.history_index()
    assert tree(talk.path.parent) == before


def test_an_export_of_opencode_is_read_even_as_powershell_saves_it(clone, memory, tmp_path):
    messages = [
        {"info": {"id": role, "role": role}, "parts": [{"type": "text", "text": f"{role} speaks"}]}
        for role in ("user", "assistant")
    ]
    export = json.dumps({"info": {"id": "ses_1", "directory": str(clone)}, "messages": messages}, indent=1)
    memory.history_index(write(tmp_path, "export.json", export.encode("utf-16")))
    assert said() == ["user speaks", "assistant speaks"]
    assert ATLAS in "".join(notes().values())


def test_a_conversation_in_an_unknown_folder_belongs_to_no_other_project(clone, memory):
    talked(Cursor, clone)
    shutil.rmtree(clone)
    memory.history_index()
    assert memory.history_search("deploy").results
    memory.add("Atlas", project=ATLAS)
    assert not memory.history_search("deploy", project=ATLAS).results


def test_the_index_skips_a_project_whose_capture_is_off(clone, memory, tmp_path):
    talked(Codex, clone)
    Codex(repository(tmp_path / "other", "https://example.com/other"), "talk-2").turn("kept", "too")
    memory.config("capture", "off", project=ATLAS)
    report = memory.history_index()
    assert (report.added, report.skipped, said()) == (1, 1, ["kept", "too"])
    assert ATLAS in report.warnings[0]


def test_every_file_is_counted_and_a_bad_one_is_named(clone, home):
    talked(ClaudeCode, clone)
    write(home, ".claude/projects/x/damaged.jsonl", b"\xff\x00 not JSON\n")
    write(home, ".local/share/opencode/opencode.db", b"no database" * 100)
    report = cli_json("history", "index")
    assert (report["files"], report["added"], report["skipped"], report["messages"]) == (3, 1, 2, 6)
    assert ["damaged.jsonl" in report["warnings"][0], "opencode.db" in report["warnings"][1]] == [True, True]
    assert "0 added, 0 updated, 1 unchanged, 2 skipped" in cli("history", "index").stdout


def test_two_copies_of_a_transcript_are_one_conversation(clone, memory):
    path = talked(Codex, clone).path
    shutil.copy(path, path.with_name("copy.jsonl"))
    memory.history_index(path.parent)
    assert said() == DIALOGUE


def test_a_path_that_is_not_there_is_refused(memory, tmp_path):
    with pytest.raises(NotFoundError, match="nowhere"):
        memory.history_index(tmp_path / "nowhere")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_transcript_that_was_saved_on_windows_reads_the_same(encoding, clone, memory):
    path = talked(Codex, clone).path
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert [memory.history_index().messages for _ in range(2)] == [6, 0]
    assert said() == DIALOGUE


def test_a_wide_transcript_with_no_mark_is_skipped_with_the_cause(clone, memory):
    path = talked(Codex, clone).path
    path.write_bytes(path.read_text(encoding="utf-8").encode("utf-16-le"))
    assert "UTF-16 with no byte-order mark" in memory.history_index().warnings[0]
    assert said() == []


def garbled(value, chance):
    if chance.random() < 0.08:
        junk = [None, True, -1, 10**30, 1e308, float("nan"), "", "\0\ud800", "9999-99-99", [], [[]], [1, "a"], {}]
        return chance.choice([*junk, "0001-01-01T00:00:00+14:00", {"type": ["text"], "text": {}}, "x" * 5000])
    if isinstance(value, dict):
        return {key: garbled(item, chance) for key, item in value.items()}
    return [garbled(item, chance) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
def test_garbage_costs_only_itself_and_reads_the_same_twice(seed, clone, memory):
    chance = random.Random(seed)
    for number in range(40):
        path = talked(chance.choice(IN_LINES), clone, conversation=f"junk-{number}").path
        lines = [json.dumps(garbled(json.loads(line), chance)).encode() for line in path.read_bytes().splitlines()]
        lines.insert(chance.randrange(len(lines)), chance.choice([chance.randbytes(200), b"[" * 5000, b"7"]))
        path.write_bytes(b"\n".join(lines)[: chance.choice([None, None, chance.randrange(3000)])])
        if number < 5:
            talk = talked(Cline, clone, conversation=f"whole-{number}")
            talk.path.write_text(json.dumps(garbled(json.loads(talk.path.read_text()), chance)))
            talk = OpenCode(clone, f"row-{number}")
            talk.record("user", *(garbled({"type": "text", "text": "hello"}, chance) for _ in range(9)))
    Codex(clone, "sound").turn("A needle.", "Found.")
    memory.history_index()
    assert memory.history_index().messages == 0
    page = memory.history_search("needle")
    assert (len(page.results), page.warnings) == (1, [])


def test_a_damaged_line_is_reported_and_the_rest_is_read(clone, memory):
    talk = Codex(clone).turn("before", "fine")
    talk.path.write_bytes(talk.path.read_bytes() + b'\n{"type": "event_msg",}\n')
    talk.turn("after", "good")
    (warning,) = memory.history_index().warnings
    assert warning == f"{talk.path} is damaged: what is not JSON was left out (1 of its lines)."
    assert said() == ["before", "fine", "after", "good"]


def test_a_document_that_is_cut_short_is_said_to_be(clone, memory):
    talk = Cline(clone).turn("before", "fine")
    talk.path.write_bytes(talk.path.read_bytes()[:-9])
    assert "damaged or cut short" in memory.history_index(talk.path).warnings[0]
