"""Read each host's records as entries. The formats are the hosts' internal ones, so anything unknown is skipped."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from . import formats
from .answers import list_questions, read_answers, read_feedback
from .formats import (
    AGENT,
    CALL,
    END,
    RESULT,
    SUMMARY,
    USER,
    Record,
    TranscriptEntry,
    flatten_json,
    get_object_at,
    get_text_at,
    join_text_blocks,
    list_json_objects,
    parse_json_object,
    parse_time,
)
from .prompts import PLAN_TRAILER, extract_typed_text

_CLAUDE_FILES = ("file", "edited_text_file", "selected_lines_in_ide", "mcp_resource", "compact_file_reference")
_CLAUDE_ASIDES = ("isMeta", "isSidechain", "isApiErrorMessage", "isVisibleInTranscriptOnly")
_CLAUDE_MARKS_REWINDS = [2, 1, 358]
_CODEX_SPEAKERS = {"UserMessage": USER, "user_message": USER, "AgentMessage": AGENT, "agent_message": AGENT}
_CODEX_REPLY = "send_user_message_question_reply>"
_CODEX_SUBAGENT = r"(?:agent_id|agent_path|agent_thread_id|new_thread_id|receiver_thread_ids?)\W{1,8}([\w-]{1,60})"
_GEMINI_FILES = "--- Content from referenced files ---"
_CLINE_ANSWER_TOOLS = {"submit_and_exit": "summary", "attempt_completion": "result"}
_CLINE_QUESTION_TOOLS = ("ask_question", "ask_followup_question")
_CLINE_NOTICES = ("_notice", "_reminder", "_emergency")  # how the kinds of its own messages end


class TranscriptReader:
    """Reads one transcript's records in order. It remembers each question until the record that answers it."""

    def __init__(self) -> None:
        self._questions: dict[str, list[Record]] = {}  # by the id of the call

    def read_record(self, record: Record, span: tuple[int, int] = (0, 0)) -> list[TranscriptEntry]:
        """Return the entries in a record, which lies at `span` in its transcript.

        The host is detected from each record's shape, as Cursor runs Claude Code's hooks on transcripts of its own.
        """
        kind, time = get_text_at(record, "type"), record.get("timestamp")
        origin = ""
        if "payload" in record:
            host, found = "codex", self._read_codex(kind, get_object_at(record, "payload"))
            key = time and f"{time} {get_text_at(get_object_at(record, 'payload', 'item'), 'id')}"
        elif "parts" in record and (info := get_object_at(record, "info")):
            host, found, key = "opencode", _read_opencode(record), info.get("id")
            time = get_object_at(info, "time").get("created")
            origin = str(time or "")  # a fork gives its copies new ids
        elif kind == "attachment" or "parentUuid" in record or (kind in ("user", "assistant") and "message" in record):
            host, found, key = "claude-code", _read_claude_code(kind, record), record.get("uuid")
        elif kind == "last-prompt" and record.get("explicit"):
            return [TranscriptEntry(formats.REWOUND, host="claude-code", span=span)]
        elif kind in ("user", "gemini") or any(name in record for name in ("$rewindTo", "$patch", "$set")):
            host, found, key = "gemini-cli", _read_gemini(kind, record), record.get("id")
        elif kind == "turn_ended" or (not kind and "message" in record):
            host, found, key = "cursor", _read_cursor(kind, record), None
        elif not kind and "content" in record:
            host, found, key = "cline", self._read_cline(record), record.get("id")
            time = record.get("ts")
        else:
            return []
        at = parse_time(time)
        return [
            TranscriptEntry(
                entry.kind, entry.text, f"{key}{entry.key}" if key else "", at, host, span, entry.typed, origin
            )
            for entry in map(_add_typed_text, found)
        ]

    def _read_codex(self, kind: str, payload: Record) -> Iterator[TranscriptEntry]:
        item = get_object_at(payload, "item") if payload.get("type") == "item_completed" else payload
        name = get_text_at(item, "type")
        if kind == "session_meta":
            if parent := get_text_at(payload, "forked_from_id"):
                yield TranscriptEntry(formats.PARENT, parent)
            if "end_ordinal_exclusive" in (base := get_object_at(payload, "history_base")):
                yield TranscriptEntry(formats.REVERTED, str(base["end_ordinal_exclusive"]))
        elif kind == "compacted":
            yield TranscriptEntry(SUMMARY, get_text_at(payload, "message"))
        elif kind == "response_item":
            yield from self._read_codex_response(name, item)
        elif kind == "event_msg":
            yield from _read_codex_event(name, item)

    def _read_codex_response(self, name: str, item: Record) -> Iterator[TranscriptEntry]:
        """Read calls and results. Messages are skipped: they repeat the dialogue, among turns that no one typed."""
        call = get_text_at(item, "call_id")
        if name.endswith("_call"):
            yield TranscriptEntry(CALL, flatten_json(item))
            if item.get("name") == "request_user_input":
                self._questions[call] = list_questions(parse_json_object(get_text_at(item, "arguments")) or {})
        elif name.endswith("_output"):
            shown = flatten_json(item)
            yield TranscriptEntry(RESULT, shown)
            yield from _find_codex_subagents(shown)
            if questions := self._questions.pop(call, None):
                answers = get_object_at(parse_json_object(get_text_at(item, "output")), "answers")
                yield from read_answers(
                    (asked.get("question"), get_object_at(answers, get_text_at(asked, "id")).get("answers"))
                    for asked in questions
                )
        elif (shown := join_text_blocks(item.get("content"))).startswith(
            ("<subagent_notification", "<user_shell_command")
        ):
            yield TranscriptEntry(RESULT, shown)
            yield from _find_codex_subagents(shown)

    def _read_cline(self, record: Record) -> Iterator[TranscriptEntry]:
        metadata = get_object_at(record, "metadata")
        kind = get_text_at(metadata, "kind")
        if "compaction" in kind:
            yield TranscriptEntry(SUMMARY, join_text_blocks(record["content"]))
            return
        is_notice = metadata.get("displayOnly") or metadata.get("displayRole") or kind.endswith(_CLINE_NOTICES)
        for entry in _read_message("" if is_notice else get_text_at(record, "role"), record["content"]):
            if entry.kind == USER:
                yield TranscriptEntry(USER, re.sub(r"</?user_input\b[^<>]*>", "", entry.text).strip())
            else:
                yield entry
        for block in list_json_objects(record["content"]):
            if block.get("type") == "tool_use" and block.get("name") in _CLINE_QUESTION_TOOLS:
                self._questions[get_text_at(block, "id")] = list_questions(get_object_at(block, "input"))
            elif block.get("type") == "tool_result":
                call = get_text_at(block, "tool_use_id")
                questions = self._questions.pop(call, None)
                if questions and not block.get("is_error"):
                    yield from read_answers(
                        [(questions[0].get("question"), join_text_blocks(block.get("content")))], call
                    )


def _add_typed_text(entry: TranscriptEntry) -> TranscriptEntry:
    """Add to a prompt the part that the user typed.

    If there is none, the prompt is the host's, and becomes a result.
    """
    if entry.kind != USER:
        return entry
    typed = extract_typed_text(entry.typed or entry.text)
    return entry._replace(typed=typed) if typed else entry._replace(kind=RESULT)


def _read_message(role: str, content: object) -> Iterator[TranscriptEntry]:
    """Read a message made of the blocks `text`, `tool_use` and `tool_result`."""
    blocks = list_json_objects(content)
    yield from (
        TranscriptEntry(RESULT, flatten_json(block))
        for block in blocks
        if get_text_at(block, "type").endswith("tool_result")
    )
    if words := join_text_blocks(content):
        yield TranscriptEntry({"user": USER, "assistant": AGENT}.get(role, RESULT), words)
    for block in blocks:
        if get_text_at(block, "type").endswith("tool_use"):
            answer = get_text_at(get_object_at(block, "input"), _CLINE_ANSWER_TOOLS.get(get_text_at(block, "name"), ""))
            yield TranscriptEntry(AGENT, answer) if answer else TranscriptEntry(CALL, flatten_json(block))


def _read_claude_code(kind: str, record: Record) -> Iterator[TranscriptEntry]:
    entries = list(_read_claude_content(kind, record))
    if "parentUuid" in record and not record.get("isSidechain"):
        is_prompt = kind == "user" and any(entry.kind == USER and not entry.key for entry in entries)
        parent = get_text_at(record, "parentUuid", "logicalParentUuid")
        if not is_prompt:
            yield TranscriptEntry(formats.LINK, parent)
        elif _marks_rewinds(get_text_at(record, "version")):
            # After a rewind to the very start, the prompt still names the last record as its parent.
            is_first = get_object_at(record, "turnPosition").get("promptIndex") == 1
            yield TranscriptEntry(formats.PROMPT_LINK, "" if is_first else parent)
        else:
            yield TranscriptEntry(formats.PROMPT_LINK, parent)
            yield TranscriptEntry(formats.REWOUND)
    yield from entries


@lru_cache
def _marks_rewinds(version: str) -> bool:
    """Return whether this version of Claude Code is known to follow a rewind with a record that says so.

    Without that record a rewind looks just like a second window, and is far more common.
    """
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)] >= _CLAUDE_MARKS_REWINDS


def _read_claude_content(kind: str, record: Record) -> Iterator[TranscriptEntry]:
    if kind == "attachment":
        yield from _read_claude_attachment(get_object_at(record, "attachment"), record)
    elif record.get("subtype") == "compact_boundary":
        yield TranscriptEntry(formats.COMPACTED, get_text_at(record, "uuid"))
    elif record.get("isCompactSummary"):
        if parent := get_text_at(get_object_at(record, "forkedFrom"), "sessionId"):
            yield TranscriptEntry(formats.PARENT, parent)
        yield TranscriptEntry(SUMMARY, join_text_blocks(get_object_at(record, "message").get("content")))
    elif kind in ("user", "assistant"):
        yield from _read_claude_message(kind, record)


def _is_aside(record: Record) -> bool:
    """Return whether Claude Code says that neither the user nor the main agent wrote this record."""
    sender = get_text_at(get_object_at(record, "origin"), "kind")
    return any(map(record.get, _CLAUDE_ASIDES)) or sender not in ("", "human", "unclassified")


def _read_claude_attachment(attachment: Record, record: Record) -> Iterator[TranscriptEntry]:
    if attachment.get("type") in _CLAUDE_FILES:
        yield TranscriptEntry(RESULT, flatten_json(attachment))
    elif attachment.get("type") == "queued_command":
        is_typed = attachment.get("commandMode", "prompt") == "prompt"
        prompt = join_text_blocks(attachment.get("prompt"))
        yield from _find_claude_relatives(prompt)
        yield TranscriptEntry(USER if is_typed and not (_is_aside(attachment) or _is_aside(record)) else RESULT, prompt)


def _read_claude_message(role: str, record: Record) -> Iterator[TranscriptEntry]:
    message, outcome = get_object_at(record, "message"), get_object_at(record, "toolUseResult")
    is_aside = _is_aside(record) or message.get("model") == "<synthetic>"
    for entry in _read_message("" if is_aside else role, message.get("content")):
        if entry.kind == USER and entry.text.startswith("[Request interrupted by user"):
            yield TranscriptEntry(END)
        elif entry.kind == USER and record.get("planContent") and PLAN_TRAILER not in entry.text:
            yield entry._replace(kind=RESULT)
        else:
            yield entry
    if role == "user":
        yield from _find_claude_relatives(join_text_blocks(message.get("content")))
    if subagent := get_text_at(outcome, "agentId"):
        yield TranscriptEntry(formats.SUBAGENT, subagent)
    if role == "user" and not is_aside:
        notes = get_object_at(outcome, "annotations")
        yield from read_answers(
            (question, [*list_json_objects(answer), get_text_at(get_object_at(notes, question), "notes")])
            for question, answer in get_object_at(outcome, "answers").items()
        )
        for block in list_json_objects(message.get("content")):
            if block.get("type") == "tool_result":
                yield from read_feedback(join_text_blocks(block.get("content")), get_text_at(block, "tool_use_id"))
    if message.get("stop_reason") == "tool_use":  # each block is a record, so the call may not be written yet
        yield TranscriptEntry(CALL)


def _find_claude_relatives(prompt: str) -> Iterator[TranscriptEntry]:
    """Name the subagent that a notification is from, or the conversation in which an approved plan was made."""
    if "<task-id>" in prompt:
        yield from (TranscriptEntry(formats.SUBAGENT, task) for task in re.findall(r"<task-id>([\w-]{1,100})<", prompt))
    if parent := re.match(r".{0,4000}[\\/]([\w-]{1,100})\.jsonl", prompt.partition(PLAN_TRAILER)[2]):
        yield TranscriptEntry(formats.PARENT, parent[1])


def _read_codex_event(name: str, item: Record) -> Iterator[TranscriptEntry]:
    if name in _CODEX_SPEAKERS:
        speaker, words = _CODEX_SPEAKERS[name], join_text_blocks(item.get("content", item.get("message")))
        yield TranscriptEntry(speaker, words, typed=_format_codex_replies(words) if speaker == USER else "")
        if item.get("phase") == "commentary":
            yield TranscriptEntry(CALL)
    elif name in ("task_complete", "turn_complete", "turn_aborted"):
        yield TranscriptEntry(END)
    elif name == "thread_rolled_back":
        yield TranscriptEntry(formats.ROLLBACK, str(item.get("num_turns")))
    elif name in ("McpToolCall", "CommandExecution", "FileChange"):
        yield TranscriptEntry(CALL, flatten_json(item))
    elif name.lower().startswith(("collab", "subagent", "sub_agent")):
        yield from _find_codex_subagents(flatten_json(item))


def _format_codex_replies(prompt: str) -> str:
    """Format the answers to questions that were asked without waiting, which Codex sends as a prompt of JSON."""
    if not prompt.lstrip().startswith(f"<{_CODEX_REPLY}"):
        return ""
    listed = prompt.partition(_CODEX_REPLY)[2].partition(f"</{_CODEX_REPLY}")[0]
    replies = list_json_objects((parse_json_object(f'{{"replies": {listed}}}') or {}).get("replies"))
    return "\n\n".join(f"> {get_text_at(reply, 'question')}\n\n{get_text_at(reply, 'answer')}" for reply in replies)


def _find_codex_subagents(text: str) -> Iterator[TranscriptEntry]:
    if "agent_" in text or "_thread_id" in text:
        yield from (TranscriptEntry(formats.SUBAGENT, thread) for thread in re.findall(_CODEX_SUBAGENT, text))


def _read_gemini(kind: str, record: Record) -> Iterator[TranscriptEntry]:
    if not kind:
        if target := get_text_at(record, "$rewindTo"):
            yield TranscriptEntry(formats.REWIND, target)
        elif "$patch" in record or "messages" in get_object_at(record, "$set"):
            yield TranscriptEntry(formats.REPLAYED)
        return
    blocks = list_json_objects(record.get("content"))
    yield from (TranscriptEntry(RESULT, flatten_json(block)) for block in blocks if "functionResponse" in block)
    words, _, attached = join_text_blocks(blocks).partition(_GEMINI_FILES)
    if kind == "user" and words.rstrip().endswith("</state_snapshot>"):
        yield TranscriptEntry(SUMMARY, words)
    elif kind == "user" and words:
        yield TranscriptEntry(USER, words, typed=join_text_blocks(record.get("displayContent")))
    elif words and words != "Got it. Thanks for the additional context!":  # its own reply to a summary
        yield TranscriptEntry(AGENT, words)
    if attached:
        yield TranscriptEntry(RESULT, attached)
    for call in [*list_json_objects(record.get("toolCalls")), *(block for block in blocks if "functionCall" in block)]:
        yield TranscriptEntry(CALL, flatten_json({key: call.get(key) for key in ("name", "args", "functionCall")}))
        yield TranscriptEntry(RESULT, flatten_json([call.get("result"), call.get("resultDisplay")]))
        yield from _read_gemini_answers(call)


def _read_gemini_answers(call: Record) -> Iterator[TranscriptEntry]:
    for result in list_json_objects(call.get("result"))[:1]:
        output = get_text_at(get_object_at(result, "functionResponse", "response"), "output")
        if call.get("name") == "exit_plan_mode":
            yield from read_feedback(output, get_text_at(call, "id"))
        elif call.get("name") == "ask_user":
            questions, answers = (
                list_questions(get_object_at(call, "args")),
                get_object_at(parse_json_object(output), "answers"),
            )
            pairs = ((asked.get("question"), answers.get(str(number))) for number, asked in enumerate(questions))
            yield from read_answers(pairs, get_text_at(call, "id"))


def _read_opencode(record: Record) -> Iterator[TranscriptEntry]:
    info, parts = get_object_at(record, "info"), list_json_objects(record["parts"])
    if info.get("summary") is True:
        yield TranscriptEntry(SUMMARY, join_text_blocks(parts))
        return
    said = [part for part in parts if not (part.get("synthetic") or part.get("ignored"))]
    time = get_object_at(info, "time")
    being_written = info.get("role") == "assistant" and "created" in time and "completed" not in time
    yield from _read_message(get_text_at(info, "role"), said)
    for number, part in enumerate(parts):
        if part.get("type") == "tool":
            yield TranscriptEntry(
                CALL, flatten_json({"name": part.get("tool"), "input": get_object_at(part, "state", "input")})
            )
            yield from _read_opencode_answers(part, str(number))
        if part.get("type") in ("tool", "file") or part.get("synthetic"):
            yield TranscriptEntry(RESULT, flatten_json(part))
    if info.get("error"):
        yield TranscriptEntry(END)
    elif being_written or info.get("finish") == "tool-calls":
        yield TranscriptEntry(CALL)


def _read_opencode_answers(part: Record, name: str) -> Iterator[TranscriptEntry]:
    state = get_object_at(part, "state")
    answers = get_object_at(state, "metadata").get("answers")
    if part.get("tool") == "question" and isinstance(answers, list):
        questions = [asked.get("question") for asked in list_questions(get_object_at(state, "input"))]
        yield from read_answers(zip(questions, answers, strict=False), name)
    yield from read_feedback(get_text_at(state, "error"), name)


def _read_cursor(kind: str, record: Record) -> Iterator[TranscriptEntry]:
    if kind:
        yield TranscriptEntry(END)
    for entry in _read_message(get_text_at(record, "role"), get_object_at(record, "message").get("content")):
        around, opened, query = entry.text.partition("<user_query>")
        if entry.kind == USER and opened:
            yield TranscriptEntry(USER, query.rsplit("</user_query>", 1)[0])
            yield TranscriptEntry(RESULT, around)
        else:
            yield entry
