"""What is said in SubRip, WebVTT, SubViewer and SubStation files, under a heading for each minute or so."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from html import unescape

from secondbrain.core.errors import InvalidError

from .prose import Extract, literal, one_line, paragraphs, tidy

_TIME = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,:]\d{1,3})?"
_TIMING = rf"(?m)^[ \t]*{_TIME}(?:[ \t]*-{{1,2}} ?>[ \t]*|,)(?=\d{{1,3}}:\d)(?:{_TIME})?.*$"
_DIALOGUE = rf"(?m)^Dialogue:[^,\n]*, ?{_TIME},(?:[^,\n]*,){{7}}(.*)"
_STYLING = r"</?(?:[ibuc]|v|font|lang|ruby|rt|\d)(?:[\d\s.:][^<>]{0,200})?>|\{\\[^{}]{0,500}\}"
_SECTION_SECONDS = 60
Cue = tuple[float, str]


def read(text: str) -> Extract:
    text = tidy(text)
    cues = [*_cues(text), *sorted(_dialogue(text), key=lambda cue: cue[0])]
    if not cues and text.strip():
        raise InvalidError("it has no subtitle with a time; if it is plain text, rename it to .txt")
    return Extract(timeline(cues))


def _seconds(found: re.Match[str], at: int = 1) -> int:
    """`at` is the group with the hours."""
    return int(found[at] or 0) * 3600 + int(found[at + 1] or 0) * 60 + int(found[at + 2] or 0)


def _dialogue(text: str) -> Iterator[Cue]:
    for found in re.finditer(_DIALOGUE, text):
        yield _seconds(found), re.sub(r"\\[Nnh]", " ", re.sub(_STYLING, "", found[4]))


def _cues(text: str) -> Iterator[Cue]:
    timings, last, shown_until = list(re.finditer(_TIMING, text)), "", 0
    for timing, end in zip(timings, [*(later.start() for later in timings[1:]), len(text)], strict=False):
        said = text[timing.end() : end]
        if _seconds(timing) > shown_until:  # after a pause, the same words were really said again
            last = ""
        shown_until = _seconds(timing, 4)
        if text.startswith("WEBVTT"):  # a comment or the next cue's name may follow the blank line
            said = said.partition("\n\n")[0]
        lines = [line for line in said.split("\n") if line.strip()]
        if lines and end < len(text) and lines[-1].strip().isdigit() and not said.endswith("\n\n"):
            lines = lines if text.startswith("WEBVTT") else lines[:-1]  # the next cue's number
        for line in lines:
            line = re.sub(r"<v(?:\.[\w.]+)? ([^<>]{1,100})>", r"\1: ", line)
            line = one_line(re.sub(r"&#?\w{1,10};", lambda entity: unescape(entity[0]), re.sub(_STYLING, "", line)))
            if line and line != last:  # automatic captions roll, and show each line again
                yield _seconds(timing), (last := line)


def timeline(cues: Iterable[Cue]) -> str:
    """A section ends with a sentence if it can, so that the sentence is found whole."""
    sections: list[tuple[int, list[str]]] = []
    for start, said in cues:
        if not (said := one_line(said)):
            continue
        has_ended = bool(sections) and sections[-1][1][-1].endswith((*'.?!。？！"”',))
        if not sections or start - sections[-1][0] >= _SECTION_SECONDS * (1 if has_ended else 2):
            sections.append((int(start), []))
        sections[-1][1].append(said)
    return paragraphs(
        f"## {at // 3600:02}:{at // 60 % 60:02}:{at % 60:02}\n\n{literal(' '.join(lines))}" for at, lines in sections
    )
