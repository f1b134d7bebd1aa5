"""Read SubRip, WebVTT, SubViewer and SubStation subtitles."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from html import unescape

from secondbrain.core.errors import InvalidError

from .prose import Extract, collapse_spaces, escape_markdown, join_paragraphs, tidy

_TIME = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,:]\d{1,3})?"
_TIMING = rf"(?m)^[ \t]*{_TIME}(?:[ \t]*-{{1,2}} ?>[ \t]*|,)(?=\d{{1,3}}:\d)(?:{_TIME})?.*$"
_DIALOGUE = rf"(?m)^Dialogue:[^,\n]*, ?{_TIME},(?:[^,\n]*,){{7}}(.*)"
_STYLING = r"</?(?:[ibuc]|v|font|lang|ruby|rt|\d)(?:[\d\s.:][^<>]{0,200})?>|\{\\[^{}]{0,500}\}"
_SECTION_SECONDS = 60
_SENTENCE_ENDS = tuple('.?!。？！"”')
Cue = tuple[float, str]  # the start in seconds, and the text


def read(text: str) -> Extract:
    """Return the spoken text, under a heading for each minute or so."""
    text = tidy(text)
    cues = [*_parse_cues(text), *sorted(_parse_dialogue(text), key=lambda cue: cue[0])]
    if not cues and text.strip():
        raise InvalidError("it has no subtitle with a time; if it is plain text, rename it to .txt")
    return Extract(format_timeline(cues))


def _parse_seconds(found: re.Match[str], hours_group: int = 1) -> int:
    """Convert a matched time to seconds. `hours_group` is the number of the time's first group."""
    return (
        int(found[hours_group] or 0) * 3600 + int(found[hours_group + 1] or 0) * 60 + int(found[hours_group + 2] or 0)
    )


def _parse_dialogue(text: str) -> Iterator[Cue]:
    """Yield each line of a SubStation file, with its start time."""
    for found in re.finditer(_DIALOGUE, text):
        yield _parse_seconds(found), re.sub(r"\\[Nnh]", " ", re.sub(_STYLING, "", found[4]))


def _parse_cues(text: str) -> Iterator[Cue]:
    """Yield each line of a SubRip, WebVTT or SubViewer file, with its start time."""
    timings = list(re.finditer(_TIMING, text))
    is_webvtt = text.startswith("WEBVTT")
    last, shown_until = "", 0
    for timing, end in zip(timings, [*(later.start() for later in timings[1:]), len(text)], strict=False):
        spoken = text[timing.end() : end]
        if _parse_seconds(timing) > shown_until:  # after a pause, the same words were really said again
            last = ""
        shown_until = _parse_seconds(timing, 4)
        if is_webvtt:  # a comment or the next cue's name may follow the blank line
            spoken = spoken.partition("\n\n")[0]
        lines = [line for line in spoken.split("\n") if line.strip()]
        if not is_webvtt and lines and end < len(text) and lines[-1].strip().isdigit() and not spoken.endswith("\n\n"):
            lines.pop()  # the next cue's number
        for line in lines:
            line = re.sub(r"<v(?:\.[\w.]+)? ([^<>]{1,100})>", r"\1: ", line)
            line = collapse_spaces(
                re.sub(r"&#?\w{1,10};", lambda entity: unescape(entity[0]), re.sub(_STYLING, "", line))
            )
            if line and line != last:  # automatic captions roll, and show each line again
                last = line
                yield _parse_seconds(timing), line


def format_timeline(cues: Iterable[Cue]) -> str:
    """Group cues under time headings. A section ends with a sentence if it can, so that search finds it whole."""
    sections: list[tuple[int, list[str]]] = []
    for start, spoken in cues:
        spoken = collapse_spaces(spoken)
        if not spoken:
            continue
        has_ended = bool(sections) and sections[-1][1][-1].endswith(_SENTENCE_ENDS)
        if not sections or start - sections[-1][0] >= _SECTION_SECONDS * (1 if has_ended else 2):
            sections.append((int(start), []))
        sections[-1][1].append(spoken)
    return join_paragraphs(
        f"## {at // 3600:02}:{at // 60 % 60:02}:{at % 60:02}\n\n{escape_markdown(' '.join(lines))}"
        for at, lines in sections
    )
