"""Tell OKF's `index.md` and `log.md` from a user's own notes of those names."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .document import Document

_LISTING_LINE = r"#{1,6} .*|[-*+] +\[[^\n\]]*\]\(.*"
_LOG_ENTRY = r"(?i)[-*+] +\*\*(?:(?:updat|creat|deprecat|initiali[sz])\w*:?\*\*|.*\]\([^()\s]*\.md\))"


def is_index(note: Document) -> bool:
    """Check whether the note holds only headings and lists of links, as OKF's `index.md` does."""
    lines = [line for line in note.body.split("\n") if line.strip() and not line.startswith((" ", "\t"))]
    if not all(re.fullmatch(_LISTING_LINE, line) for line in lines):
        return False
    if note.fields:
        return set(note.fields) == {"okf_version"}
    return bool(lines) and lines[0][0] == "#" and any(line[0] != "#" for line in lines)


def is_change_log(note: Document) -> bool:
    """Check whether the note lists changes to notes in OKF's words. A diary has the same dated headings."""
    if not re.search(r"(?m)^#+ \d{4}-\d\d-\d\d", note.prose):
        return False
    if note.fields:
        return note.type == "Log"
    if re.match(r"(?i)\s*# (?:directory|bundle) update log\b", note.prose):
        return True
    lines = [line for line in note.body.split("\n") if line.strip() and line[0] not in " \t#"]
    entries = [line for line in lines if re.match(_LOG_ENTRY, line[:500])]
    return len(entries) * 2 > len(lines)
