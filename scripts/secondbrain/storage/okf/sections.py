"""Fit new text into a note's body, so that it neither repeats a heading nor harms a block that closes the old text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from secondbrain.core.advice import option
from secondbrain.core.errors import InvalidError
from secondbrain.core.paths import fold

from . import markdown
from .closing_blocks import DATA, DEFINITION, RULE, ClosingBlock, find_blocks, find_used_labels, select_closing
from .markdown import Heading

_Trail = tuple[tuple[int, str], ...]  # the level and folded title of a heading, after those of the headings above it
_COMPLETE_LANE = "**Complete**"  # the first line of a Kanban lane that ticks off its cards


def fit_section(content: str, body: str, section: str, title: str) -> str:
    """Make `content` fit under a heading: drop that heading, its parents and the note's title from its start.

    Raises InvalidError if the rest would give the note some section twice.
    """
    new_headings = _find_headings(content)
    if not new_headings:
        return _close_fence(content)
    start, end = markdown.find_section(body, section)
    trails = {heading.end: trail for heading, trail in _iter_trails(_find_headings(body), ())}
    trail = trails[start]
    level, name = trail[-1]
    above = {fold(title), *(name for _, name in trail)}
    # A subsection may have its parent's name, and is then part of what a reader was shown.
    subsections = [_make_key(heading) for heading in _find_leading_headings(body[start:end])]
    done = 0
    for heading in _find_leading_headings(content):
        is_own = _make_key(heading)[1] == name and _make_key(heading) not in subsections[:1]
        if not (is_own or (heading.level <= level and _make_key(heading)[1] in above)):
            break
        done = heading.end
        if is_own and heading.level >= level:
            break
    known = set(trails.values())
    for heading, new_trail in _iter_trails((heading for heading in new_headings if heading.start >= done), trail):
        if heading.level <= level and new_trail in known:
            raise InvalidError(
                f'The content has the heading "{heading.title}", which the note would then have twice. Give only '
                f'what goes under "{section}", or leave out {option("section")} to replace the whole text.'
            )
    return _close_fence(content[done:].lstrip("\n"))


def drop_title(addition: str, title: str) -> str:
    """Drop a first heading that only repeats the note's title."""
    leading = _find_leading_headings(addition) if addition.lstrip().startswith("#") else []
    if leading and _make_key(leading[0]) == (1, fold(title)):
        return addition[leading[0].end :].lstrip("\r\n")
    return addition


def _find_headings(text: str) -> list[Heading]:
    return markdown.list_headings(text, markdown.blank_out_code(text))


def _find_leading_headings(text: str) -> list[Heading]:
    leading, done = [], 0
    for heading in markdown.iter_headings(text, markdown.blank_out_code(text)):
        if text[done : heading.start].strip():
            break
        leading.append(heading)
        done = heading.end
    return leading


def _make_key(heading: Heading) -> tuple[int, str]:
    return heading.level, fold(heading.title.strip("*_: "))


def _iter_trails(headings: Iterable[Heading], trail: _Trail) -> Iterator[tuple[Heading, _Trail]]:
    """Yield each heading with its trail. `trail` is that of the heading before the first."""
    for heading in headings:
        trail = (*(above for above in trail if above[0] < heading.level), _make_key(heading))
        yield heading, trail


def find_prose_end(text: str, *, keeps_rule: bool = False) -> int:
    """Return the offset at which `text` ends for a reader: before any plugin data that closes it."""
    closing = select_closing(text, find_blocks(text, keeps_rule=keeps_rule))
    return _find_end_before(text, [block for block in closing if block.kind in (DATA, RULE)])


def place_addition(text: str, addition: str, body: str, *, keeps_rule: bool = False) -> tuple[int, str]:
    """Find the offset in `text`, a part of `body`, after which an addition goes.

    The addition is returned too, without any second copy of a plugin's data.
    """
    closing = select_closing(text, find_blocks(text, keeps_rule=keeps_rule))
    added_blocks = find_blocks(addition) if closing else []
    if labels := {block.name for block in closing if block.kind == DEFINITION}:
        only_defines = not _remove_blocks(
            addition, [block for block in added_blocks if block.kind == DEFINITION]
        ).strip()
        if only_defines or labels.isdisjoint(find_used_labels(body)):  # unused definitions are ordinary text
            closing = [block for block in closing if block.kind != DEFINITION]
    if not closing:
        return len(text.rstrip("\n")), addition
    names = {block.name for block in closing if block.kind == DATA}
    addition = _remove_blocks(addition, [block for block in added_blocks if block.kind == DATA and block.name in names])
    return _find_end_before(text, closing), _close_fence(addition)


def build_replacement(old: str, new: str, elsewhere: str | None = None, *, keeps_rule: bool = False) -> str:
    """Return the text that replaces `old`: `new`, followed by the parts of `old` that the note still needs.

    Those are a plugin's closing data, and each definition that is still used. If `old` is a section, `elsewhere` is the
    rest of the body, and the comment or rule that closes the section stays too. A block in `new` wins over its old
    copy.
    """
    old_blocks = find_blocks(old, keeps_rule=keeps_rule)
    new_blocks = find_blocks(new, keeps_rule=keeps_rule)
    closing = select_closing(old, old_blocks)
    if elsewhere is not None and old.partition("\n")[0] == _COMPLETE_LANE and _COMPLETE_LANE not in new:
        return build_replacement(old, f"{_COMPLETE_LANE}\n{new}", elsewhere, keeps_rule=keeps_rule)
    wanted = [block for block in closing if block.kind == DATA or (elsewhere is not None and block.kind != DEFINITION)]
    closing_in_new = {(block.kind, block.name) for block in select_closing(new, new_blocks)}
    definitions = _find_needed_definitions(old, old_blocks, f"{_close_fence(new)}\n\n{elsewhere or ''}")
    if not definitions and all((block.kind, block.name) in closing_in_new for block in wanted):
        return new

    names = {block.name for block in wanted if block.kind == DATA}
    moving = [block for block in new_blocks if block.kind == DATA and block.name in names]
    new_data = {block.name: new[block.start : block.end] for block in moving}
    pieces = [_close_fence(_remove_blocks(new, moving)).rstrip("\r\n")]
    next_line = None
    for block in definitions:  # keep the blank line before one, or it would become part of the footnote above it
        pieces += ["\n" if block.start == next_line else "\n\n", old[block.start : block.end]]
        next_line = block.end + 1
    for block in wanted:
        if block.kind == DATA or (block.kind, block.name) not in closing_in_new:
            gap = old[_find_end_before(old, [block]) : block.start]
            pieces += [gap if gap.count("\n") > 1 else "\n\n", new_data.get(block.name, old[block.start : block.end])]
    return "".join(pieces).lstrip("\n")


def _find_needed_definitions(old: str, blocks: list[ClosingBlock], staying: str) -> list[ClosingBlock]:
    """List the definitions in `old` that the `staying` text uses but lacks. A footnote may use further ones."""
    unused = {block.name: block for block in reversed(blocks) if block.kind == DEFINITION}
    if not unused:
        return []
    for block in find_blocks(staying):
        if block.kind == DEFINITION:
            unused.pop(block.name, None)
    used, labels = [], find_used_labels(staying)
    while labels:
        if (label := labels.pop()) in unused:
            block = unused.pop(label)
            used.append(block)
            labels |= find_used_labels(old[block.start : block.end])
    return sorted(used)


def _find_end_before(text: str, blocks: list[ClosingBlock]) -> int:
    """Find the end of the last line of text before the blocks."""
    if not blocks:
        return len(text)
    end = blocks[0].start
    while end and text[end - 1].isspace():
        end -= 1
    return text.index("\n", end) if end else 0


def _remove_blocks(text: str, blocks: list[ClosingBlock]) -> str:
    if not blocks:
        return text
    starts = [0] + [block.end for block in blocks]
    ends = [block.start for block in blocks] + [len(text)]
    pieces = (text[start:end].strip("\r\n") for start, end in zip(starts, ends, strict=True))
    return "\n\n".join(filter(None, pieces))


def _close_fence(text: str) -> str:
    """Close a code fence that is left open, as it would swallow what follows."""
    fence = markdown.make_closing_fence(text)
    return f"{text}\n{fence}" if fence else text
