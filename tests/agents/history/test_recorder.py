"""Whatever befalls a transcript or a capture, each message is saved once."""

import builtins
import io
import json
import shutil
import sqlite3
import time

import pytest

from agents.history.samples import HOSTS, IN_LINES, ClaudeCode, Codex, Cursor, OpenCode, notes, said
from secondbrain.agents.history.conversation_key import conversation_key
from secondbrain.agents.history.parts import PART_BYTES, read_marks
from secondbrain.storage.okf.document import Document
from support import write
from system.faults.saboteur import UNTOUCHED, Saboteur


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("loss", ["bookmarks", "damaged bookmarks", "index"])
def test_losing_our_own_state_repeats_nothing(host, loss, clone, home):
    talk = host(clone).turn("yes", "Done.").capture()
    if loss == "index":
        (home / ".secondbrain/history.db").unlink()
    else:
        (bookmark,) = (home / ".secondbrain/bookmarks").iterdir()
        if loss == "bookmarks":
            bookmark.unlink()
        else:
            bookmark.write_text('{"offset": "9"}')
    talk.turn("yes", "Done.").capture()
    assert said() == ["yes", "Done."] * 2


@pytest.mark.parametrize("host", IN_LINES)
@pytest.mark.parametrize("change", ["head cut", "tail cut", "respaced"])
def test_a_rewritten_transcript_gives_only_what_is_new(host, change, clone):
    talk = host(clone).turn("one", "two")
    first = talk.path.read_bytes()
    both = talk.turn("three", "four").capture().path.read_bytes()
    rewritten = {"head cut": both[len(first) :], "tail cut": first, "respaced": both.replace(b'": ', b'":')}
    talk.path.write_bytes(rewritten[change])
    talk.turn("five " * 900 + "long", "six").capture()
    assert said() == ["one", "two", "three", "four", "five " * 900 + "long", "six"]


@pytest.mark.parametrize("host", IN_LINES)
def test_a_transcript_may_be_read_at_any_byte_as_it_grows(host, clone, memory):
    talk = host(clone).turn("één", "two", "Bash", {}, "NOISE").turn("three", "four")
    whole = talk.path.read_bytes()
    for size in range(0, len(whole), 97):
        talk.path.write_bytes(whole[:size])
        talk.capture("PreCompact")
    talk.path.write_bytes(whole.rstrip())
    talk.capture()
    assert said() == ["één", "two", "three", "four"]


def test_a_turn_waits_while_the_transcript_lags_behind_the_answer(clone):
    talk = ClaudeCode(clone).turn("one", "two").turn("three", "Let me look.")
    talk.capture(last_assistant_message="four")
    assert said() == ["one", "two"]
    talk.agent("four")
    talk.capture("SessionEnd")
    assert said() == ["one", "two", "three", "Let me look.", "four"]


def test_a_compaction_that_the_user_asks_for_saves_the_last_turn(clone):
    ClaudeCode(clone).turn("one", "two").capture("PreCompact", trigger="manual")
    assert said() == ["one", "two"]


def test_records_that_a_host_appends_again_are_not_saved_again(clone):
    talk = ClaudeCode(clone).turn("one", "two")
    first = talk.path.read_bytes()
    talk.turn("word " * 3200, "word " * 3200).capture()
    with talk.path.open("ab") as file:
        file.write(first)
    talk.capture()
    assert said().count("one") == 1


@pytest.mark.slow
def test_a_kill_at_any_step_loses_and_repeats_nothing(clone, memory):
    talk, saboteur = ClaudeCode(clone), Saboteur()
    step = 0
    outcome = None
    expected = []
    try:
        while outcome != UNTOUCHED:
            step += 1
            expected += [f"question {step}", f"answer {step}"]
            talk.turn(*expected[-2:])
            outcome = saboteur.run("crash", step, None, "history_index")
            talk.capture()
            assert said() == expected
    finally:
        saboteur.close()
    assert step > 8


def test_deleting_the_history_starts_it_again(clone, home, memory):
    Codex(clone).turn("one", "two").capture()
    shutil.rmtree(home / ".secondbrain/history")
    memory.history_index()
    assert said() == ["one", "two"]


def test_a_long_conversation_is_cut_into_small_parts_and_a_new_day_starts_one(clone):
    talk = Codex(clone).turn("é" * 30_000, "\n".join(f"line {number}" for number in range(5000))).capture()
    assert max(len(text.encode()) for text in notes().values()) < PART_BYTES * 1.4
    assert "".join(said()).count("é") == 30_000
    assert "\n".join(said()).count("line ") == 5000
    talk.seconds += 2 * 86_400
    before = notes()
    talk.turn("later", "on").capture()
    assert len(notes()) == len(before) + 1
    assert notes().items() > before.items()


def test_a_capture_reads_the_new_text_and_not_the_transcript(clone, monkeypatch):
    talk = ClaudeCode(clone)
    for number in range(60):
        talk.turn(f"question {number} " * 200, "answer " * 500, "Read", {}, "output " * 7000)
    talk.capture().turn("One more.", "Done.")
    before, read = notes(), []

    class Counted(io.FileIO):
        def readinto(self, buffer):
            read.append(size := super().readinto(buffer))
            return size

    def counting(path, *arguments, real=open, **options):
        return io.BufferedReader(Counted(path)) if path == str(talk.path) else real(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(builtins, "open", counting)
        talk.capture()
    assert said()[-2:] == ["One more.", "Done."]
    assert 0 < sum(read) < talk.path.stat().st_size / 50
    assert len(notes().items() - before.items()) == 1


def test_an_open_turn_is_not_passed_over_where_opencode_s_rows_are_out_of_order(clone, brain):
    talk = OpenCode(clone, start=int(time.time()))  # too recent to count as abandoned
    talk.user("Second?")
    talk.seconds -= 100
    talk.turn("First?", "One.")
    brain.history_index()
    talk.seconds += 100
    talk.agent("Two.")
    brain.history_index()
    assert said() == ["First?", "One.", "Second?", "Two."]


def test_a_second_reading_adds_nothing_where_opencode_s_prompt_was_sent_twice_and_out_of_order(clone, brain):
    talk = OpenCode(clone)
    talk.user("Why?")
    talk.seconds += 100
    talk.record("assistant")
    talk.seconds -= 100
    talk.user("Why?")
    brain.history_index()
    assert brain.history_index().messages == 0
    assert said() == ["Why?", "Why?"]


def test_indexing_again_opens_no_transcript_and_lists_the_parts_once(clone, memory, monkeypatch):
    talks = [host(clone, f"talk-{number}").turn(f"ask {number}", "yes") for number, host in enumerate(HOSTS * 3)]
    memory.history_index()
    opened, statements = [], []

    def opening(path, *arguments, real=open, **options):
        opened.append(str(path))
        return real(path, *arguments, **options)

    def connecting(path, *arguments, real=sqlite3.connect, **options):
        opened.append(str(path))
        db = real(path, *arguments, **options)
        db.set_trace_callback(statements.append)
        return db

    monkeypatch.setattr(builtins, "open", opening)
    monkeypatch.setattr(sqlite3, "connect", connecting)
    assert memory.history_index().unchanged == len(talks)
    assert not any(talk.path.name in path for talk in talks for path in opened)
    assert len([sql for sql in statements if "instr(path" in sql]) == 2
    talks[0].turn("more", "yes")
    assert memory.history_index().updated == 1


def test_what_version_0_1_0_forgot_or_withheld_stays_out(clone, home, memory):
    talk = Codex(clone).turn("one", "two").capture()
    marks = " ".join(read_marks(Document("a.md", "".join(notes().values()).encode(), 0)))
    shutil.rmtree(home / ".secondbrain")
    forgotten = home / ".secondbrain/history/.secondbrain/forgotten"
    write(forgotten, conversation_key("talk-1"), json.dumps({"1": marks}))
    write(forgotten, conversation_key("private"), json.dumps({"0": "0" * 12}))
    talk.turn("three", "four")
    Codex(clone, "private").turn("Sum it up.", "Hormones.")
    memory.history_index()
    assert said() == ["three", "four"]


def test_a_bookmark_of_version_0_1_0_does_not_hide_an_earlier_private_span(clone, home):
    talk = Codex(clone).turn("I am in <private>Oslo</private>", "Fine.").turn("one", "two").capture()
    shutil.rmtree(home / ".secondbrain/ledger")
    (bookmark,) = (home / ".secondbrain/bookmarks").iterdir()
    saved = json.loads(bookmark.read_text())
    del saved["leaf"]
    bookmark.write_text(json.dumps(saved | {"private": False}))
    talk.turn("Where am I?", "Oslo.").capture()
    assert said() == ["I am in"]


def test_a_message_with_no_key_is_known_again_though_more_of_it_is_redacted_now(clone, home, memory, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("secondbrain.agents.history.kept_text.redact_text", str)
        Cursor(clone).turn("See #ops: password=swordfish", "Thanks.").capture()
    shutil.rmtree(home / ".secondbrain/bookmarks")
    assert memory.history_index().messages == 0
