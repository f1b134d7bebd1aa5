"""Find the code, comments, headings, sections and inline tags in a Markdown body, all in linear time."""

import re
from collections.abc import Iterator
from itertools import islice

from secondbrain.core.errors import AmbiguousError, NotFoundError
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import fold

_FENCE = r"(?m)^([ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?)(`{3,}(?!`)(?=[^`\n]*$)|~{3,})(.*)"
_INDENTED = r"(?:\A\n?|\n\n)((?:(?: {4}|\t).*\n*)+)"
_LIST_ITEM = r"[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]"
_ATX = r"\n {0,3}(#{1,6})[ \t]+(.*)"
_UNDERLINE = r"\n {0,3}(=+|--+)[ \t]*(?=\n|\Z)"
# Obsidian's rule: letters, digits, `_`, `-`, `/` and most that is not ASCII, but not digits alone.
_TAG = r"#(?<![^\s*(]#)(?<!\]\(#)([^\s!-,.:-@\[-^`{-~\0-\x1f\x7f]+)"
_AFTER_TAG = "[\u00a1\u00ab\u00bb\u00bf\u2010-\u2027\u3001-\u3003\u3008-\u3011\uff01-\uff0f\uff1a-\uff1f]"
CODE_BLANK = "\x1a"  # stands in for code: neither a space nor a letter
_PIECES = 10_000  # strings joined at a time, as many short strings take far more memory than one long one
_MAX_CHOICES = 10  # sections listed when a name is ambiguous


class Heading(NamedTuple):
    """A heading and its span in the body."""

    level: int
    title: str
    start: int
    end: int  # of its last line, before the line end


def blank_out_code(body: str) -> str:
    """Return the body with its code blanked out. The length is the same, so offsets apply to both."""
    if "```" in body or "~~~" in body:
        body = _blank_out(body, _find_fenced_code(body))
    if "    " in body or "\t" in body:
        body = _blank_out(body, _find_indented_code(body))
    return _blank_out(body, _find_inline_code(body)) if "`" in body else body


def _blank_out(text: str, spans: Iterator[tuple[int, int]]) -> str:
    joined, pieces, done = [], [], 0
    for start, end in spans:
        pieces.append(text[done:start] + CODE_BLANK * (end - start))
        done = end
        if len(pieces) == _PIECES:
            joined.append("".join(pieces))
            pieces.clear()
    return "".join([*joined, *pieces, text[done:]])


def _find_fenced_code(body: str) -> Iterator[tuple[int, int]]:
    opening, limit, quote_end = None, 0, 0
    for fence in re.finditer(_FENCE, body):
        if opening and fence.start() >= limit:
            yield opening.start(2), limit
            opening = None
        if not opening:
            opening, limit = fence, len(body)
            shape = fence[2], fence[1].count(">"), len(fence[1].expandtabs(4))
            if ">" in fence[1]:  # a fence ends with the quotation that holds it
                if quote_end < fence.end():
                    unquoted = re.compile(r"\n(?![ \t]*>)").search(body, fence.end())
                    quote_end = unquoted.start() if unquoted else len(body)
                limit = quote_end
        elif _is_closing_fence(fence, *shape):
            yield opening.start(2), fence.end()
            opening = None
    if opening:
        yield opening.start(2), limit


def make_closing_fence(text: str) -> str:
    """Return the line that closes a code fence left open in `text`, or "" if none is open."""
    if "```" not in text and "~~~" not in text:
        return ""
    longer = f"{text}\n\n."
    for start, end in _find_fenced_code(longer):
        if end == len(longer):
            fence = re.compile(r"`+|~+").match(longer, start)
            column = start - longer.rfind("\n", 0, start) - 1
            return " " * column + (fence[0] if fence else "")
    return ""


def _is_closing_fence(fence: re.Match[str], marks: str, quotes: int, margin: int) -> bool:
    """Check whether `fence` closes the open one. A fence that is quoted or indented further is part of the code."""
    return (
        fence[2].startswith(marks)
        and not fence[3].strip()
        and not fence[1].strip(" \t>")
        and fence[1].count(">") == quotes
        and len(fence[1].expandtabs(4)) < margin + 4
    )


def _find_indented_code(body: str) -> Iterator[tuple[int, int]]:
    """Find indented code blocks. Indented text under a list item, or that is a list itself, is only nested."""
    done = 0
    for block in re.finditer(_INDENTED, body):
        paragraph = body[done : block.start()].rstrip("\n").rpartition("\n\n")[2]
        done = block.start(1)
        if not paragraph.startswith((" ", "\t")) and not re.search(f"(?m)^{_LIST_ITEM}", f"{paragraph}\n{block[1]}"):
            yield block.start(1), block.start(1) + len(block[1].rstrip("\n"))


def _find_inline_code(body: str) -> Iterator[tuple[int, int]]:
    """Find the spans between two equal runs of backticks, within a paragraph or a list item."""
    marks = re.compile(rf"`+|\n(?=[ \t]*\n|#|{_LIST_ITEM})|\Z")
    single_backticks = re.compile(r"(?<!\\)`[^`\n]+`(?!`)")
    # To stay linear, a failed search records the last position of each run in its paragraph, where none can open.
    last: dict[str, int] = {}
    at = searched = 0
    while (start := body.find("`", at)) >= 0:
        if (simple := single_backticks.match(body, start)) is not None:
            at = simple.end()
            yield start, at
            continue
        following = marks.finditer(body, start)
        run = next(following)[0]
        at = start + len(run)
        if body[start - 1 : start] == "\\" or (start < searched and last[run] == start):
            continue
        seen: dict[str, int] = {}
        for mark in following:
            if mark[0] == run:
                at = mark.end()
                yield start, at
                break
            if mark[0] in ("\n", ""):
                last, searched = seen, mark.start()
                break
            seen[mark[0]] = mark.start()


def find_comments(prose: str) -> Iterator[tuple[int, int]]:
    """Find each `%%comment%%` and `<!-- comment -->`, with its marks, in a text whose code is blanked out.

    A mark that nothing closes is taken for text.
    """
    if "%%" not in prose and "<!--" not in prose:
        return
    opener, at = re.compile("%%|<!--"), 0
    last_closer = {"%%": prose.rfind("%%"), "-->": prose.rfind("-->")}
    while opening := opener.search(prose, at):
        closer = "%%" if opening[0] == "%%" else "-->"
        at = opening.start() + 2
        if last_closer[closer] >= at:
            at = prose.index(closer, at) + len(closer)
            yield opening.start(), at


def list_headings(body: str, prose: str) -> list[Heading]:
    """List the headings of `body`. `prose` is the same text with its code blanked out."""
    return list(iter_headings(body, prose))


def iter_headings(body: str, prose: str) -> Iterator[Heading]:
    """Yield the headings one at a time, as a note may have millions. Headings in comments are skipped."""
    found = _find_hash_headings(body, prose)
    if "\n=" in prose or "\n--" in prose:
        from heapq import merge

        found = merge(found, _find_underlined_headings(body, prose), key=lambda heading: heading.start)
    return _skip_spans(found, find_comments(prose)) if "%%" in prose or "<!--" in prose else found


def _skip_spans(found: Iterator[Heading], spans: Iterator[tuple[int, int]]) -> Iterator[Heading]:
    span = next(spans, None)
    for heading in found:
        while span and span[1] <= heading.start:
            span = next(spans, None)
        if not span or heading.start < span[0]:
            yield heading


def _find_hash_headings(body: str, prose: str) -> Iterator[Heading]:
    if "#" not in prose:
        return
    for match in re.finditer(_ATX, "\n" + prose):
        title = body[match.start(2) - 1 : match.end() - 1].strip()
        if title.rstrip("#").endswith((" ", "\t")):
            title = title.rstrip("#").rstrip()
        yield Heading(len(match[1]), title, match.start(), match.end() - 1)


def _find_underlined_headings(body: str, prose: str) -> Iterator[Heading]:
    list_item = re.compile(_LIST_ITEM)
    for match in re.finditer(_UNDERLINE, prose):
        start = prose.rfind("\n", 0, match.start()) + 1
        starts_paragraph = start < 2 or prose[start - 2] == "\n"
        if starts_paragraph and prose[start].isalnum() and not list_item.match(prose, start):
            level = 2 if match[1][0] == "-" else 1
            yield Heading(level, body[start : match.start()].strip(), start, match.end())


def find_section(body: str, name: str) -> tuple[int, int]:
    """Return the span from the end of the heading `name` to the next heading of its level or above.

    `Parent#Child` chooses between headings of one name. Raises NotFoundError or AmbiguousError.
    """
    prose, wanted = blank_out_code(body), fold(name.strip())
    trail: list[tuple[Heading, str]] = []
    matches: list[list[Heading]] = []
    count, end = 0, len(body)
    for heading in iter_headings(body, prose):
        while trail and trail[-1][0].level >= heading.level:
            closed, _ = trail.pop()
            if matches and closed is matches[0][-1]:
                end = heading.start
        title = fold(heading.title)
        trail.append((heading, title))
        if wanted.endswith(title) and _is_named(trail, wanted):
            count += 1
            if count <= _MAX_CHOICES:
                matches.append([above for above, _ in trail])
    if not matches:
        known = ", ".join(f'"{heading.title}"' for heading in islice(iter_headings(body, prose), 20))
        advice = f"Its headings are {known}." if known else "It has no headings."
        raise NotFoundError(f'The note has no section "{name}". {advice}')
    if count > 1:
        choices = ", ".join('"' + "#".join(above.title for above in match) + '"' for match in matches)
        raise AmbiguousError(f'{count} sections are called "{name}": {choices}. Name one with its parent.')
    return matches[0][-1].end, end


def _is_named(trail: list[tuple[Heading, str]], name: str) -> bool:
    """Check whether `name` is the last heading of `trail`, written as `title`, `## title` or `parent#title`."""
    heading, title = trail[-1]
    if name == f"{'#' * heading.level} {title}":
        return True
    titles = [folded[: len(name) + 1] for _, folded in trail]  # cut short, as a parent's title may be of any length
    return any(name == "#".join(titles[first:]) for first in range(len(titles)))


def find_inline_tags(prose: str) -> list[str]:
    """List the `#tags` in a text whose code is blanked out, each spelling once."""
    if "#" not in prose:
        return []
    written = dict.fromkeys(re.findall(_TAG, prose))
    tags = (tag if tag.isascii() else re.split(_AFTER_TAG, tag)[0] for tag in written)
    return [tag.rstrip("/") for tag in tags if tag.strip("/-_") and not tag.isdigit()]


def is_continuation(last_line: str, addition: str) -> bool:
    """Check whether `addition` is one more item of the list, or row of the table, that `last_line` is in."""
    return any(re.match(shape, last_line) and re.match(shape, addition) for shape in (_LIST_ITEM, r"\|"))
