"""Recognise a note with no id, after it was both moved and edited, by the lines that it kept."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from posixpath import commonprefix

from secondbrain.core.paths import name_of
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.links import iter_links

_MIN_SIMILARITY = 0.5  # the share of lines that two versions of one note must have in common
_MAX_CANDIDATES = 16  # a line or name in more notes than this comes from a template, and identifies none


def find_alike(old: Mapping[str, Document], new: Mapping[str, Document]) -> Iterator[tuple[str, str]]:
    """Yield the keys of old and new notes that are alike, the best match first. A key may come more than once.

    Only notes that share a rare line or a rare part of their path are compared, so the cost grows with the text.
    """
    new_lines = {key: _extract_lines(note) for key, note in new.items()}
    notes_by_key = defaultdict(list)
    for key in sorted(new):
        for lookup_key in _make_lookup_keys(new[key].path, new_lines[key]):
            notes_by_key[lookup_key].append(key)
    matches = []
    for key, note in old.items():
        if not (lines := _extract_lines(note)):
            continue
        groups = (notes_by_key.get(lookup_key, []) for lookup_key in _make_lookup_keys(note.path, lines))
        votes = Counter(other for group in groups if len(group) <= _MAX_CANDIDATES for other in group)
        for other, _ in sorted(votes.items(), key=lambda vote: (-vote[1], vote[0]))[:_MAX_CANDIDATES]:
            share = len(lines & new_lines[other]) / len(lines | new_lines[other])
            if share >= _MIN_SIMILARITY:
                matches.append((-share, -count_shared_parts(note.path, new[other].path), -votes[other], key, other))
    return ((key, other) for *_, key, other in sorted(matches))


def count_shared_parts(one: str, other: str) -> int:
    """Count the names at the end of two paths that are the same."""
    return len(commonprefix([one.split("/")[::-1], other.split("/")[::-1]]))


def respell_links(note: Document, respell: Callable[[str], str]) -> str:
    """Return the note's body with `respell` applied to the target of each link."""
    pieces, position = [], 0
    for link in sorted(iter_links(note.body, note.prose), key=lambda link: link.start):
        pieces += [note.body[position : link.start], respell(link.target)]
        position = link.end
    return "".join([*pieces, note.body[position:]])


def _extract_lines(note: Document) -> frozenset[str]:
    """Return the lines to compare. Drop headings, which templates share, and link folders, which moves change."""
    lines = respell_links(note, name_of).split("\n")
    return frozenset(line for line in lines if line.strip() and not line.startswith("#"))


def _make_lookup_keys(path: str, lines: frozenset[str]) -> set[Hashable]:
    """Return the keys by which to look up similar notes: the text, each line, path endings and folder names."""
    parts = path.split("/")
    endings = (tuple(parts[start:]) for start in range(len(parts)))
    return {lines, *lines, *endings, *((folder, "") for folder in parts[:-1])}
