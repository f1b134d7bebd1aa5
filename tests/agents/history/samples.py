"""Transcripts as each host writes them, with its noise. All text that must not be kept holds the word NOISE."""

import json
import os
import re
import sqlite3
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

from secondbrain.agents.history.memory_block import CLOSING, OPENING
from secondbrain.agents.hooks.capture import capture
from secondbrain.agents.hooks.event import read_event
from secondbrain.core.config import Config
from support import tree, write

ATLAS = "github.com/acme/atlas"
RECALLED = f"{OPENING}\nNOISE from a note\n{CLOSING}"


def repository(folder, remote="git@github.com:acme/atlas.git"):
    write(folder, ".git/config", f'[remote "origin"]\n\turl = {remote}\n')
    return folder


def notes():
    """The text of each note in the history, in the order of its parts."""
    found = {name: data.decode() for name, data in tree(Config().history.bundle).items() if name != "index.md"}
    return dict(sorted(found.items(), key=lambda item: (item[0].rpartition("-")[0], len(item[0]), item[0])))


def said():
    """Each message in the history."""
    quoted = re.findall(r"(?m)^\*\*(?:User|Agent):\*\*\n((?:>.*\n)+)", "".join(notes().values()))
    return [re.sub(r"(?m)^> ?", "", text).strip() for text in quoted]


class Talk:
    """A conversation that is being written. A subclass knows one host's records."""

    host = ""
    turn_end = "Stop"

    def __init__(self, folder, conversation="talk-1", start=1_780_000_000):
        self.folder, self.conversation, self.seconds = folder, conversation, start
        self.path = Path(self.place())
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.begin()

    def begin(self):
        pass

    def tick(self):
        self.seconds += 1
        return f"m{self.seconds}", datetime.fromtimestamp(self.seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.000Z")

    def put(self, *records):
        with self.path.open("a", encoding="utf-8", newline="\n") as file:
            file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)

    def turn(self, prompt, answer, *tool):
        self.user(prompt)
        if tool:
            self.tool(*tool)
        self.agent(answer)
        return self

    def event(self, name=None, **fields):
        return {
            "hook_event_name": name or self.turn_end,
            "session_id": self.conversation,
            "transcript_path": str(self.path),
            "cwd": str(self.folder),
        } | fields

    def capture(self, name=None, *, host=None, **fields):
        """What the hook does, in this process."""
        data = json.dumps(self.event(name, **fields)).encode()
        capture(Config(), read_event(data, self.host if host is None else host))
        return self


class ClaudeCode(Talk):
    host = "claude-code"
    leaf = None

    def place(self):
        root = os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
        return f"{root}/projects/{re.sub('[^A-Za-z0-9]', '-', str(self.folder))}/{self.conversation}.jsonl"

    def record(self, role, content, **more):
        uuid, timestamp = self.tick()
        where = {"sessionId": self.conversation, "cwd": str(self.folder), "uuid": uuid, "timestamp": timestamp}
        self.put({"type": role, "message": {"role": role, "content": content}} | where | self.link(uuid, more) | more)

    def link(self, uuid, fields):
        """Put a record after `leaf`, which a test sets back to rewind the conversation."""
        parent = self.leaf
        if not fields.get("isSidechain"):
            self.leaf = uuid
        return {"parentUuid": parent}

    def attach(self, **attachment):
        uuid, timestamp = self.tick()
        record = {"type": "attachment", "attachment": attachment, "uuid": uuid, "timestamp": timestamp}
        self.put(record | self.link(uuid, {}))

    def begin(self):
        self.put({"type": "queue-operation", "sessionId": self.conversation, "content": "NOISE"})
        self.record("user", "<command-name>/clear</command-name> NOISE")
        self.record("user", "NOISE of a summary", isCompactSummary=True)

    def user(self, text):
        reminder = {"type": "text", "text": "<system-reminder>NOISE</system-reminder>"}
        self.record("user", [reminder, {"type": "text", "text": text}])
        self.record("user", "NOISE of a skill", isMeta=True)
        self.put({"type": "attachment", "attachment": {"type": "hook_additional_context", "content": [RECALLED]}})
        self.put({"type": "api-request-blob", "message": {"role": "user", "content": "NOISE"}})

    def tool(self, name, arguments, result, **more):
        self.record("assistant", [{"type": "tool_use", "id": "t", "name": name, "input": arguments}])
        self.record("user", [{"type": "tool_result", "tool_use_id": "t", "content": result}], **more)

    def agent(self, text):
        self.record("assistant", "NOISE of a subagent", isSidechain=True)
        self.record("assistant", [{"type": "thinking", "thinking": "NOISE"}, {"type": "text", "text": text}])


class Codex(Talk):
    host = "codex"

    def place(self):
        root = os.environ.get("CODEX_HOME") or Path.home() / ".codex"
        return f"{root}/sessions/2026/05/28/rollout-2026-05-28T20-26-40-{self.conversation}.jsonl"

    def record(self, kind, **payload):
        self.put({"timestamp": self.tick()[1], "type": kind, "payload": payload})

    def begin(self):
        self.record("session_meta", id=self.conversation, cwd=str(self.folder))

    def say(self, role, kind, text):
        self.record("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])
        self.record(
            "event_msg", type="item_completed", item={"type": kind, "content": [{"type": "Text", "text": text}]}
        )

    def user(self, text):
        for role, noise in (("developer", RECALLED), ("user", "<environment_context>NOISE")):
            self.record("response_item", type="message", role=role, content=[{"type": "input_text", "text": noise}])
        self.say("user", "UserMessage", text)

    def tool(self, name, arguments, result):
        self.record("response_item", type="function_call", name=name, arguments=json.dumps(arguments))
        self.record("response_item", type="function_call_output", output=result)

    def agent(self, text):
        self.say("assistant", "AgentMessage", text)


class Gemini(Talk):
    host, turn_end = "gemini-cli", "AfterAgent"

    def place(self):
        return Path.home() / f".gemini/tmp/{self.folder.name}/chats/session-2026-05-28T20-26-{self.conversation}.jsonl"

    def record(self, kind, *versions):
        key, timestamp = self.tick()
        for version in versions:
            self.put({"id": key, "timestamp": timestamp, "type": kind} | version, {"$set": {"lastUpdated": timestamp}})

    def begin(self):
        write(self.path.parent.parent, ".project_root", str(self.folder))
        self.put({"sessionId": self.conversation, "projectHash": "0" * 64, "kind": "main"})
        self.record("user", {"content": [{"text": "<session_context>NOISE</session_context>"}]})

    def user(self, text):
        self.record("user", {"content": [{"text": "<hook_context>NOISE</hook_context>"}, {"text": text}]})

    def tool(self, name, arguments, result):
        self.record("gemini", {"content": ""}, {"content": "", "toolCalls": [{"name": name, "args": arguments}]})
        self.record("user", {"content": [{"functionResponse": {"name": name, "response": {"output": result}}}]})

    def agent(self, text):
        self.record("gemini", {"content": "NOISE of a draft"}, {"content": text}, {"content": text, "tokens": {}})


class OpenCode(Talk):
    host = "opencode"

    def place(self):
        return f"{os.environ.get('XDG_DATA_HOME') or Path.home() / '.local/share'}/opencode/opencode.db"

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute(statement, values)

    def begin(self):
        self.sql("CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, revert)")
        self.sql("CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, data)")
        self.sql("CREATE TABLE IF NOT EXISTS part (message_id, session_id, data)")
        self.sql("INSERT INTO session VALUES (?, NULL, ?, NULL)", self.conversation, str(self.folder))

    def record(self, role, *parts):
        key = self.conversation + self.tick()[0]
        info = {"role": role, "time": dict.fromkeys(("created", "completed"), self.seconds * 1000)}
        self.sql("INSERT INTO message VALUES (?, ?, ?)", key, self.conversation, json.dumps(info))
        for part in parts:
            self.sql("INSERT INTO part VALUES (?, ?, ?)", key, self.conversation, json.dumps(part))

    def user(self, text):
        self.record("user", {"type": "text", "text": text}, {"type": "text", "text": "NOISE", "synthetic": True})

    def tool(self, name, arguments, result, **more):
        self.record("assistant", {"type": "tool", "tool": name, "state": {"input": arguments, "output": result} | more})

    def agent(self, text):
        self.record("assistant", {"type": "reasoning", "text": "NOISE"}, {"type": "text", "text": text})

    def event(self, name=None, **fields):
        return super().event(name, transcript_path=None, **fields)


class Cline(Talk):
    host, turn_end = "cline", "TaskComplete"

    def place(self):
        return Path.home() / f".cline/data/sessions/{self.conversation}/{self.conversation}.messages.json"

    def begin(self):
        self.messages = []
        write(self.path.parent, f"{self.conversation}.json", json.dumps({"cwd": str(self.folder)}))

    def record(self, role, **block):
        self.messages.append({"id": self.tick()[0], "role": role, "content": [block], "ts": self.seconds * 1000})
        document = {"version": 1, "sessionId": self.conversation, "messages": self.messages}
        self.path.write_text(json.dumps(document, indent=2))

    def user(self, text):
        self.record("user", type="text", text=f'<user_input mode="act">{text}</user_input>')
        self.record("user", type="text", text="[SYSTEM] NOISE")

    def tool(self, name, arguments, result):
        self.record("assistant", type="tool_use", name=name, input=arguments)
        self.record("user", type="tool_result", content=json.dumps({"content": [{"type": "text", "text": result}]}))

    def agent(self, text):
        self.record("assistant", type="text", text=text)

    def event(self, name=None, **fields):
        where = {"sessionContext": {"rootSessionId": self.conversation}, "workspaceRoots": [str(self.folder)]}
        return {"hookName": name or self.turn_end, "taskId": "task"} | where | fields


class Cursor(Talk):
    host, turn_end = "cursor", "stop"

    def place(self):
        slug, name = re.sub("[^A-Za-z0-9]+", "-", str(self.folder)).strip("-"), self.conversation
        return Path.home() / f".cursor/projects/{slug}/agent-transcripts/{name}/{name}.jsonl"

    def record(self, role, **block):
        self.put({"role": role, "message": {"content": [block]}})

    def user(self, text):
        self.record("user", type="text", text=f"<open_files>NOISE</open_files>\n<user_query>\n{text}\n</user_query>")

    def tool(self, name, arguments, result):
        self.record("assistant", type="tool_use", name=name, input=arguments)

    def agent(self, text):
        self.record("assistant", type="text", text=text)
        self.put({"type": "turn_ended"})


HOSTS = [ClaudeCode, Codex, Gemini, OpenCode, Cline, Cursor]
IN_LINES = [ClaudeCode, Codex, Gemini, Cursor]
