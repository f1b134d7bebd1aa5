"""Fit new text into a note's body, so that it neither repeats a heading nor harms a block that closes the old text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from secondbrain.core.advice import option
from secondbrain.core.errors import InvalidError
from secondbrain.core.paths import fold

from . import markdown
from .closing_blocks import DATA, DEFINITION, RULE, ClosingBlock, closing_blocks, find_blocks, labels_used
from .markdown import Heading

_Trail = tuple[tuple[int, str], ...]  # the level and folded title of a heading, after those of the headings above it
_COMPLETE_LANE = "**Complete**"  # the first line of a Kanban lane that ticks off its cards


def fit_section(content: str, body: str, section: str, title: str) -> str:
    """Make `content` fit under a heading: drop that heading, its parents and the note's title from its start.

    Raises InvalidError if the rest would give the note some section twice.
    """
    sent = _headings(content)
    if not sent:
        return _closed(content)
    start, end = markdown.section(body, section)
    trails = {heading.end: trail for heading, trail in _trails(_headings(body), ())}
    trail = trails[start]
    level, name = trail[-1]
    above = {fold(title), *(name for _, name in trail)}
    # A subsection may have its parent's name, and is then part of what a reader was shown.
    subsections = [_key(heading) for heading in _leading_headings(body[start:end])]
    done = 0
    for heading in _leading_headings(content):
        is_own = _key(heading)[1] == name and _key(heading) not in subsections[:1]
        if not (is_own or (heading.level <= level and _key(heading)[1] in above)):
            break
        done = heading.end
        if is_own and heading.level >= level:
            break
    known = set(trails.values())
    for heading, new_trail in _trails((heading for heading in sent if heading.start >= done), trail):
        if heading.level <= level and new_trail in known:
            raise InvalidError(
                f'The content has the heading "{heading.title}", which the note would then have twice. Give only '
                f'what goes under "{section}", or leave out {option("section")} to replace the whole text.'
            )
    return _closed(content[done:].lstrip("\n"))


def without_title(addition: str, title: str) -> str:
    """Drop a first heading that only repeats the note's title."""
    leading = _leading_headings(addition) if addition.lstrip().startswith("#") else []
    if leading and _key(leading[0]) == (1, fold(title)):
        return addition[leading[0].end :].lstrip("\r\n")
    return addition


def _headings(text: str) -> list[Heading]:
    return markdown.headings(text, markdown.without_code(text))


def _leading_headings(text: str) -> list[Heading]:
    leading, done = [], 0
    for heading in markdown.each_heading(text, markdown.without_code(text)):
        if text[done : heading.start].strip():
            break
        leading.append(heading)
        done = heading.end
    return leading


def _key(heading: Heading) -> tuple[int, str]:
    return heading.level, fold(heading.title.strip("*_: "))


def _trails(headings: Iterable[Heading], trail: _Trail) -> Iterator[tuple[Heading, _Trail]]:
    for heading in headings:
        trail = (*(above for above in trail if above[0] < heading.level), _key(heading))
        yield heading, trail


def prose_end(text: str, *, keeps_rule: bool = False) -> int:
    """Where `text` ends for a reader, who has no use for a plugin's closing data."""
    closing = closing_blocks(text, find_blocks(text, keeps_rule=keeps_rule))
    return _end_before(text, [block for block in closing if block.kind in (DATA, RULE)])


def place_addition(text: str, addition: str, body: str, *, keeps_rule: bool = False) -> tuple[int, str]:
    """Find the offset in `text`, a part of `body`, after which an addition goes.

    The addition is returned too, without any second copy of a plugin's data.
    """
    closing = closing_blocks(text, find_blocks(text, keeps_rule=keeps_rule))
    sent = find_blocks(addition) if closing else []
    if labels := {block.name for block in closing if block.kind == DEFINITION}:
        only_defines = not _without(addition, [block for block in sent if block.kind == DEFINITION]).strip()
        if only_defines or labels.isdisjoint(labels_used(body)):  # those that nothing uses are text like any other
            closing = [block for block in closing if block.kind != DEFINITION]
    if not closing:
        return len(text.rstrip("\n")), addition
    names = {block.name for block in closing if block.kind == DATA}
    addition = _without(addition, [block for block in sent if block.kind == DATA and block.name in names])
    return _end_before(text, closing), _closed(addition)


def replacement(old: str, new: str, elsewhere: str | None = None, *, keeps_rule: bool = False) -> str:
    """The text to put in the place of `old`: `new`, then whatever of `old` the note cannot do without.

    That is a plugin's closing data, and each definition that is still used. If `old` is a section, `elsewhere` is the
    rest of the body, and the comment or rule that closes the section stays too. What `new` brings itself wins.
    """
    old_blocks, new_blocks = find_blocks(old, keeps_rule=keeps_rule), find_blocks(new, keeps_rule=keeps_rule)
    closing = closing_blocks(old, old_blocks)
    if elsewhere is not None and old.partition("\n")[0] == _COMPLETE_LANE and _COMPLETE_LANE not in new:
        return replacement(old, f"{_COMPLETE_LANE}\n{new}", elsewhere, keeps_rule=keeps_rule)
    wanted = [block for block in closing if block.kind == DATA or (elsewhere is not None and block.kind != DEFINITION)]
    brought = {(block.kind, block.name) for block in closing_blocks(new, new_blocks)}
    definitions = _still_used(old, old_blocks, f"{_closed(new)}\n\n{elsewhere or ''}")
    if not definitions and all((block.kind, block.name) in brought for block in wanted):
        return new

    names = {block.name for block in wanted if block.kind == DATA}
    moving = [block for block in new_blocks if block.kind == DATA and block.name in names]
    sent = {block.name: new[block.start : block.end] for block in moving}
    pieces = [_closed(_without(new, moving)).rstrip("\r\n")]
    done = -2
    for block in definitions:  # one that stood apart must not become more of the footnote above it
        pieces += ["\n" if block.start == done + 1 else "\n\n", old[block.start : block.end]]
        done = block.end
    for block in wanted:
        if block.kind == DATA or (block.kind, block.name) not in brought:
            gap = old[_end_before(old, [block]) : block.start]
            pieces += [gap if gap.count("\n") > 1 else "\n\n", sent.get(block.name, old[block.start : block.end])]
    return "".join(pieces).lstrip("\n")


def _still_used(old: str, blocks: list[ClosingBlock], staying: str) -> list[ClosingBlock]:
    """The definitions in `old` that the text which stays uses and lacks. A footnote may use further ones."""
    unused = {block.name: block for block in reversed(blocks) if block.kind == DEFINITION}
    if not unused:
        return []
    for block in find_blocks(staying):
        if block.kind == DEFINITION:
            unused.pop(block.name, None)
    used, labels = [], labels_used(staying)
    while labels:
        if (label := labels.pop()) in unused:
            used.append(block := unused.pop(label))
            labels |= labels_used(old[block.start : block.end])
    return sorted(used)


def _end_before(text: str, blocks: list[ClosingBlock]) -> int:
    """The end of the last line that has text and comes before the blocks."""
    if not blocks:
        return len(text)
    end = blocks[0].start
    while end and text[end - 1].isspace():
        end -= 1
    return text.index("\n", end) if end else 0


def _without(text: str, blocks: list[ClosingBlock]) -> str:
    if not blocks:
        return text
    starts, ends = [0, *(block.end for block in blocks)], [*(block.start for block in blocks), len(text)]
    pieces = (text[start:end].strip("\r\n") for start, end in zip(starts, ends, strict=True))
    return "\n\n".join(filter(None, pieces))


def _closed(text: str) -> str:
    """Close a code fence that is left open, as it would swallow what follows."""
    fence = markdown.open_fence(text)
    return f"{text}\n{fence}" if fence else text
