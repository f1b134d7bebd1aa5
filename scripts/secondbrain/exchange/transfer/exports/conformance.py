"""Make a note what OKF requires: UTF-8, with frontmatter that any YAML parser reads, and a type."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime

from secondbrain.core.paths import name_of
from secondbrain.storage.okf import markdown, merge, yaml_writer
from secondbrain.storage.okf.document import DEFAULT_TYPE, Document
from secondbrain.storage.okf.frontmatter import FrontmatterEntry
from secondbrain.storage.okf.values import Plain, Value, text_of, to_json_value
from secondbrain.storage.okf.yaml_reader import NotYamlError, OpaqueError, TooDeepError, YamlReader

# Our reader is more forgiving than YAML. An entry with any of these is written again, in a form that all parsers take.
_DOUBTFUL = re.compile(
    r"[^\n -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\U00010000-\U0010ffff]"  # tabs and other controls
    r"|^(?:---|\.\.\.|%)|^[^:\n]{1000}|[|>][-+][1-9]?[-+]"
    r"|\\(?:x(?![\da-fA-F]{2})|u(?![\da-fA-F]{4})|U(?![\da-fA-F]{8}))(?=.*\")",
    re.MULTILINE,
)
_DOUBTFUL_IN_BRACKETS = re.compile(
    r"""[?"]|(?<!\w)'|[\[{,]\s*#|[\]}]#|\n(?! )(?=.)"""  # a stray mark, or a line that is not indented
    r"|[\s\[{,]:|:(?![\w/ ])|: *[\]}]"  # a colon with no key, or no value
    r"|[^\s\[{,:]\s*[\[{]"  # a collection with no colon or comma before it
)
_QUOTED = re.compile(r"""(?<=[\s\[{,])(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*')""")
_DATE = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]| +)(\d\d?):(\d\d):(\d\d)(?:\.\d*)?(?: *(?:Z|[-+](\d\d?)(?::(\d\d))?))?)?"
)
_NO_VALUE = re.compile(r"(?s)=|<<|[-+]?0[xb]_+|[-+]?\._+|[-?:](?:\s.*)?")  # left bare, these stop a parser


def is_log(note: Document) -> bool:
    """Tell whether a note is a log.md in OKF's form: entries under days, the newest first."""
    if name_of(note.path) != "log.md":
        return False
    days = [heading.title for heading in markdown.list_headings(note.body, note.prose) if heading.level == 2]
    is_dated = all(re.fullmatch(r"\d{4}-\d\d-\d\d", day) and _is_readable(day) for day in days)
    return bool(days) and is_dated and days == sorted(days, reverse=True)


def make_conformant(note: Document) -> tuple[Document, list[str]]:
    """Return the repaired note, and a description of each repair. A note that needs none keeps its bytes."""
    text, block = note.text.plain, note.frontmatter
    repairs = []
    head, rewritten = _repair_frontmatter(note)
    if rewritten:
        repairs.append(f"rewrote {', '.join(rewritten)} as valid YAML")
    if not note.field("type") or "type" in rewritten or not _is_text(note.fields["type"]):
        repairs.append(_set_type(note, head))
    fences = (text[: block.start], text[block.end : block.body_start].rstrip("\n"))
    if block.body_start and fences != ("---\n", "---"):
        repairs.append("set its --- lines right")
    if re.search(rb"\A(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)|\r(?!\n)", note.data):
        repairs.append("saved it as plain UTF-8")
    if not repairs:
        return note, []
    newline = "\r\n" if note.text.newline == "\r\n" else "\n"
    whole = f"---\n{''.join(head.values())}---\n{note.body}".replace("\n", newline)
    repaired = Document(note.path, whole.encode(), note.modified)
    return merge.mark_as_private(repaired) if note.is_private else repaired, repairs


def _repair_frontmatter(note: Document) -> tuple[dict[str | int, str], list[str]]:
    """Return the frontmatter as valid YAML, and the names of the entries that had to be rewritten.

    The YAML maps each key to its lines, and the offset of each gap between entries to the comments there.
    """
    text, block = note.text.plain, note.frontmatter
    head: dict[str | int, str] = {} if "type" in note.fields else {"type": ""}  # a new type goes first
    rewritten, at = [], block.start
    starts = [entry.start for entry in block.entries]
    is_one_mapping = len(set(starts)) < len(starts) or any(text[start] in " \t{" for start in starts)
    for entry in [*block.entries, FrontmatterEntry("", "", block.end, block.end)]:
        gap = text[at : entry.start].split("\n")[:-1]
        comments = [line if _is_comment(line) else f"# {_DOUBTFUL.sub(' ', ' ' + line).strip()}" for line in gap]
        if comments != gap:
            rewritten.append("a stray line")
        head[at] = head.get(at, "") + "".join(f"{line}\n" for line in comments)
        lines, at = text[entry.start : entry.end], entry.end
        if not lines:
            continue
        if entry.key in head:  # the last one counts
            rewritten.append(f"the repeated {entry.key}")
        if is_one_mapping or not _is_portable(entry, lines):
            rewritten.append(entry.key[:40])
            lines = yaml_writer.format_entry(entry.key[:900], _quote_unreadable(entry.value))
        head[entry.key] = lines
    return head, list(dict.fromkeys(rewritten))


def _is_comment(line: str) -> bool:
    return line.lstrip(" ")[:1] in ("", "#") and not _DOUBTFUL.search(line)


def _is_portable(entry: FrontmatterEntry, lines: str) -> bool:
    """Tell whether every YAML parser can read an entry as it is written."""
    if entry.opaque or _DOUBTFUL.search(lines) or not _is_readable(entry.key) or not _is_all_readable(entry.value):
        return False
    if re.search(r"(?s)[|>].*\n +\n", lines):  # a line of spaces sets the margin of a block of text, at any depth
        return False
    if isinstance(entry.value, str):  # a block of text with odd margins, or a line that goes on in the first column
        return lines.count("\n") == 1 or not re.search(r"\n(?: +\n|[^ \n])", lines)
    bracketed = _find_bracketed(re.sub(r" #.*", "", _QUOTED.sub("q", lines)))
    return not any(map(_DOUBTFUL_IN_BRACKETS.search, bracketed)) and _StrictReader(lines).is_valid()


class _StrictReader(YamlReader):
    """Check each value of an entry, even one that a repeated key hides from our reader but not from other parsers."""

    def is_valid(self) -> bool:
        try:
            self.key()
            self.value(0)
        except (NotYamlError, OpaqueError, TooDeepError):
            return False
        return True

    def value(self, indent: int, depth: int = 0, *, of_key: bool = True) -> Value:
        return self._check(super().value(indent, depth, of_key=of_key))

    def flow(self, depth: int = 0) -> Value:
        return self._check(super().flow(depth))

    @staticmethod
    def _check(value: Value) -> Value:
        if not _is_all_readable(value):
            raise NotYamlError
        return value


def _find_bracketed(text: str) -> Iterator[str]:
    """Yield each outermost `[...]` and `{...}`, with the character that follows it."""
    depth = start = 0
    for bracket in re.finditer(r"[\[\]{}]", text):
        if bracket[0] in "[{":
            if not depth:
                start = bracket.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield text[start : bracket.end() + 1].rstrip("\n")
    if depth:
        yield text[start:]


def _is_readable(word: str) -> bool:
    """Tell whether parsers accept a word without quotes. They fail on `2026-13-45`, which only looks like a date."""
    if date := _DATE.fullmatch(word):
        year, month, day, hour, minute, second, zone_hours, zone_minutes = map(int, date.groups("0"))
        try:
            datetime(year, month, day, hour, minute, second)
        except ValueError:
            return False
        return zone_hours * 60 + zone_minutes < 24 * 60
    return not _NO_VALUE.fullmatch(word)


def _is_all_readable(value: Value) -> bool:
    if isinstance(value, dict):
        return all(map(_is_readable, value)) and all(map(_is_all_readable, value.values()))
    if isinstance(value, list):
        return all(map(_is_all_readable, value))
    return not isinstance(value, Plain) or _is_readable(value)


def _quote_unreadable(value: Value) -> Value:
    """Turn each bare word that a parser would fail on into an ordinary string, which is written with quotes."""
    if isinstance(value, dict):
        return {key: _quote_unreadable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_quote_unreadable(item) for item in value]
    return value if _is_all_readable(value) and value not in ("...", "-.", ".") else "".join(value)


def _is_text(value: Value) -> bool:
    """Tell whether every parser reads a value as text. None does for a bare `7`, and some do not for a bare `yes`."""
    looks_typed = r"(?i)yes|no|on|off|true|false|[-+.\d][-+\w.: ]*(?<![g-su-y])|[-+]?\.(?:inf|nan)"
    return isinstance(value, str) and not (isinstance(value, Plain) and re.fullmatch(looks_typed, value))


def _set_type(note: Document, head: dict[str | int, str]) -> str:
    """Give `head` a type that is one string, and return a description of the repair."""
    old = note.fields.get("type")
    line = f"type: {yaml_writer.quote_scalar(note.type) if text_of(old) else DEFAULT_TYPE}\n"
    if isinstance(old, (list, dict)) and to_json_value(old):  # OKF has room for one word
        key = "sb_type"
        while key in head:
            key += "_"
        head["type"] = line + yaml_writer.format_entry(key, _quote_unreadable(old))
        return f"set its type to {DEFAULT_TYPE}, and kept the old value in {key}"
    head["type"] = line
    return "quoted its type" if text_of(old) else f"gave it the type {DEFAULT_TYPE}"
