"""Codex compresses the transcripts that have been idle for days."""

import shutil
import sys

import pytest

from agents.history.samples import Codex, said
from secondbrain.agents.history import compressed

HAS_MODULE = sys.version_info >= (3, 14)
needs_zstd = pytest.mark.skipif(not (HAS_MODULE or shutil.which("zstd")), reason="needs zstd or Python 3.14")


def compress(talk):
    """Replace a transcript with a Zstandard frame of one raw block, as RFC 8878 describes it."""
    data = talk.path.read_bytes()
    header = b"\x28\xb5\x2f\xfd\xa0" + len(data).to_bytes(4, "little") + (len(data) << 3 | 1).to_bytes(3, "little")
    path = talk.path.with_name(f"{talk.path.name}.zst")
    path.write_bytes(header + data)
    talk.path.unlink()
    return path


@needs_zstd
@pytest.mark.parametrize("was_captured", [False, True])
def test_it_is_read_and_each_message_is_saved_once(was_captured, clone, memory):
    talk = Codex(clone).turn("one", "two")
    if was_captured:
        talk.capture()
    path = compress(talk.turn("three", "four"))
    for named in (None, path, path.parent):
        result = memory.history_index(named)
        assert (result.files, result.warnings, said()) == (1, [], ["one", "two", "three", "four"])


def test_the_plain_file_counts_if_both_are_there(clone, memory):
    compress(Codex(clone).turn("old", "copy"))
    Codex(clone).turn("one", "two")
    assert (memory.history_index().warnings, said()) == ([], ["one", "two"])


@needs_zstd
def test_what_was_said_while_capture_was_off_stays_out(clone, memory):
    talk = Codex(clone).turn("before", "fine")
    memory.config("capture", "off")
    talk.turn("secret", "hush")
    memory.config("capture", "on")
    compress(talk.turn("after", "good"))
    memory.history_index()
    assert said() == ["before", "fine", "after", "good"]


@needs_zstd
def test_what_a_compressed_subagent_read_counts(clone, memory):
    memory.add("Diary", "I take tamoxifen.", collection="Journal", tags="private")
    compress(Codex(clone, "child").turn("Look.", "Hormones.", "shell", {"cmd": "cat Journal/Diary.md"}, "ok"))
    Codex(clone).turn("What is it?", "Hormones.", "spawn_agent", {}, '{"agent_id": "child"}').capture()
    assert said() == []


@needs_zstd
def test_one_that_is_cut_short_or_too_large_is_named(clone, memory, monkeypatch):
    path = compress(Codex(clone).turn("one", "two"))
    with monkeypatch.context() as patch:
        patch.setattr(compressed, "_MAX_BYTES", 100)
        assert "unpack it with `zstd -d`" in memory.history_index().warnings[0]
    path.write_bytes(path.read_bytes()[:-9])
    assert memory.history_index().warnings == [f"{path} was skipped: it is damaged, or is not in the Zstandard format."]


@pytest.mark.skipif(HAS_MODULE, reason="this Python reads it")
def test_with_nothing_to_read_it_it_is_named_each_time(clone, memory, monkeypatch):
    path = compress(Codex(clone).turn("one", "two"))
    monkeypatch.setenv("PATH", "")
    for _ in range(2):
        (warning,) = memory.history_index().warnings
        assert warning.startswith(f"{path} was skipped: ")
        assert "needs the program zstd, or Python 3.14" in warning
