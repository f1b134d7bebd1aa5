"""Rewinds and forks: only the branch that was kept, and each message once."""

import json
import random
import shutil

import pytest

from agents.history.samples import ClaudeCode, Cline, Codex, Gemini, OpenCode, said
from support import write

DIARY = {"path": "Journal/Diary.md"}


def start_of_next_turn(talk):
    """Return a function that rewinds the conversation to where it is now."""
    leaf, following = getattr(talk, "leaf", None), talk.seconds + 1
    prompts = talk.path.read_bytes().count(b'"UserMessage"')

    def rewind():
        if isinstance(talk, ClaudeCode):
            talk.leaf = leaf
        elif isinstance(talk, Gemini):
            talk.put({"$rewindTo": f"m{following}"})
        elif isinstance(talk, OpenCode):
            talk.sql("DELETE FROM message WHERE id >= ?", f"{talk.conversation}m{following}")
        else:
            turns = talk.path.read_bytes().count(b'"UserMessage"') - prompts
            talk.record("event_msg", type="thread_rolled_back", num_turns=turns)

    return rewind


@pytest.mark.parametrize("host", [ClaudeCode, Codex, Gemini, OpenCode])
@pytest.mark.parametrize("was_captured", [False, True])
@pytest.mark.parametrize("before", [[], ["one", "two"]], ids=["to the start", "to the middle"])
def test_only_the_branch_that_was_kept_remains(host, was_captured, before, clone, memory):
    talk = host(clone)
    if before:
        talk.turn(*before)
    rewind = start_of_next_turn(talk)
    talk.turn("Use Redis.", "Redis it is.", "Bash", {}, "ok").turn("And?", "More Redis.")
    if was_captured:
        talk.capture()
    rewind()
    talk.turn("Use SQLite.", "SQLite it is.").capture()
    assert said() == [*before, "Use SQLite.", "SQLite it is."]
    assert memory.history_index().messages == 0
    assert memory.history_search("Redis").results == []


@pytest.mark.parametrize("host", [ClaudeCode, Gemini])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
def test_any_order_of_turns_rewinds_and_captures_ends_in_the_last_branch(host, seed, clone):
    chance, talk, kept = random.Random(seed), host(clone), []
    for number in range(14):
        if kept and chance.random() < 0.3:
            depth = chance.randrange(len(kept))
            kept[depth][0]()
            del kept[depth:]
        kept.append((start_of_next_turn(talk), "again", f"answer {number}"))
        talk.turn(*kept[-1][1:])
        if chance.random() < 0.5:
            talk.capture()
    talk.capture()
    assert said() == [text for _, *turn in kept for text in turn]


def test_a_prompt_that_was_cancelled_and_sent_again_is_kept_once(clone):
    talk = ClaudeCode(clone)
    rewind = start_of_next_turn(talk)
    talk.user("Go.")
    rewind()
    talk.turn("Go.", "Gone.").capture()
    assert said() == ["Go.", "Gone."]


def test_tools_that_ran_at_once_and_a_broken_chain_abandon_nothing(clone):
    talk = ClaudeCode(clone)
    talk.user("one")
    fork = talk.leaf
    talk.record("assistant", "Looking.")
    talk.leaf = fork
    talk.tool("Read", {}, "ok")
    talk.agent("two")
    talk.capture()
    talk.leaf = "a record that was never written"
    talk.turn("three", "four").capture()
    assert said() == ["one", "Looking.", "two", "three", "four"]


def test_two_windows_on_one_conversation_are_both_kept(clone):
    talk = ClaudeCode(clone).turn("one", "two")
    leaves = dict.fromkeys("ab", talk.leaf)
    for number, window in enumerate("abab"):
        talk.leaf = leaves[window]
        leaves[window] = talk.turn(f"{window}{number}", "yes").capture().leaf
    assert {"a0", "b1", "a2", "b3"} < set(said())


class MarkingClaudeCode(ClaudeCode):
    """Claude Code as it writes today: a prompt that follows a rewind has a record after it that says so."""

    def link(self, uuid, fields):
        return super().link(uuid, fields) | {"version": "2.1.358"}

    def go_on_from(self, leaf, prompt, *, is_rewind=False):
        self.leaf = leaf
        self.user(prompt)
        if is_rewind:
            self.put({"type": "last-prompt", "leafUuid": "00000000-0000-0000-0000-000000000000", "explicit": True})
        self.agent("yes")
        return self.leaf


@pytest.mark.parametrize("has_hooks", [False, True])
@pytest.mark.parametrize(
    ("steps", "kept"),
    [
        ("one>a one>b", "a b"),
        ("one>a one!b", "b"),
        ("one>a one>b b>c b!d", "a b d"),
        ("one>a a>c one>b a!d", "a b d"),
        ("one>a one>b one!c", "a b c"),
        ("one>a a>b a>c one!d", "a b c d"),
    ],
)
def test_a_branch_goes_only_if_claude_code_says_that_it_was_rewound(steps, kept, has_hooks, clone, memory):
    talk = MarkingClaudeCode(clone).turn("one", "yes")
    leaves = {"one": talk.leaf}
    for step in steps.split():
        leaves[step[-1]] = talk.go_on_from(leaves[step[:-2]], step[-1], is_rewind="!" in step)
        if has_hooks:
            talk.capture()
    memory.history_index()
    assert said()[2::2] == kept.split()


def test_a_rewind_to_the_start_is_known_by_the_prompt_s_position(clone):
    talk = MarkingClaudeCode(clone).turn("one", "yes").turn("two", "yes").capture()
    talk.record("user", "again", turnPosition={"promptIndex": 1})
    talk.put({"type": "last-prompt", "explicit": True})
    talk.agent("yes")
    talk.capture()
    assert said() == ["again", "yes"]


def test_what_is_undone_in_opencode_goes_and_comes_back_when_redone(clone, memory):
    talk = OpenCode(clone).turn("one", "two")
    undone = json.dumps({"messageID": f"talk-1m{talk.seconds + 1}"})
    talk.turn("three", "four").capture()
    for revert, kept in ((undone, 2), (None, 4)):
        talk.sql("UPDATE session SET revert = ?", revert)
        memory.history_index()
        assert said() == ["one", "two", "three", "four"][:kept]


def test_an_old_copy_of_opencode_s_store_takes_nothing_back(clone, memory, tmp_path):
    talk = OpenCode(clone).turn("one", "two")
    backup = shutil.copy(talk.path, tmp_path)
    talk.turn("three", "four").capture()
    memory.history_index(backup)
    assert said() == ["one", "two", "three", "four"]


class NumberedCodex(Codex):
    ordinal = 0

    def put(self, *records):
        for record in records:
            super().put(record | {"ordinal": self.ordinal})
            self.ordinal += 1


@pytest.mark.parametrize("was_captured", [False, True])
def test_a_revert_in_codex_replaces_the_end_of_the_earlier_file(was_captured, clone, memory):
    talk = NumberedCodex(clone).turn("one", "two")
    kept = talk.ordinal
    talk.turn("Use Redis.", "Redis it is.")
    if was_captured:
        talk.capture()
    talk.path, talk.ordinal = talk.path.with_name(f"{talk.path.stem}_2.jsonl"), kept
    talk.record("session_meta", id="talk-1", cwd=str(clone), history_base={"end_ordinal_exclusive": kept})
    talk.turn("three", "four")
    for _ in range(2):
        memory.history_index()
        assert said() == ["one", "two", "three", "four"]


def forked(talk):
    """Copy a conversation as its host does."""
    fork = type(talk)(talk.folder, "fork", talk.seconds + 100)
    if isinstance(talk, ClaudeCode):
        fork.path.write_text(talk.path.read_text().replace("talk-1", "fork"))
        fork.leaf = talk.leaf
    elif isinstance(talk, Cline):
        fork.messages = list(talk.messages)
    elif isinstance(talk, OpenCode):
        fork.sql("INSERT INTO message SELECT 'copy' || id, 'fork', data FROM message")
        fork.sql("INSERT INTO part SELECT 'copy' || message_id, 'fork', data FROM part")
    else:
        fork.path.unlink()
        fork.record("session_meta", id="fork", cwd=str(talk.folder), forked_from_id="talk-1")
        for record in map(json.loads, talk.path.read_text().splitlines()):
            fork.record(record["type"], **record["payload"])
    return fork


@pytest.mark.parametrize("host", [ClaudeCode, Codex, OpenCode, Cline])
@pytest.mark.parametrize("first", ["parent", "fork", "neither"])
def test_what_a_fork_copied_is_kept_once(host, first, clone, memory):
    talk = host(clone).turn("one", "two")
    fork = forked(talk).turn("one", "again")
    if first != "neither":
        (talk if first == "parent" else fork).capture()
    memory.history_index()
    assert sorted(said()) == ["again", "one", "one", "two"]


def test_a_fork_does_not_bring_back_what_was_forgotten(clone, memory):
    talk = ClaudeCode(clone).turn("one", "two").capture()
    memory.history_forget(conversation="talk-1")
    forked(talk).turn("three", "four").capture()
    assert said() == ["three", "four"]


def test_a_fork_knows_what_was_saved_before_there_was_a_ledger(clone, home):
    talk = ClaudeCode(clone).turn("one #1 [[a]]", "two").capture()
    shutil.rmtree(home / ".secondbrain/ledger")
    forked(talk).turn("three", "four").capture()
    assert len(said()) == 4


@pytest.mark.parametrize("host", [ClaudeCode, Codex, OpenCode, Cline])
def test_a_fork_of_a_private_conversation_is_private_though_the_note_is_gone(host, clone, memory):
    memory.add("Diary", "I take tamoxifen.", collection="Journal", tags="private")
    talk = host(clone).turn("Read it.", "Done.", "Read", DIARY, "ok").capture()
    memory.delete("Diary", hard=True)
    forked(talk).turn("Sum it up.", "Hormones.").capture()
    assert said() == []


@pytest.mark.parametrize("way", ["compaction", "plan", "codex"])
@pytest.mark.parametrize("is_private", [False, True])
def test_a_conversation_that_holds_only_a_trace_of_its_parent_takes_its_privacy(way, is_private, clone, memory):
    memory.add("Diary", "I take tamoxifen.", collection="Journal", tags="private" if is_private else None)
    host = Codex if way == "codex" else ClaudeCode
    talk = host(clone).turn("Read it.", "Done.", "Read", DIARY, "ok")
    fork = host(clone, "fork", talk.seconds)
    write(fork.path.parent, fork.path.name, "")
    if way == "codex":
        fork.record("session_meta", id="fork", cwd=str(clone), forked_from_id="talk-1")
    elif way == "plan":
        fork.user(f"Implement the following plan:\n\nA plan.\n\nread the full transcript at: {talk.path}")
    else:
        for each in (talk, fork):
            each.put({"type": "system", "subtype": "compact_boundary", "parentUuid": None, "uuid": "boundary"})
    fork.turn("Sum it up.", "Hormones.").capture()
    assert said() == ([] if is_private else ["Sum it up.", "Hormones."])
