"""Recognise a note with no id, after it was both moved and edited, by the lines that it kept."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from posixpath import commonprefix

from secondbrain.core.paths import name_of
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.links import each_link

_ALIKE = 0.5  # the share of their lines that two versions of one note have in common
_TELLING = 16  # a line or name that more notes than this have is a template's, and points to none of them


def find_alike(old: Mapping[str, Document], new: Mapping[str, Document]) -> Iterator[tuple[str, str]]:
    """Yield the keys of old and new notes that are alike, the best match first. A key may come more than once.

    Only notes that share a rare line or a rare part of their path are compared, so the cost grows with the text.
    """
    new_lines = {key: _lines_of(note) for key, note in new.items()}
    holders = defaultdict(list)
    for key in sorted(new):
        for clue in _clues(new[key].path, new_lines[key]):
            holders[clue].append(key)
    matches = []
    for key, note in old.items():
        if not (lines := _lines_of(note)):
            continue
        groups = (holders.get(clue, []) for clue in _clues(note.path, lines))
        votes = Counter(other for group in groups if len(group) <= _TELLING for other in group)
        for other, _ in sorted(votes.items(), key=lambda vote: (-vote[1], vote[0]))[:_TELLING]:
            share = len(lines & new_lines[other]) / len(lines | new_lines[other])
            if share >= _ALIKE:
                matches.append((-share, -count_shared_parts(note.path, new[other].path), -votes[other], key, other))
    return ((key, other) for *_, key, other in sorted(matches))


def count_shared_parts(one: str, other: str) -> int:
    """Count the names at the end of two paths that are the same."""
    return len(commonprefix([one.split("/")[::-1], other.split("/")[::-1]]))


def respell_links(note: Document, respell: Callable[[str], str]) -> str:
    """Return the note's body with `respell` applied to the target of each link."""
    pieces, done = [], 0
    for link in sorted(each_link(note.body, note.prose), key=lambda link: link.start):
        pieces += [note.body[done : link.start], respell(link.target)]
        done = link.end
    return "".join([*pieces, note.body[done:]])


def _lines_of(note: Document) -> frozenset[str]:
    """Leave out headings, which notes from one template share, and the folders in links, which a move changes."""
    lines = respell_links(note, name_of).split("\n")
    return frozenset(line for line in lines if line.strip() and not line.startswith("#"))


def _clues(path: str, lines: frozenset[str]) -> set[Hashable]:
    parts = path.split("/")
    endings = (tuple(parts[start:]) for start in range(len(parts)))
    return {lines, *lines, *endings, *((folder, "") for folder in parts[:-1])}
