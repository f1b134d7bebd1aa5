"""An HTML page's words, with its headings, lists, tables and code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape

from .prose import RAISED, Extract, Layout, fenced, heading, joined, literal, one_line

_RAW = ("script", "style", "title", "textarea", "iframe")  # what these hold is not markup
_UNSEEN = ("nav", "svg", "template", "select", "rt")
_BLOCKS = frozenset(
    "address article aside blockquote body button caption dd details div dl dt fieldset figcaption figure footer "  # noqa: SIM905
    "form h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th tr ul".split()
)
_TABLE_PARTS = {"table": "table", "tr": "row", "td": "cell", "th": "cell"}
_DEEPEST = 20  # tables in tables
# Every branch ends at the end of the text if not before, so that no broken page is read more than once.
_MARKUP = re.compile(r"<!--|<[!?]|<(/?)([A-Za-z][^\s/>]*)")
_IN_TAG = re.compile(r"""=\s*(?:"[^"]*"?|'[^']*'?)|>|\Z""")
_ALT = r"""(?i)\salt\s*=\s*(?:"([^"]*)"|'([^']*)')"""
_CHARSET = rb"""(?i)<(?:meta\s[^<>]{0,500}?charset|\?xml\s[^<>]{0,100}?encoding)\s*=\s*["']?\s*([\w.:-]+)"""


def declared_encoding(data: bytes) -> str:
    found = re.search(_CHARSET, data[: 2**16])
    label = found[1].decode() if found else ""
    return "utf-8" if label.lower().startswith("utf") else label  # what can be read as ASCII is not UTF-16


def read(html: str) -> Extract:
    page = _Page(html, _UNSEEN)
    if page.unseen:  # a tag that is never closed must not hide the rest
        page = _Page(html, ())
    return Extract(page.layout.text(), page.title)


def _tokens(html: str) -> Iterator[tuple[str, str]]:
    """A tag, such as `p` or `/p`, with its attributes or raw content; or no tag, with text.

    html.parser takes quadratic time on broken pages in many Python versions, and raises on some.
    """
    at = 0
    while found := _MARKUP.search(html, at):
        yield "", html[at : found.start()]
        if not found[2]:
            closing = "-->" if found[0] == "<!--" else ">"
            at = len(html) if (end := html.find(closing, found.start() + 2)) < 0 else end + len(closing)
            continue
        at = next(mark for mark in _IN_TAG.finditer(html, found.end()) if mark[0] in (">", "")).end()
        tag, inside = found[1] + found[2].lower(), html[found.end() : at]
        if tag in _RAW and not inside.endswith("/>"):
            close = re.compile(rf"(?i)</{tag}\b").search(html, at)
            inside = html[at : (at := close.start() if close else len(html))]
        yield tag, inside
    yield "", html[at:]


class _Page:
    def __init__(self, html: str, hiding: tuple[str, ...]) -> None:
        self.layout, self.title = Layout(), ""
        self.unseen: list[str] = []
        self._pieces: list[str] = []
        self._level = self._tables = 0
        self._is_code = self._is_item = False
        for tag, inside in _tokens(html):
            if tag in hiding and not inside.endswith("/>"):
                self.unseen.append(tag)
            elif not self.unseen:
                self._take(tag, inside)
            elif tag == f"/{self.unseen[-1]}":
                self.unseen.pop()
        self._flush()

    def _take(self, tag: str, inside: str) -> None:
        if not tag:
            self._pieces.append(_unescaped(inside) if self._is_code else re.sub(r"\s+", " ", _unescaped(inside)))
        elif tag == "sup":
            self._pieces.append(RAISED)
        elif tag == "title":
            self.title = self.title or one_line(_unescaped(inside))
        elif tag == "br" or (self._is_code and tag in ("/div", "/p")):
            self._pieces.append("\n")
        elif tag == "img" and (alt := re.search(_ALT, inside)):
            self._pieces.append(f" {one_line(_unescaped(alt[1] or alt[2] or ''))} ")
        elif tag.lstrip("/") in _BLOCKS and not (self._is_code and tag in ("div", "p")):
            self._flush()
            self._is_code = tag == "pre"
            self._is_item = tag == "li" or (self._is_item and tag != "/li")
            self._level = int(tag[1]) if re.fullmatch("h[1-6]", tag) else 0
            self._in_table(tag)

    def _in_table(self, tag: str) -> None:
        self._tables += tag == "table"
        if self._tables <= _DEEPEST and tag in _TABLE_PARTS:
            self.layout.open(_TABLE_PARTS[tag])
        elif self._tables and tag == "/table":
            if self._tables <= _DEEPEST:
                self.layout.close_table()
            self._tables -= 1

    def _flush(self) -> None:
        text, self._pieces = joined(self._pieces), []
        if not text.strip():
            return
        if self._is_code:
            self.layout.add(fenced(text))
        elif self._level:
            self.layout.add(heading(self._level, text.rstrip("¶# ")))  # the link that generators put after each
        else:
            self.layout.add("- " * self._is_item + literal("\n".join(map(one_line, text.strip().split("\n")))))
        self._is_item = False


def _unescaped(text: str) -> str:
    return unescape(re.sub(r"&#\d{12,}", "\ufffd", text)) if "&" in text else text  # Python refuses a huge number
