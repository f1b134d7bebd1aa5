"""Read the `key:: value` properties that Logseq and Obsidian's Dataview keep in a note's body."""

import re
from collections.abc import Iterator

from .markdown import CODE_BLANK

# On a line of its own, which may be quoted, listed or bold; or, as Dataview allows, in brackets within a sentence.
_KEY = r"[*_]{0,3}([A-Za-z][\w-]{0,60}?)[*_]{0,3} ?"
_ON_A_LINE = rf"(?m)^[ \t>]*(?:(?:[-*+]|\d{{1,9}}[.)])[ \t]+)?{_KEY}::(.*)"
_IN_BRACKETS = rf"[\[(]{_KEY}::((?:\[\[[^\]\n]{{0,200}}\]\]|[^\])\n]){{0,200}})"
_PAGE_PROPERTY = r"(?:- |  )?([\w.-]+)::(?: (.*))?(?:\n|\Z)"
_BRACKETED_TAG = r"#\[\[(?<![^\s*(,]#\[\[)([^\[\]\n]{1,200})\]\]"
_ITEM = r"\[\[([^\[\]]*)\]\]|([^,\uff0c\[\]]+)"


def iter_properties(prose: str) -> Iterator[tuple[str, str]]:
    """Yield each property in the text, as its key in lower case and its value as written."""
    if "::" in prose:
        for pattern in (_ON_A_LINE, _IN_BRACKETS):
            yield from ((found[1].lower(), found[2].strip(" \t*_")) for found in re.finditer(pattern, prose))


def read_page_properties(body: str) -> dict[str, str]:
    """Read the properties on a body's first lines. In Logseq those describe the page, and not one block of it."""
    found: dict[str, str] = {}
    if "::" not in body[:100]:
        return found
    pattern = re.compile(_PAGE_PROPERTY)
    at = len(body) - len(body.lstrip("\n"))
    while line := pattern.match(body, at):
        if found and line[0].startswith("- "):  # the next block begins
            break
        found[line[1].lower()] = (line[2] or "").strip()
        at = line.end()
    return found


def split_items(value: str) -> list[str]:
    """Split a value such as `one, [[two, too]] #three` into its names."""
    names = []
    for linked, bare in re.findall(_ITEM, value):
        names += [linked] if linked else re.split(r"(?:^|\s)#", bare)
    return [name for written in names if (name := " ".join(written.strip("\"' \t").split()))]


def find_tags(prose: str) -> list[str]:
    """List the tags that are written as `tags:: one, two` or as `#[[two words]]`."""
    # One character is found many times faster than several, so it is looked for first.
    has_property = ":" in prose and "::" in prose
    has_bracketed_tag = "#" in prose and "#[[" in prose
    if not (has_property or has_bracketed_tag):
        return []
    tags = [tag for key, value in iter_properties(prose) if key in ("tags", "tag") for tag in split_items(value)]
    tags += [tag.strip() for tag in re.findall(_BRACKETED_TAG, prose)]
    return [tag for tag in dict.fromkeys(tags) if tag and CODE_BLANK not in tag]
