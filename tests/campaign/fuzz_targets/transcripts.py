"""An input's first line says what the rest is: a message, or a transcript in one of the hosts' three containers.

With a `+` there and a length that eight divides, it is also indexed into a real history, which takes far longer.
"""

import json
import shutil
import sqlite3
from contextlib import closing

from agents.history import samples
from campaign.fuzz_targets.mutation import json_lines
from secondbrain import Brain
from secondbrain.agents.history import parts, transcript_locations
from secondbrain.agents.history.branches import find_abandoned
from secondbrain.agents.history.fact_matching import Facts, extract_statements
from secondbrain.agents.history.formats import USER, get_object_at, list_json_objects, parse_json_object
from secondbrain.agents.history.kept_text import clean_message
from secondbrain.agents.history.prompts import extract_typed_text
from secondbrain.agents.history.transcripts import NotAConversationError
from secondbrain.agents.history.turns import split_turns
from secondbrain.core import clock
from secondbrain.storage.okf.document import Document
from support import tree, write

_MODULES = "formats readers answers prompts branches screening relatives transcripts opencode turns parts kept_text"
PARSER = [f"agents/history/{name}.py" for name in (*_MODULES.split(), "fact_matching")]
_TOKEN = "ghp_" + "Zq7" * 12
_FACT = "The locker code is 4417."
_FACTS = Facts(extract_statements("Locker", _FACT))
WORDS = [
    *("user", "assistant", "gemini", "attachment", "file", "tool", "tool_use", "tool_result", "turn_ended", "text"),
    *("task_complete", "McpToolCall", "commentary", "subagent", "attempt_completion", "[Request interrupted by user"),
    *("<private>", "</private>", "<system-reminder>", "</system-reminder>", "<user_query>", "<user_input ", "[SYSTEM]"),
    *("--- Content from referenced files ---", "\x1b[0m", "\n", "\r", "\u2028", "```", "[[", " #a", "](", "é", " "),
    *("password", "token", "api_key", " is ", ": ", "=", '"', "'", "`", "://", "@", "Bearer ", "curl ", " -u ", " -p"),
    *("-----BEGIN PRIVATE KEY-----", "-----END", "eyJ", "sk-", "a1B2c3D4", "Diary.md", "brain", "--private", "tags: "),
    *("parentUuid", "logicalParentUuid", "queued_command", "$rewindTo", "$patch", "thread_rolled_back", "#private"),
    *("Implement the following plan:", "read the full transcript at: ", "parent.jsonl", "<command-args>", ". ", "?"),
    *('<user_command slash="', "## My request for Codex:", "tags:: ", "**User:**", "locker", "4417", "\\", "> "),
    *("0001-01-01", "2998-12-31T23:59:59-99:99", "1971-01-01T00:00:00"),
]
_MESSAGES = [
    f"The password is hunter2. export API_KEY='a1B2c3D4e5' --token {_TOKEN} https://ada:pw12@host.test/?sig=1",
    "-----BEGIN PRIVATE KEY-----\nAAAAAAAAAAAAAAAAAAAA\n-----END PRIVATE KEY-----\n<private>a</private> secret: b\n",
]
_QUESTIONS = {"questions": [{"id": "a", "question": "Which?"}]}
_REFUSAL = "The user doesn't want to proceed with this tool use. To proceed, the user said:\nNo"


def _claude(uuid, parent, content, kind="user", **more):
    return {"type": kind, "uuid": uuid, "parentUuid": parent, "message": {"content": content}} | more


def _codex(kind, second, **payload):
    return {"type": kind, "timestamp": f"2026-01-01T00:00:0{second}Z", "ordinal": second, "payload": payload}


def _gemini_call(name, output):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": name, "type": "gemini", "toolCalls": [{"name": name, "args": _QUESTIONS, "result": result}]}


# What the samples of each host lack.
_CLAUDE = [
    {"type": "system", "subtype": "compact_boundary", "uuid": "c", "parentUuid": None},
    _claude("s", "c", "So far", isCompactSummary=True, forkedFrom={"sessionId": "parent"}),
    _claude("1", "s", "One"),
    _claude("2", "1", "Hm", "assistant", toolUseResult={"agentId": "a"}),
    _claude("3", "s", "<command-name>/a</command-name><command-args>b</command-args>"),
    _claude("4", "3", [{"type": "tool_result", "content": _REFUSAL}], toolUseResult={"answers": {"Which?": "This"}}),
    _claude("5", "2", "<task-notification><task-id>a</task-id></task-notification>"),
    {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "More"}},
    {"type": "attachment", "attachment": {"type": "file", "content": "brain show Diary.md"}},
]
_CODEX = [
    _codex("session_meta", 0, id="talk", forked_from_id="parent", history_base={"end_ordinal_exclusive": 1}),
    _codex("event_msg", 1, type="user_message", message="<send_user_message_question_reply>[{}]"),
    _codex("response_item", 2, type="function_call", name="request_user_input", arguments=json.dumps(_QUESTIONS)),
    _codex(
        "response_item", 3, type="function_call_output", output='{"answers":{"a":{"answers":["A"]}},"agent_id":"a"}'
    ),
    _codex("event_msg", 4, type="agent_message", message="Hm", phase="commentary"),
    _codex("event_msg", 5, type="thread_rolled_back", num_turns=1),
    _codex("compacted", 6, message="So far"),
]
_GEMINI = [
    {"id": "1", "type": "user", "content": "Long", "displayContent": "/short"},
    _gemini_call("ask_user", '{"answers": {"0": "A"}}'),
    _gemini_call("exit_plan_mode", "Plan rejected. User feedback: No"),
    {"id": "2", "type": "user", "content": "<state_snapshot></state_snapshot>"},
    {"$patch": {}},
    {"$rewindTo": "ask_user"},
]
_CLINE = [
    {"id": "1", "role": "user", "content": "So far", "metadata": {"kind": "compaction_summary"}},
    {"id": "2", "role": "assistant", "content": [{"type": "tool_use", "name": "ask_question", "input": _QUESTIONS}]},
    {"id": "3", "role": "user", "content": [{"type": "tool_result", "content": "A"}]},
]
_OPENCODE_STATE = {"input": _QUESTIONS, "metadata": {"answers": [["A"]], "sessionId": "talk"}}
_OPENCODE = [{"info": {"role": "assistant"}, "parts": [{"type": "tool", "tool": "question", "state": _OPENCODE_STATE}]}]


def seeds(home):
    found = [b"jsonl\n" + json_lines(*records) for records in (_CLAUDE, _CODEX, _GEMINI)]
    found += [b"json\n" + json_lines({"messages": _CLINE}), b"db\n" + json_lines(*_OPENCODE)]
    for host in samples.HOSTS:
        talk = host(home / "atlas").turn("Why?", "Because.", "Read", {"path": "a.md"}, "Text")
        found.append(talk.path.suffix[1:].encode() + b"\n" + _as_lines(talk.path).replace(bytes(home), b"work"))
    return [*found, *map(_to_be_indexed, found), *(f"message\n{text}".encode() for text in _MESSAGES)]


def _to_be_indexed(seed):
    form, _, rest = seed.partition(b"\n")
    return b"+" + form + b"\n" + b" " * (-len(rest) % 8) + rest


def _as_lines(path):
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as db:
            rows = db.execute("SELECT message.data, part.data FROM message JOIN part ON message_id = id")
            return json_lines(*({"info": json.loads(info), "parts": [json.loads(part)]} for info, part in rows))
    return json_lines(json.loads(path.read_bytes())) if path.suffix == ".json" else path.read_bytes()


def _as_database(path, lines):
    """OpenCode's tables, with a message for each line."""
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE message (id, session_id, data)")
        db.execute("CREATE TABLE part (message_id, data)")
        db.execute("CREATE INDEX parts ON part (message_id)")
        for number, line in enumerate(lines.split(b"\n")):
            record = parse_json_object(line) or {}
            info = json.dumps(get_object_at(record, "info")) if record else line
            db.execute("INSERT INTO message VALUES (?, 'talk', ?)", (f"m{number}", info))
            rows = [(f"m{number}", json.dumps(part)) for part in list_json_objects(record.get("parts"))]
            db.executemany("INSERT INTO part VALUES (?, ?)", rows)


def checker(home):
    write(home, "vault/Diary.md", "#private\n\nThe locker code is 4417.\n")
    for relative in ("parent.jsonl", "talk/subagents/agent-a.jsonl"):
        write(home, relative, json_lines(*_CLAUDE[2:-1]))
    for relative in ("parent", "a", "talk"):
        write(home, f"rollout-2026-01-01T00-00-00-{relative}.jsonl", json_lines(*_CODEX))

    def check(data):
        form, _, rest = data.partition(b"\n")
        suffix = form.removeprefix(b"+").decode(errors="replace")
        if suffix not in ("jsonl", "json", "db"):
            return _check_words(rest.decode(errors="replace"))
        name = "rollout-2026-01-01T00-00-00-talk_2" if b"session_meta" in rest else "talk"
        path = write(home, f"{name}.{suffix}", b"" if suffix == "db" else rest)
        if suffix == "db":
            _as_database(path, rest)
        is_read = _check_reading(path)
        if form.startswith(b"+") and len(rest) % 8 == 0:
            _check_indexing(home, path)
        return is_read

    return check


def _check_words(text):
    """Whatever comes before them, a key and a private span are not kept."""
    kept = clean_message(f"{text}\n{_TOKEN} <private>{_TOKEN[::-1]}</private>")
    assert kept.count(_TOKEN) <= text.count(_TOKEN[:8])
    assert _TOKEN[::-1] not in kept
    kept.encode()
    assert len(extract_typed_text(text)) <= len(text)
    _check_part(kept)
    return bool(kept)


def _check_part(text):
    """A part gives back the messages that it was given, and erasing a fact leaves it sound and without the fact."""
    message = parts.Message(USER, f"{text}\n\n{_FACT}".strip(), "2026-01-01T00:00:00Z", "codex", "0" * 12)
    for note in parts.append_messages([message], "talk", "atlas", None, 0):
        blocks = parts.read_blocks(note)
        assert {block.mark for block in blocks} == {message.mark}
        texts = _FACTS.erase_from([block.text for block in blocks])
        assert not any(_FACT in text for text in texts)
        erased = [block._replace(text=text) for block, text in zip(blocks, texts, strict=True)]
        for change in parts.plan_replace_blocks(note, erased):
            after = Document(change.path, change.new, 0)
            assert (after.problem, after.is_private, len(parts.read_blocks(after))) == ("", False, len(blocks))


def _check_reading(path):
    try:
        transcripts = transcript_locations.open_transcripts(str(path))
    except NotAConversationError:
        return False
    entries = [entry for transcript in transcripts for entry in transcript.entries(0)]
    assert all(clock.local(entry.at).tzinfo for entry in entries if entry.at)
    abandoned = find_abandoned(entries, None)
    assert abandoned <= {entry.key for entry in entries} | {entry.record for entry in entries}
    said = [entry for turn, _ in split_turns(entries, 0) for entry in turn.said]
    for entry in said[:3]:
        _check_words(entry.text)
    if path.suffix == ".jsonl" and entries:  # reading on from a bookmark gives the same as reading it all
        start = entries[len(entries) // 2].span[0]
        rest = [entry for entry in entries if entry.span[0] >= start]
        # But for an answer whose question came before, which no bookmark parts from it.
        is_parted = b"request_user_input" in path.read_bytes() or b"ask_" in path.read_bytes()
        assert is_parted or list(transcripts[0].entries(start)) == rest
    return bool(said)


def _check_indexing(home, path):
    """The notes are sound, nothing that was said acts as a tag, and a second reading adds nothing."""
    history = home / ".secondbrain" / "history"
    for folder in ("history", "ledger", "bookmarks"):
        shutil.rmtree(history.with_name(folder), ignore_errors=True)
    with Brain(home / "vault") as brain:
        first = brain.history_index(path)
        assert not any("codec" in warning for warning in first.warnings), first.warnings
        path.touch()  # or it would not be read again
        assert brain.history_index(path).messages == 0
        shutil.rmtree(history.with_name("bookmarks"), ignore_errors=True)
        path.touch()
        assert brain.history_index(path).messages == 0
    for name, data in tree(history).items():
        note = Document(name, data, 0)
        assert (note.problem, note.tags) == ("", [])
