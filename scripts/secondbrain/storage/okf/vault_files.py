"""Repoint the references to notes in Obsidian's other files: canvases, bases, bookmarks and template settings.

Only the references change. Every other byte of a file stays as it was.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from itertools import accumulate

from secondbrain.core.errors import InvalidError, RefusedError
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import name_of

from . import links, markdown
from .links import NoteLink
from .relink import Retarget, plan_link_edits
from .text import Splice, Text

SETTINGS_FOLDER = ".obsidian"
# For each JSON file, by its suffix or its name among the settings: the key that holds a path from the vault's root,
# and the key that holds Markdown.
_DOCUMENT_KEYS = {".canvas": ("file", "text"), ".excalidraw": (None, "link")}
_SETTINGS_KEYS = {
    "bookmarks.json": ("path", None),
    "starred.json": ("path", None),
    "daily-notes.json": ("template", None),
    "note-composer.json": ("template", None),
    "zk-prefixer.json": ("template", None),
}
SETTINGS_FILES = tuple(_SETTINGS_KEYS)
SUFFIXES = (*_DOCUMENT_KEYS, ".base")

_JSON_STRING = r'"([^"\\]*(?:\\.[^"\\]*)*)"'
_JSON_CHARACTER = r"(?is)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|."
# In a base's filter or formula: `link("Atlas")`, `file.hasLink("Atlas")` or `file.path == "Work/Atlas.md"`.
_BASE_ARGUMENT = (
    r"""(?:\b(?:link|file|hasLink)\(|(?P<path>\bfile\.path *[!=]=)) *(?P<quote>\\?"|''?)"""
    r"(?P<target>[^\n\[\]#|]{1,1000}?)(?:#[^\n]{0,200}?)?(?P=quote)"
)


class Repointing(NamedTuple):
    """Two callbacks that each return a reference's new target, or None to leave it alone."""

    link: Retarget
    path: Callable[[str], str | None]  # from the vault's root


def repoint_references(path: str, data: bytes, repointing: Repointing) -> bytes:
    """Return the file's bytes with its references updated.

    Raises InvalidError or RefusedError, with the cause alone.
    """
    text, name = Text(data), name_of(path).lower()
    if name.endswith(".base"):
        splices = list(_plan_base_edits(text.plain, repointing))
    else:
        path_key, markdown_key = _SETTINGS_KEYS.get(name) or _DOCUMENT_KEYS[name[name.rindex(".") :]]
        splices = list(_plan_json_edits(text.plain, path_key, markdown_key, repointing))
    return text.splice(splices) if splices else data


def _plan_json_edits(
    text: str, path_key: str | None, markdown_key: str | None, repointing: Repointing
) -> Iterator[Splice]:
    if not any(re.search(rf'"{key}"\s*:\s*"', text) for key in (path_key, markdown_key) if key):
        return  # a drawing with no links may be megabytes of pictures
    for key, string in _iter_json_strings(text):
        if key not in (path_key, markdown_key):
            continue
        value = json.loads(string[0], strict=False)
        if key == markdown_key:
            splices = plan_link_edits(
                value, links.list_links_in(value, markdown.blank_out_code(value)), repointing.link
            )
        else:
            new = repointing.path(value)
            splices = [Splice(0, len(value), new)] if new else []
        if splices:
            offsets = list(accumulate(map(len, re.findall(_JSON_CHARACTER, string[1])), initial=string.start(1)))
            for start, end, target in splices:
                yield Splice(offsets[start], offsets[end], json.dumps(target, ensure_ascii=False)[1:-1])


def _iter_json_strings(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each string that is the value of a key, with that key."""
    try:
        json.loads(text.strip() or "{}", strict=False)
    except (ValueError, RecursionError):
        raise InvalidError("it is not valid JSON") from None
    previous = None
    for string in re.finditer(_JSON_STRING, text):
        if previous and text[previous.end() : string.start()].strip() == ":":
            yield previous[1], string
        previous = string


def _plan_base_edits(text: str, repointing: Repointing) -> Iterator[Splice]:
    start = 0
    for line in text.split("\n"):
        is_single_quoted = bool(re.match(r"\s*(?:- |[^:'\"(]+: ) *'", line))
        wikilinks = [link for link in links.list_links_in(line, line) if link.form == links.WIKI]
        splices = [*plan_link_edits(line, wikilinks, repointing.link), *_plan_argument_edits(line, repointing)]
        for first, last, target in splices:
            if set(target) & set('"\\') or ("'" in target and '"' not in line):
                raise RefusedError("the new name does not fit between its quotes")
            yield Splice(start + first, start + last, target.replace("'", "''") if is_single_quoted else target)
        start += len(line) + 1


def _plan_argument_edits(line: str, repointing: Repointing) -> Iterator[Splice]:
    for match in re.finditer(_BASE_ARGUMENT, line):
        old = match["target"].replace("''", "'")
        start, end = match.span("target")
        new = repointing.path(old) if match["path"] else repointing.link(NoteLink(old, links.WIKI, "link", start, end))
        if new:
            yield Splice(start, end, new)
