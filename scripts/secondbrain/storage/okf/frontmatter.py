"""Find a note's frontmatter, and read each top-level key with the span that it takes up."""

import re

from secondbrain.core import limits
from secondbrain.core.errors import LimitError
from secondbrain.core.named_tuple import NamedTuple

from .values import Plain, Value

UNCLOSED = "has frontmatter with no closing --- line; add one"
_MAX_CHARACTER_BYTES = 4  # in UTF-8
_OPENING = re.compile(r"[ \t\n]*---[ \t]*\n")
_CLOSING = re.compile(r"\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
# Most lines are a word, a list of words or a mapping of words. Reading those here spares loading the full reader.
_WORD = r"\w[-\w./@]*(?:[ :][-\w./@+]+)*"
_SIMPLE = re.compile(
    rf"(\w+): (?:(\w[^:#\n]*(?::\w[^:#\n]*)*)|\[({_WORD}(?:, {_WORD})*)\]"
    rf"|\{{ (by: {_WORD}, at: {_WORD}) \}})\n(?=\w|\Z)"
)


class FrontmatterEntry(NamedTuple):
    """A top-level key. Its span is whole lines, without the comments and blank lines that follow."""

    key: str
    value: Value
    start: int
    end: int
    opaque: bool = False  # not YAML that we understand, so `value` may be just its text as written


class Frontmatter(NamedTuple):
    """A note's parsed frontmatter.

    `start` and `end` enclose the lines between the `---` fences. With no frontmatter, all offsets are 0.
    """

    entries: list[FrontmatterEntry]
    start: int = 0
    end: int = 0
    body_start: int = 0
    problem: str = ""


def parse(text: str) -> Frontmatter:
    """Parse the frontmatter at the start of `text`.

    Past a limit, raises LimitError worded to follow the file's name.
    """
    opening = _OPENING.match(text)
    if not opening:
        return Frontmatter([])
    start = opening.end()
    closing = _CLOSING.search(text, start - 1)
    if not closing:
        unclosed = re.match(r"[\w-]+:\s", text[start : start + 100])
        return Frontmatter([], problem=UNCLOSED if unclosed else "")
    end = closing.start() + 1
    if (end - start) * _MAX_CHARACTER_BYTES > limits.FRONTMATTER_BYTES and len(
        text[start:end].encode()
    ) > limits.FRONTMATTER_BYTES:
        raise LimitError(f"has frontmatter over the limit of {limits.FRONTMATTER_BYTES // 1024} kB; shorten it")
    entries, bad_offsets = read_entries(text[:end], start)
    if not entries and (bad_offsets or text[0] != "-"):  # prose between two horizontal rules
        return Frontmatter([])
    problem = ""
    if bad_offsets:
        problem = _describe_invalid_yaml(text, bad_offsets[0])
    elif len({entry[0] for entry in entries}) < len(entries):
        problem = "repeats a frontmatter key, and the last one counts; remove the others"
    return Frontmatter(entries, start, end, closing.end(), problem)


def _describe_invalid_yaml(text: str, offset: int) -> str:
    from .yaml_reader import ODDLY_SPACED_KEY

    line = text.count("\n", 0, offset) + 1
    if odd := re.compile(ODDLY_SPACED_KEY).match(text, offset):
        return f"has a no-break or other special space after {odd[1]}: at line {line}; type a plain one"
    return f"has frontmatter that is not valid YAML at line {line}, which was read as text; quote the value"


def read_entries(text: str, at: int = 0) -> tuple[list[FrontmatterEntry], list[int]]:
    """Return the entries from offset `at` on, and the offsets of invalid YAML. A bad entry does not spoil the next."""
    entries = []
    while simple := _SIMPLE.match(text, at):
        key, word, words, pairs = simple.groups()
        value: Value
        if word:
            value = Plain(word.rstrip(" \t"))
        elif words:
            value = [*map(Plain, words.split(", "))]
        else:
            value = {pair[:2]: Plain(pair[4:]) for pair in pairs.split(", ")}
        end = simple.end()
        entries.append(FrontmatterEntry(key, value, at, end))
        at = end
    if at == len(text):
        return entries, []
    return _read_rest(text, at, entries)


def _read_rest(text: str, at: int, entries: list[FrontmatterEntry]) -> tuple[list[FrontmatterEntry], list[int]]:
    """Add the entries from offset `at` on to `entries`, using the full YAML reader."""
    from .yaml_reader import NotYamlError, OpaqueError, TooDeepError, YamlReader

    reader = YamlReader(text, at)
    bad_offsets = []
    position, indent = reader.peek()
    while position < len(text):
        start = text.rfind("\n", 0, position) + 1
        reader.at = position
        key = None
        try:
            if text[position] == "{" and not entries and isinstance(whole := reader.flow(), dict):  # JSON
                if reader.peek()[0] < len(text):
                    raise NotYamlError
                return [FrontmatterEntry(name, item, start, len(text)) for name, item in whole.items()], []
            key = reader.key()
            is_oddly_spaced = key is None
            if key is None:
                key = reader.read_oddly_spaced_key()
                bad_offsets.append(start)
            value_start = reader.at
            value = reader.value(position - start)
            if reader.peek()[1] > max(indent, position - start):
                raise NotYamlError
            entries.append(FrontmatterEntry(key, value, start, text.index("\n", reader.at) + 1, is_oddly_spaced))
        except (NotYamlError, OpaqueError) as error:
            end = _find_entry_end(text, position, indent)
            if key is not None:
                entries.append(FrontmatterEntry(key, text[value_start:end].strip(), start, end, opaque=True))
            if isinstance(error, NotYamlError) and not (key and "{{" in text[start:end]):
                bad_offsets.append(start)
            reader.at = end - 1
        except TooDeepError:
            raise LimitError(f"has frontmatter nested over {limits.FRONTMATTER_DEPTH} deep; flatten it") from None
        reader.at = text.index("\n", reader.at)
        position, _ = reader.peek()
    return entries, bad_offsets


def _find_entry_end(text: str, position: int, indent: int) -> int:
    """Find the end of the unreadable entry at `position`, with its indented lines, list items and closing brackets."""
    end = at = text.index("\n", position) + 1
    while at < len(text):
        line = text[at : text.index("\n", at) + 1]
        at += len(line)
        content = line.lstrip(" \t")
        if content[0] not in "#\n":
            if len(line) - len(content) <= indent and content[0] not in "-]}":
                break
            end = at
    return end


def read_value(text: str) -> Value:
    """Parse a value typed after `KEY=`. It stays text unless it is a number, a boolean, a date or a collection."""
    if "\n" in text or text.startswith("[["):
        return text
    try:
        entries, _ = read_entries(f"key: {text}\n")
    except LimitError as error:
        raise LimitError(f"With that value the note {error}.") from None
    value = entries[0].value
    return value if text.startswith(("[", "{", '"')) or value == text else text
