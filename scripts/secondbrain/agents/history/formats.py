"""Define the entry that every host's records are read into, and read JSON of an unknown shape tolerantly."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from secondbrain.core import clock
from secondbrain.core.decoding import decode

Record = dict[str, Any]
_DECODER = json.JSONDecoder(strict=False)

USER, AGENT = "User", "Agent"  # what was said
CALL = "call"  # a tool's call
RESULT = "result"  # all else that the model was shown
SUMMARY = "summary"  # what a compaction put in place of the conversation so far
END = "end"  # of a turn

# The shape of the conversation, which `branches` reads.
LINK = "link"  # the record follows the one whose key is the text
PROMPT_LINK = "prompt link"  # the same for a prompt, which follows nothing if there is no text
REWOUND = "rewound"  # the latest prompt takes the place of the branch that followed its parent
REWIND = "rewind"  # the record whose key is the text was taken back, with all after it
ROLLBACK = "rollback"  # as many of the latest prompts as the text says were taken back, with their answers
REPLAYED = "replayed"  # what came since the latest summary repeats earlier messages

# Other transcripts that bear on this one, which `relatives` finds.
SUBAGENT = "subagent"  # the text is its id
PARENT = "parent"  # the text is the id of the conversation that this one goes on from
COMPACTED = "compacted"  # the text is the key of a compaction, which a fork shares with its parent
REVERTED = "reverted"  # this file replaces the conversation's earlier ones from the record whose number is the text

# What `screening` adds.
PRIVATE = "private"  # the turn is private, and so is all after it
PRIVATE_SPAN = "private span"  # all after the latest prompt is private
READ = "read"  # the agent used the note that has the text as a name


class TranscriptEntry(NamedTuple):
    """An event in a conversation, such as a message or a tool's call."""

    kind: str
    text: str = ""  # as the host wrote it; its length is part of a message's mark, so it must not change
    key: str = ""  # the host's name for the record, then after a `#` the entry's place in it if there are several
    at: str = ""
    host: str = ""
    span: tuple[int, int] = (0, 0)  # the offsets at which its record starts and ends
    typed: str = ""  # of a prompt, the part that the user typed
    origin: str = ""  # what a fork's copy of the record shares with it, if that is not the key
    is_copy: bool = False  # another transcript is known to hold it

    @property
    def record(self) -> str:
        """The host's name for the record that this entry came from."""
        return self.key.partition("#")[0]

    @property
    def seconds(self) -> float:
        """The time in seconds since 1970, or 0 if the host gives none."""
        return clock.local(self.at).timestamp() if self.at else 0.0


def get_object_at(value: object, *keys: str) -> Record:
    """Return the object at this path of keys, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def get_text_at(record: Record, *keys: str) -> str:
    """Return the first text found at these keys, or ""."""
    for key in keys:
        value = record.get(key)
        if value and isinstance(value, str):
            return value
    return ""


def list_json_objects(value: object) -> list[Record]:
    """Return the objects in a list, or the value itself as a list of one. Bare text counts as a block of text."""
    items = value if isinstance(value, list) else [value]
    return [{"text": item} if isinstance(item, str) else item for item in items if isinstance(item, (str, dict))]


def flatten_json(value: object) -> str:
    """Write any JSON as lines of `key: value`, with its text free of JSON's escapes."""
    lines, todo = [], [("", value)]
    while todo:
        key, item = todo.pop()
        if isinstance(item, dict):
            todo += reversed(item.items())
        elif isinstance(item, list) and not all(isinstance(part, str) for part in item):
            todo += [(key, part) for part in reversed(item)]
        else:
            lines.append(f"{key}: {item}")
    return "\n".join(lines)


def parse_time(value: object) -> str:
    """Convert text, or seconds or milliseconds since 1970, to an ISO time. Returns "" for anything else."""
    if isinstance(value, (int, float)) and 10**8 < value < 10**13:
        return clock.from_epoch(value / 1000 if value > 10**11 else value)
    read = clock.read_time(value.strip()) if isinstance(value, str) else None
    return clock.with_offset(read)[:25] if read and "1971" < read < "2999" else ""


def parse_json_object(data: bytes | str) -> Record | None:
    """Parse a JSON object. Returns None for anything else."""
    try:
        value = _DECODER.decode(data if isinstance(data, str) else decode(data, errors="replace"))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def join_text_blocks(content: object) -> str:
    """Return the text of a message's blocks, without its reasoning."""
    texts = []
    for block in list_json_objects(content):
        kind = get_text_at(block, "type") or "text"
        if kind.lower().endswith("text") and not block.get("thought"):
            texts.append(get_text_at(block, "text"))
    return "\n\n".join(texts)
