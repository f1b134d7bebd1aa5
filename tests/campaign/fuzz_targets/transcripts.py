"""An input's first line says what the rest is: a message, or a transcript in one of the hosts' three containers.

With a `+` there, it is also indexed into a real history, which takes far longer.
"""

import json
import shutil
import sqlite3
from contextlib import closing

from campaign.fuzz_targets.mutation import json_lines
from history import samples
from secondbrain import Brain, clock
from secondbrain.history import places
from secondbrain.history.formats import object_at, objects_in
from secondbrain.history.transcripts import NotAConversationError, parsed
from secondbrain.history.turns import turns_in
from secondbrain.history.words import kept_words
from secondbrain.okf.document import Document
from support import tree, write

PARSER = [f"history/{name}.py" for name in ("formats", "transcripts", "opencode", "turns", "words", "secrets", "parts")]
_TOKEN = "ghp_" + "Zq7" * 12
WORDS = [
    *("user", "assistant", "gemini", "attachment", "file", "tool", "tool_use", "tool_result", "turn_ended", "text"),
    *("task_complete", "McpToolCall", "commentary", "subagent", "attempt_completion", "[Request interrupted by user"),
    *("<private>", "</private>", "<system-reminder>", "</system-reminder>", "<user_query>", "<user_input ", "[SYSTEM]"),
    *("--- Content from referenced files ---", "\x1b[0m", "\n", "\r", "\u2028", "```", "[[", " #a", "](", "é", " "),
    *("password", "token", "api_key", " is ", ": ", "=", '"', "'", "`", "://", "@", "Bearer ", "curl ", " -u ", " -p"),
    *("-----BEGIN PRIVATE KEY-----", "-----END", "eyJ", "sk-", "a1B2c3D4", "Diary.md", "brain", "--private", "tags: "),
    *("0001-01-01", "2998-12-31T23:59:59-99:99", "1971-01-01T00:00:00"),
]
_MESSAGES = [
    f"The password is hunter2. export API_KEY='a1B2c3D4e5' --token {_TOKEN} https://ada:pw12@host.test/?sig=1",
    "-----BEGIN PRIVATE KEY-----\nAAAAAAAAAAAAAAAAAAAA\n-----END PRIVATE KEY-----\n<private>a</private> secret: b\n",
]
_RARER = [
    {"type": "attachment", "attachment": {"type": "file", "content": "brain show Diary.md"}},
    {"type": "event_msg", "payload": {"type": "agent_message", "message": "Hm", "phase": "commentary"}},
    {"type": "assistant", "message": {"content": "Hm", "stop_reason": "tool_use"}, "toolUseResult": {"agentId": "a"}},
]


def seeds(home):
    found = [b"jsonl\n" + json_lines(*_RARER)]
    for host in samples.HOSTS:
        talk = host(home / "atlas").turn("Why?", "Because.", "Read", {"path": "a.md"}, "Text")
        found.append(talk.path.suffix[1:].encode() + b"\n" + _as_lines(talk.path).replace(bytes(home), b"work"))
    return [*found, *(b"+" + seed for seed in found), *(f"message\n{text}".encode() for text in _MESSAGES)]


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
            record = parsed(line) or {}
            info = json.dumps(object_at(record, "info")) if record else line
            db.execute("INSERT INTO message VALUES (?, 'talk', ?)", (f"m{number}", info))
            parts = [(f"m{number}", json.dumps(part)) for part in objects_in(record.get("parts"))]
            db.executemany("INSERT INTO part VALUES (?, ?)", parts)


def checker(home):
    write(home, "vault/Diary.md", "#private\n")

    def check(data):
        form, _, rest = data.partition(b"\n")
        suffix = form.removeprefix(b"+").decode(errors="replace")
        if suffix not in ("jsonl", "json", "db"):
            return _check_words(rest.decode(errors="replace"))
        path = write(home, f"talk.{suffix}", b"" if suffix == "db" else rest)
        if suffix == "db":
            _as_database(path, rest)
        is_read = _check_reading(path)
        if form.startswith(b"+"):
            _check_indexing(home, path)
        return is_read

    return check


def _check_words(text):
    """Whatever comes before them, a key and a private span are not kept."""
    kept = kept_words(f"{text}\n{_TOKEN} <private>{_TOKEN[::-1]}</private>")
    assert kept.count(_TOKEN) <= text.count(_TOKEN[:8])
    assert _TOKEN[::-1] not in kept
    kept.encode()
    return bool(kept)


def _check_reading(path):
    try:
        transcripts = places.transcripts_in(str(path))
    except NotAConversationError:
        return False
    entries = [entry for transcript in transcripts for entry in transcript.entries(0)]
    assert all(clock.local(entry.at).tzinfo for entry in entries if entry.at)
    said = [entry for turn, _ in turns_in(entries, 0) for entry in turn.said]
    for entry in said[:3]:
        _check_words(entry.text)
    if path.suffix == ".jsonl" and entries:  # reading on from a bookmark gives the same as reading it all
        start = entries[len(entries) // 2].span[0]
        assert list(transcripts[0].entries(start)) == [entry for entry in entries if entry.span[0] >= start]
    return bool(said)


def _check_indexing(home, path):
    """The notes are sound, nothing that was said acts as a tag, and a second reading adds nothing."""
    shutil.rmtree(history := home / ".secondbrain" / "history", ignore_errors=True)
    with Brain(home / "vault") as brain:
        first = brain.history_index(path)
        assert not any("codec" in warning for warning in first.warnings), first.warnings
        assert brain.history_index(path).messages == 0
    for name, data in tree(history).items():
        note = Document(name, data, 0)
        assert (note.problem, note.tags) == ("", [])
