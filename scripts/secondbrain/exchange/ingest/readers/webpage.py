"""Read an HTML page's text, with its headings, lists, tables and code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape

from .prose import (
    SUPERSCRIPT,
    Extract,
    Layout,
    collapse_spaces,
    escape_markdown,
    fence_code,
    format_heading,
    join_pieces,
)

_RAW_TAGS = ("script", "style", "title", "textarea", "iframe")  # what these hold is not markup
_HIDDEN_TAGS = ("nav", "svg", "template", "select", "rt")
_BLOCKS = frozenset(
    "address article aside blockquote body button caption dd details div dl dt fieldset figcaption figure footer "  # noqa: SIM905
    "form h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th tr ul".split()
)
_TABLE_PARTS = {"table": "table", "tr": "row", "td": "cell", "th": "cell"}
_MAX_TABLE_DEPTH = 20  # tables in tables
# Every branch ends at the end of the text if not before, so that no broken page is read more than once.
_MARKUP = re.compile(r"<!--|<[!?]|<(/?)([A-Za-z][^\s/>]*)")
_IN_TAG = re.compile(r"""=\s*(?:"[^"]*"?|'[^']*'?)|>|\Z""")
_ALT = r"""(?i)\salt\s*=\s*(?:"([^"]*)"|'([^']*)')"""
_CHARSET = rb"""(?i)<(?:meta\s[^<>]{0,500}?charset|\?xml\s[^<>]{0,100}?encoding)\s*=\s*["']?\s*([\w.:-]+)"""


def find_declared_encoding(data: bytes) -> str:
    """Return the encoding that a page's `meta` tag or XML declaration names, or ""."""
    found = re.search(_CHARSET, data[: 2**16])
    label = found[1].decode() if found else ""
    return "utf-8" if label.lower().startswith("utf") else label  # what can be read as ASCII is not UTF-16


def read(html: str) -> Extract:
    """Return a page's title and its visible text, without navigation."""
    page = _Page(html, _HIDDEN_TAGS)
    if page.open_hidden_tags:  # a tag that is never closed must not hide the rest
        page = _Page(html, ())
    return Extract(page.layout.render(), page.title)


def _tokenize(html: str) -> Iterator[tuple[str, str]]:
    """Yield each tag, such as `p` or `/p`, with its attributes or raw content. Text comes with the tag "".

    html.parser is not used: in many Python versions it takes quadratic time on broken pages, and raises on some.
    """
    at = 0
    while found := _MARKUP.search(html, at):
        yield "", html[at : found.start()]
        if not found[2]:
            closing = "-->" if found[0] == "<!--" else ">"
            end = html.find(closing, found.start() + 2)
            at = len(html) if end < 0 else end + len(closing)
            continue
        at = next(mark for mark in _IN_TAG.finditer(html, found.end()) if mark[0] in (">", "")).end()
        tag, inside = found[1] + found[2].lower(), html[found.end() : at]
        if tag in _RAW_TAGS and not inside.endswith("/>"):
            close = re.compile(rf"(?i)</{tag}\b").search(html, at)
            end = close.start() if close else len(html)
            inside = html[at:end]
            at = end
        yield tag, inside
    yield "", html[at:]


class _Page:
    """Lay out a page's text, leaving out what is inside the tags in `hidden_tags`."""

    def __init__(self, html: str, hidden_tags: tuple[str, ...]) -> None:
        self.layout, self.title = Layout(), ""
        self.open_hidden_tags: list[str] = []
        self._pieces: list[str] = []
        self._level = self._tables = 0
        self._is_code = self._is_item = False
        for tag, inside in _tokenize(html):
            if tag in hidden_tags and not inside.endswith("/>"):
                self.open_hidden_tags.append(tag)
            elif not self.open_hidden_tags:
                self._add_token(tag, inside)
            elif tag == f"/{self.open_hidden_tags[-1]}":
                self.open_hidden_tags.pop()
        self._flush()

    def _add_token(self, tag: str, inside: str) -> None:
        if not tag:
            self._pieces.append(_unescape(inside) if self._is_code else re.sub(r"\s+", " ", _unescape(inside)))
        elif tag == "sup":
            self._pieces.append(SUPERSCRIPT)
        elif tag == "title":
            self.title = self.title or collapse_spaces(_unescape(inside))
        elif tag == "br" or (self._is_code and tag in ("/div", "/p")):
            self._pieces.append("\n")
        elif tag == "img" and (alt := re.search(_ALT, inside)):
            self._pieces.append(f" {collapse_spaces(_unescape(alt[1] or alt[2] or ''))} ")
        elif tag.lstrip("/") in _BLOCKS and not (self._is_code and tag in ("div", "p")):
            self._flush()
            self._is_code = tag == "pre"
            self._is_item = tag == "li" or (self._is_item and tag != "/li")
            self._level = int(tag[1]) if re.fullmatch("h[1-6]", tag) else 0
            self._track_tables(tag)

    def _track_tables(self, tag: str) -> None:
        if tag == "table":
            self._tables += 1
        if self._tables <= _MAX_TABLE_DEPTH and tag in _TABLE_PARTS:
            self.layout.open(_TABLE_PARTS[tag])
        elif self._tables and tag == "/table":
            if self._tables <= _MAX_TABLE_DEPTH:
                self.layout.close_table()
            self._tables -= 1

    def _flush(self) -> None:
        text, self._pieces = join_pieces(self._pieces), []
        if not text.strip():
            return
        if self._is_code:
            self.layout.add(fence_code(text))
        elif self._level:
            self.layout.add(format_heading(self._level, text.rstrip("¶# ")))  # the link that generators put after each
        else:
            bullet = "- " if self._is_item else ""
            self.layout.add(bullet + escape_markdown("\n".join(map(collapse_spaces, text.strip().split("\n")))))
        self._is_item = False


def _unescape(text: str) -> str:
    return unescape(re.sub(r"&#\d{12,}", "\ufffd", text)) if "&" in text else text  # Python refuses a huge number
