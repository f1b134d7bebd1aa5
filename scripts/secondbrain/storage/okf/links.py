"""Find links, in a body and in frontmatter, as they were written."""

import re
from collections.abc import Callable, Iterator

from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import NOTE_SUFFIXES

from .frontmatter import FrontmatterEntry
from .values import Value, field_of, items_of, text_of

WIKI, MARKDOWN, PATH = "wiki", "markdown", "path"
RELATIONS, SUPERSEDES = "sb_relations", "sb_supersedes"

_WIKILINK = re.compile(r"\[\[([^\[\]\n|#]*)(?:[|#][^\[\]\n]*)?\]\]")
_INLINE = (  # bounded, or a picture pasted in as a `data:` address costs memory for each of its characters
    r"\]\([ \t]*(?:<([^<>\n]*)>|((?:[^\s()<]|\([^\s()]*\)){1,2000}))"
    r"""(?:[ \t]+(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\([^\n()]{0,500}\)))?[ \t]{0,9}\)"""
)
_DEFINITION = r"""(?m)^ {0,3}\[(?!\^)[^\[\]\n]+\]:[ \t]*(?:<([^<>\n]*)>|([^\s<]\S*))(?:[ \t]+["'(].*)?[ \t]*$"""
_PATH_KEYS = ("resource", "computation")  # where OKF puts a bare path
_MAX_TARGET = 1000


class NoteLink(NamedTuple):
    """A link as it was written. Its `form` is WIKI, MARKDOWN or PATH."""

    target: str  # without its heading, block or label
    form: str
    relation: str
    start: int  # the span of the target in the text that was searched
    end: int
    id: str = ""
    strength: float | None = None


def list_links_in(text: str, prose: str, relation: str = "") -> list[NoteLink]:
    """List the links in `text`. `prose` is the same text with its code blanked out."""
    return list(iter_links(text, prose, relation))


def iter_links(text: str, prose: str, relation: str = "") -> Iterator[NoteLink]:
    """Yield the links that `list_links_in` lists, one at a time, as a note may have millions."""
    for match in _WIKILINK.finditer(prose):
        start, end = match.span(1)
        written = text[start:end]
        before = prose[start - 3 : start - 2]  # the character before `[[`
        target = written.rstrip("\\").strip()  # in a table, the bar before a label is escaped
        if target and before != "\\" and len(target) < _MAX_TARGET:
            start += written.index(target)
            kind = relation or ("embed" if before == "!" else "link")
            yield NoteLink(target, WIKI, kind, start, start + len(target))
    for marker, pattern in (("](", _INLINE), ("]:", _DEFINITION)):
        if marker in prose:
            yield from _find_markdown_links(text, prose, pattern, relation or "link")


def _find_markdown_links(text: str, prose: str, pattern: str, relation: str) -> Iterator[NoteLink]:
    # A link needs a `[` anywhere earlier in its paragraph. A limit on the distance would let a rename hide a link.
    has_bracket = False
    searched = 0
    for match in re.finditer(pattern, prose):
        start, end = match.span(1 if match[1] is not None else 2)
        written = text[start:end].partition("#")[0]
        if (paragraph := prose.rfind("\n\n", searched, start)) >= 0:
            has_bracket = False
            searched = paragraph
        has_bracket = has_bracket or prose.find("[", searched, start) >= 0
        searched = start
        holds_another = "[[" in written or "](" in written  # only the inner link counts, so none overlap
        if has_bracket and not holds_another and 0 < len(written) < _MAX_TARGET and not is_url(written):
            yield NoteLink(_unquote(written), MARKDOWN, relation, start, start + len(written))


def is_url(target: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]*:|//", target))


def _unquote(target: str) -> str:
    if "\\" not in target and "%" not in target:
        return target
    target = re.sub(r"\\([^\w\s]|_)", r"\1", target)
    return re.sub(
        r"(?:%[0-9A-Fa-f]{2})+", lambda run: bytes.fromhex(run[0].replace("%", "")).decode(errors="replace"), target
    )


def list_entry_links(entry: FrontmatterEntry) -> list[NoteLink]:
    """List the links under one frontmatter key. The key names the relation."""
    found: list[NoteLink] = []

    def collect(text: str, links: list[NoteLink]) -> str:
        found.extend(links)
        return text

    map_links(entry.key, entry.value, collect)
    return found


def map_links(key: str, value: Value, change: Callable[[str, list[NoteLink]], str]) -> Value:
    """Return the value of `key`, with `change` applied to each string in it that holds links."""
    if key == RELATIONS:
        changed = [_map_relation(item, change) for item in items_of(value)]
        return changed if isinstance(value, list) or not changed else changed[0]
    return _map_value(value, key, "source" if key == "sources" else key.removeprefix("sb_"), change)


def _map_value(value: Value, key: str, relation: str, change: Callable[[str, list[NoteLink]], str]) -> Value:
    if isinstance(value, dict):
        return {name: _map_value(item, name, relation, change) for name, item in value.items()}
    if isinstance(value, list):
        if name := _read_bare_wikilink(value):
            wikilink = f"[[{name}]]"
            changed = change(wikilink, list_links_in(wikilink, wikilink, relation))
            return [[changed[2:-2]]]
        return [_map_value(item, key, relation, change) for item in value]
    links = list_links_in(value, value, relation) if "[" in value else []
    if not links and key == SUPERSEDES and text_of(value):
        links = [NoteLink(str(value), PATH, relation, 0, len(value), id=str(value))]
    elif not links and key in _PATH_KEYS and value.lower().endswith(NOTE_SUFFIXES) and not is_url(value):
        links = [NoteLink(str(value), PATH, relation, 0, len(value))]
    return change(value, links) if links else value


def _read_bare_wikilink(value: list[Value]) -> str:
    """Return the target of an unquoted wikilink, or "". YAML reads `up: [[Home]]` as a list in a list."""
    inner = value[0] if len(value) == 1 else None
    return text_of(inner[0]) if isinstance(inner, list) and len(inner) == 1 else ""


def _read_relation_target(item: Value) -> str:
    to = item.get("to", "") if isinstance(item, dict) else item
    return f"[[{_read_bare_wikilink(to)}]]" if isinstance(to, list) else text_of(to)


def read_relation_link(item: Value) -> NoteLink | None:
    """Return the link in one item of `sb_relations`, or None if the item names no note."""
    text = _read_relation_target(item)
    note_id, relation = field_of(item, "id"), field_of(item, "type") or "references"
    if not text and not note_id:
        return None
    link = next(iter(list_links_in(text, text, relation)), NoteLink(text or note_id, PATH, relation, 0, len(text)))
    strength = field_of(item, "strength")
    number = float(strength) if re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,20}", strength) else None
    return link._replace(id=note_id or (text if link.form == PATH else ""), strength=number)


def _map_relation(item: Value, change: Callable[[str, list[NoteLink]], str]) -> Value:
    link = read_relation_link(item)
    if link is None:
        return item
    text = _read_relation_target(item)
    changed = change(text, [link])
    if changed == text:
        return item
    return {**item, "to": changed} if isinstance(item, dict) else changed
