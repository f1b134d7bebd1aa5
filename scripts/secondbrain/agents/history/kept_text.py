"""Reduce a message to the text that may be kept: its speaker's own words, without private spans or secrets."""

from __future__ import annotations

import re

from secondbrain.core import limits
from secondbrain.core.credentials.redaction import redact_text
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.markdown import blank_out_code
from secondbrain.storage.okf.privacy import is_private_tag, may_have_mark

from .prompts import remove_host_spans, remove_memory, remove_spans

# Colours, other control characters, and halves of a UTF-16 pair, which UTF-8 cannot hold.
_UNPRINTABLE = r"\x1b\[[0-9;?]{0,30}[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff]"
_PIECE_CHARACTERS = limits.NOTE_BYTES // 4  # characters that fit a note in any script
# A tag that opens no span, because it is only talked about or stands for a value that a log hides.
_NAMED_TAG = (
    r"(?i)(?<=`)</?private>(?=`)|<private>\s?(?:…|\.\.\.)\s?</private>"
    r"|<private>(?= (?:tags?|elements?|spans?|blocks?|markers?|placeholders?|instead of)\b"
    r"(?![\s\S]{0,2000}[^`]</private>))"
)
_OPENING_TAG = r"(?i)<private(?:\s[^<>=]{0,100}=[^<>]{0,400})?\s?>"  # and not a placeholder, such as <private key>
# Code that was typed with no backticks: a field in JavaScript, a selector in CSS, a path in C++ or Rust.
_BARE_CODE = (
    r"(?m)(?<=[\w+] )#private(?= (?:class )?(?:fields?|methods?|members?|properties|syntax)\b)"
    r"|#private(?=\(\w{0,30}[,)]| ?=| ?\{|;[ \t]*\})|^[ \t]+#private;$"
    r"|\bprivate::(?!(?i:true|yes)\b)(?=[A-Za-z_{*])"
)
# A list of tags. A note has it on a line of its own, or in frontmatter, but a prompt may have it anywhere.
_TAG_LIST = r"(?i)\btags?[*_]{0,3} ?:[*_]{0,3}((?:[ \t]*\n[ \t]*- .*)+|(?:(?![.!?]\s).){0,500})"
_END_OF_TAG = r"[,;\n]|\s(?:-|and|or)\s"


def _remove_unprintable(text: str) -> str:
    return "\n".join(re.sub(_UNPRINTABLE, "", text).splitlines())


def _remove_private_spans(text: str) -> str:
    """Remove each span. One that is never closed runs to the end, unless it opens inside code."""
    if "<" not in text or "<private" not in text.lower():
        return text
    text = re.sub(_NAMED_TAG, lambda tag: tag[0].replace("<", "\0"), text)  # a printable text has none of its own
    text = remove_spans(text, "private", unclosed_too=False)
    if opening := re.search(_OPENING_TAG, blank_out_code(text)):
        text = text[: opening.start()]
    return text.replace("\0", "<")


def has_private_mark(text: str) -> bool:
    """Return whether the text would be private as a note."""
    pieces = (text[start : start + _PIECE_CHARACTERS] for start in range(0, len(text), _PIECE_CHARACTERS))
    return any(Document("said.md", piece.encode(), 0).has_private_mark for piece in pieces)


def _lists_private_tag(text: str) -> bool:
    """Return whether a list of tags has a private one. Spaces may part the tags, and prose may follow the last."""
    lists = re.findall(_TAG_LIST, blank_out_code(text))
    items = (re.findall(r"[\w/-]+", item) for listed in lists for item in re.split(_END_OF_TAG, listed))
    return any(is_private_tag(tag) for words in items for tag in words[:2])


def is_marked_private(prompt: str) -> bool:
    """Return whether the user marked a whole prompt, as with `#private` outside code. A private span does not count."""
    printable = _remove_unprintable(prompt)
    if not may_have_mark(printable):
        return False
    text = re.sub(_BARE_CODE, "code", _remove_private_spans(printable))
    text = re.sub("(?i)<private>", "tag", text)
    if _lists_private_tag(text):
        return True
    # A diff or an SQL comment begins as damaged frontmatter does.
    return has_private_mark(text if text.startswith("---\n") else f"Said:\n\n{text}")


def has_private_span(text: str) -> bool:
    printable = _remove_unprintable(text)
    return _remove_private_spans(printable) != printable


def clean_message(text: str) -> str:
    """Return a message without its private spans, its secrets, and what hosts and hooks put in it."""
    return redact_text(remove_host_spans(_remove_private_spans(remove_memory(_remove_unprintable(text))))).strip()


def clean_prompt(prompt: str) -> str:
    """Return what may be kept of a prompt or sent to an endpoint. One with a private mark gives ""."""
    return "" if is_marked_private(prompt) else clean_message(prompt)
