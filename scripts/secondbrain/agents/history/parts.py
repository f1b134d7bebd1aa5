"""A conversation as notes. It is cut into parts, so that adding to it rewrites little."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from secondbrain.core import clock
from secondbrain.storage.commits.plan import Change, rewrite
from secondbrain.storage.okf import edit, markdown
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.values import Plain

from .formats import AGENT, USER
from .kept_text import has_private_mark
from .memory_block import conversation_key

PART_BYTES = 16_000
# Frontmatter is searched like text, so these are no words that someone would look for.
_SESSION, MARKS = "sb_sessionid", "sb_msgids"
MARK_LENGTH = 12
_TITLE_CHARACTERS = 70
# Outside code, a backslash here keeps a tag, a link or a property from being one. `#12` is no tag.
_TAG_OR_LINK = r"(?<=[\s*(])#(?![\s#]|\d+(?:[\s.,:;)]|$))|(?<=\[)\[|(?<=:):(?=[\s\[])|(?i:(?<=<private)>)"
_ANY_MARK = r"(?<!\\)[#:]"
_BLOCK = rf"(?m)^\*\*({USER}|{AGENT}):\*\*\n((?:>.*(?:\n|\Z))*)"
_NAME = r"([0-9a-f]{12})-(\d{1,9})(?:\.[0-9a-f]{8}\.conflict)?(?:\.md)?$"


class Message(NamedTuple):
    speaker: str
    text: str
    at: str
    host: str
    mark: str  # by which it is known again, in a transcript that is read once more


class MessageBlock(NamedTuple):
    """A message, or a piece of a long one, as a part holds it."""

    speaker: str  # empty for what the user has written in between by hand
    text: str
    mark: str  # empty if an edit by hand has parted the blocks from their marks


def place_of(path: str) -> tuple[str, int]:
    """The key of the conversation that a note is of, and the part's number. Empty and 0 for any other note."""
    named = re.search(_NAME, path)
    return (named[1], int(named[2])) if named else ("", 0)


def marks_of(note: Document) -> list[str]:
    return re.findall(f"[0-9a-f]{{{MARK_LENGTH}}}", note.field(MARKS))


def blocks_of(note: Document) -> list[MessageBlock]:
    pieces = re.split(_BLOCK, note.body)
    marks = marks_of(note)
    if len(marks) != len(pieces) // 3:
        marks = [""] * (len(pieces) // 3)
    blocks = [MessageBlock("", pieces[0].strip(), "")]
    for speaker, quoted, after, mark in zip(pieces[1::3], pieces[2::3], pieces[3::3], marks, strict=True):
        blocks += [
            MessageBlock(speaker, re.sub(r"(?m)^> ?", "", quoted).rstrip("\n"), mark),
            MessageBlock("", after.strip(), ""),
        ]
    return [block for block in blocks if block.speaker or block.text]


def changes_to_hold(note: Document, blocks: list[MessageBlock]) -> list[Change]:
    """Rewrite a part with these blocks in place of its own, or remove it if there are none."""
    if not blocks:
        return [Change.remove(note)]
    before = blocks_of(note)
    fields = {}
    if any(block.mark for block in before):
        fields[MARKS] = "m" + "".join(block.mark for block in blocks)
    if blocks[0] != before[0]:
        fields["title"] = _title(blocks[0].text)
    body = "\n\n".join(_block(block.speaker, block.text) if block.speaker else block.text for block in blocks)
    return rewrite(note, edit.with_content(edit.with_fields(note, fields), body))


def _day(at: str) -> str:
    return clock.local(at).date().isoformat()


def _pieces(text: str) -> Iterator[str]:
    """A long message in pieces that fit a part, cut at a line's end or else at a space."""
    start = 0
    while start < len(text):
        end = start + len(text[start : start + PART_BYTES].encode()[:PART_BYTES].decode(errors="ignore"))
        if end < len(text):
            end = next((cut + 1 for gap in "\n " if (cut := text.rfind(gap, (start + end) // 2, end)) > 0), end)
        yield text[start:end].rstrip()
        start = end


def _block(speaker: str, text: str) -> str:
    """Every line is quoted, so that none can pass for a speaker, and an open fence ends with its message."""
    block = f"**{speaker}:**\n" + "\n".join(f"> {line}".rstrip() for line in text.split("\n"))
    block = _escaped(block, _TAG_OR_LINK)
    if re.search("(?i)priva|psych|::", text) and has_private_mark(block):  # in one of the rarer forms
        label, _, quoted = block.partition("\n")
        return f"{label}\n{_escaped(quoted, _ANY_MARK)}"
    return block


def _escaped(block: str, pattern: str) -> str:
    cuts = [found.start() for found in re.finditer(pattern, markdown.without_code(block))]
    return "\\".join(block[start:end] for start, end in zip([0, *cuts], [*cuts, len(block)], strict=True))


def unescaped(text: str) -> str:
    return re.sub(r"\\(?=[#\[:])|(?i:(?<=<private)\\(?=>))", "", text)


def _title(text: str) -> str:
    line = " ".join(re.sub(r"\[\[+|\]\]+|`+|(?<=\])\(", " ", text[: 4 * _TITLE_CHARACTERS]).split())
    return line if len(line) <= _TITLE_CHARACTERS else line[:_TITLE_CHARACTERS].rsplit(" ", 1)[0] + "…"


class _Draft:
    """A part, and what is to be added to it."""

    def __init__(self, note: Document) -> None:
        self.note = note
        self.day = _day(note.created)
        self.size = len(note.body.encode())
        self.blocks: list[str] = []
        self.messages: list[Message] = []

    def finished(self) -> Document:
        last = self.messages[-1]
        marks = "".join([*marks_of(self.note), *(message.mark for message in self.messages)])
        generated = {"by": f"{last.host}/transcript", "at": Plain(max(last.at, self.note.time("generated") or ""))}
        note = edit.with_fields(self.note, {"generated": generated, MARKS: f"m{marks}"})
        return edit.appended(note, "\n\n".join(self.blocks))


def written(
    messages: list[Message], conversation: str, project: str, last: Document | None, number: int
) -> Iterator[Document]:
    """The parts that hold `messages`: the `last` one while it has room, then new ones that count on from `number`.

    A part is of one day and one project, so that it is found, and forgotten, by those.
    """
    drafts = [_Draft(last)] if last and last.field("sb_project") == " ".join(project.split()) else []
    for message in messages:
        for count, piece in enumerate(_pieces(message.text)):
            block, day = _block(message.speaker, piece), _day(message.at)
            size = len(block.encode()) + 2
            # An answer stays with its question if it can.
            room = PART_BYTES if message.speaker == USER or count else PART_BYTES * 5 // 4
            if not drafts or drafts[-1].day != day or drafts[-1].size + size > room:
                number += 1
                path = f"{day[:7]}/{day} {message.host} {conversation_key(conversation)}-{number}.md"
                head = {"type": "Conversation", "title": _title(piece), "sb_created": Plain(message.at)}
                head |= {"sb_project": project, _SESSION: conversation[:200]}
                drafts.append(_Draft(edit.new_document(path, head, "", time.time())))
            drafts[-1].size += size
            drafts[-1].blocks.append(block)
            drafts[-1].messages.append(message)
    return (draft.finished() for draft in drafts if draft.blocks)
