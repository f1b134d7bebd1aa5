"""What of a message is kept: its speaker's own words, less what is private or secret."""

from __future__ import annotations

import re

from ..credentials.redaction import redacted
from .marks import OPENING

_HOST_TAGS = (
    "system-reminder|system_reminder|hook_context|hook_prompt|user-prompt-submit-hook|session_context|"
    "environment_context|environment_details|user_instructions|turn_aborted|task-notification|subagent_notification|"
    "ide_opened_file|ide_selection|file_content|command-(?:name|message|args)|local-command-[a-z]+|"
    "bash-(?:input|stdout|stderr)"
)
_HOST_OPENINGS = (
    *("<command-name>", "<command-message>", "<local-command-", "<skill>", "<hook_prompt"),
    *("Stop hook feedback:", "System: Please continue."),
)
# Colours, other control characters, and halves of a UTF-16 pair, which UTF-8 cannot hold.
_UNPRINTABLE = r"\x1b\[[0-9;?]{0,30}[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff]"


def _without(text: str, tags: str, *, unclosed_too: bool) -> str:
    """The text less each span between an opening tag and its closing one. Spans nest."""
    opened: dict[str, list[int]] = {}
    spans = []
    for tag in re.finditer(rf"(?i)<(/?)({tags})(?:\s[^<>]{{0,500}})?>", text):
        starts = opened.setdefault(tag[2].lower(), [])
        if not tag[1]:
            starts.append(tag.start())
        elif starts:
            spans.append((starts.pop(), tag.end()))
    spans += [(starts[0], len(text)) for starts in opened.values() if starts and unclosed_too]
    kept, done = [], 0
    for start, end in sorted(spans):
        kept.append(text[done:start])
        done = max(done, end)
    return "".join([*kept, text[done:]])


def is_from_host(text: str) -> bool:
    """Whether a message in the user's name holds nothing that the user typed."""
    return text.lstrip().startswith(_HOST_OPENINGS) or not _without_host(_without_memory(text)).strip()


def _without_memory(text: str) -> str:
    return _without(text, OPENING[1:-1], unclosed_too=True)


def _without_host(text: str) -> str:
    return _without(text, _HOST_TAGS, unclosed_too=False)


def kept_words(text: str) -> str:
    text = _without_memory("\n".join(re.sub(_UNPRINTABLE, "", text).splitlines()))
    return redacted(_without_host(_without(text, "private", unclosed_too=True))).strip()
