"""The one rule for what is private. Writes, recall and everything that sends notes elsewhere ask here."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .. import limits
from .frontmatter import Frontmatter
from .values import is_set, texts_in

PRIVATE_TAGS = ("private", "psych")
PRIVATE_TYPES = ("episode", "relationshipmodel", "encryptednote")  # the last is an envelope that someone has typed in
_UNDER_KEY = r"""(?m)(?:^|[{{,])[ \t]*["']?{}["']?[ \t]*[:=](.*(?:\n(?:[- \t\[\]#].*)?)*)"""


def is_private(text: str, frontmatter: Frontmatter, inline_tags: Iterable[str]) -> bool:
    """When in doubt, yes: every copy of a repeated key counts, and so does a mark in frontmatter that is broken."""
    if any(map(_is_private_tag, inline_tags)):
        return True
    broken = bool(frontmatter.problem)
    for key, value, start, end, opaque in frontmatter.entries:
        broken |= opaque or key == "<<"  # YAML's merge key lends a mapping's keys to the note
        key = key.lower()
        if key == "type":
            if any(name.lower().strip("[]") in PRIVATE_TYPES for name in texts_in(value)):
                return True
        elif key in ("tags", "tag"):
            written = text[start:end]  # YAML takes `tags: #private` for a comment, but its writer did not
            hashed = re.findall(r"#[\w/-]+", written) if "#" in written else []
            if _has_private_tag(" ".join([*texts_in(value), *hashed])):
                return True
        elif key == "sb_private" and is_set(value):
            return True
    if frontmatter.body_start:
        return broken and _scan(text[: frontmatter.end])
    # What was meant as frontmatter, but has no closing fence, a damaged opening one, or no key that parses.
    return text.lstrip("\ufeff \t\n").startswith(("--", "—", "+++")) and _scan(text[: limits.FRONTMATTER_BYTES])


def looks_private(data: bytes) -> bool:
    """For a file that cannot be read as a note, such as one past a limit."""
    text = data.replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n")
    return is_private(text, Frontmatter([]), re.findall(r"(?i)#(?:[\w/-]*/)?(private|psych)\b", text))


def _is_private_tag(tag: str) -> bool:
    return any(part in PRIVATE_TAGS for part in tag.lower().split("/"))


def _has_private_tag(text: str) -> bool:
    lower = text.lower()
    return ("private" in lower or "psych" in lower) and any(map(_is_private_tag, re.findall(r"[\w/-]+", lower)))


def _scan(text: str) -> bool:
    def under(key: str) -> list[str]:
        return re.findall(_UNDER_KEY.format(key), text.lower())

    def words(key: str) -> list[str]:
        return [word for value in under(key) for word in re.findall(r"\w+", re.sub("#.*", "", value))]

    return (
        any(_has_private_tag(value) for value in under("tags?"))
        or any(word in PRIVATE_TYPES for word in words("type"))
        or any(map(is_set, words("sb_private")))
    )
