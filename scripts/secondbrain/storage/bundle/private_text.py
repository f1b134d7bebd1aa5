"""Find the names and sentences of private notes in other files, such as a plugin's data or a canvas."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from secondbrain.core.paths import NOTE_SUFFIXES, fold, folders_above, name_of, without_suffix
from secondbrain.storage.okf import links

from . import layout
from .gate_state import FormerlyPrivate
from .inventory import Inventory, is_current_note

_WORD = r"[^\W_]+"
_SENTENCE_END = r"\n|[.!?]\s|[。！？]"
_OPENING_WORDS = 8  # a preview cuts a sentence short, so only its start is looked for
_LEAST_BYTES = 24  # a shorter phrase turns up by chance
_QUOTED = r""""((?:[^"\\\n]|\\.){1,1000})"|'([^'\n]{1,1000})'"""
_LINE = r"(?m)^[ \t>*-]{0,40}(?:[\w-]{1,40}: )?(.{1,1000})$"
_ESCAPE = r"""\\(u[0-9a-fA-F]{4}|[nrt/"\\])"""

Phrase = tuple[str, ...]


class PrivateText:
    def __init__(self, inventory: Inventory, former: FormerlyPrivate) -> None:
        self._former = former
        self._inventory = inventory
        self._notes = [note for note in inventory.private_notes.values() if note]

    @property
    def is_empty(self) -> bool:
        return not (self._notes or self._former.has_notes)

    def names_in(self, text: str) -> set[str]:
        """The private notes that `text` links to, or whose path or title is one of its values."""
        plain = _unescaped(text)
        found = {self._note_at(link.target) for link in links.each_link(plain, plain)}
        values = {_unescaped("".join(groups)) for groups in re.findall(_QUOTED, text)}
        for value in values.union(re.findall(_LINE, text)):
            value = value.strip()
            found.add(self._titles.get(value))
            path = unquote(value).partition("#")[0].replace("\\", "/")
            if "/" in path or path.lower().endswith(NOTE_SUFFIXES):
                found.add(self._note_at(path))
        paths = {path for path in found if path}
        self._former.remember_notes(paths)
        return paths

    def _note_at(self, target: str) -> str | None:
        """Try the whole target, then ever less of it, as it may be relative or absolute."""
        parts = fold(without_suffix(posixpath.normpath(target))).split("/")
        is_file = target.lower().endswith(NOTE_SUFFIXES)
        for start in range(len(parts) if is_file or target.startswith((".", "/")) else 1):
            if (key := "/".join(parts[start:])) in self._paths:
                return self._paths[key]
            if self._former.includes_note(key):
                return key
        return None

    @cached_property
    def _paths(self) -> dict[str, str | None]:
        """Each way to name a note. None where a public note answers to it, unless it is a private note's whole path."""
        public = {key: None for path in self._public_paths for key in _endings(path)}
        private = {key: note.path for note in self._notes for key in (*_endings(note.path), fold(note.title))}
        whole = {next(_endings(note.path)): note.path for note in self._notes if not layout.is_trashed(note.path)}
        return {**private, **public, **whole}

    @cached_property
    def _public_paths(self) -> list[str]:
        return list(filter(is_current_note, self._inventory.public_paths))

    @cached_property
    def _titles(self) -> dict[str, str]:
        """Titles as they are written. One that a folder or a public note shares gives nothing away."""
        shared = {name_of(folder) for path in self._inventory.paths for folder in folders_above(path)}
        shared.update(without_suffix(name_of(path)) for path in self._public_paths)
        titles = {
            title: note.path for note in self._notes for title in (note.title, without_suffix(name_of(note.path)))
        }
        # A lone word in lower case is more likely a setting's name or value.
        return {
            title: path for title, path in titles.items() if title not in shared and not re.fullmatch("[a-z]*", title)
        }

    def sentences_in(self, text: str) -> set[str]:
        """The openings of private sentences that `text` repeats. One that a public note has too is no secret."""
        found = self._phrases_in(_unescaped(text)) if self._phrases else set()
        return {" ".join(phrase) for phrase in found - self._public_phrases} if found else set()

    @cached_property
    def _phrases(self) -> set[Phrase]:
        sentences = (sentence for note in self._notes for sentence in re.split(_SENTENCE_END, note.text))
        openings = (tuple(re.findall(_WORD, fold(sentence[:1000]))[:_OPENING_WORDS]) for sentence in sentences)
        return {words for words in openings if len(" ".join(words).encode()) >= _LEAST_BYTES}

    @cached_property
    def _lengths(self) -> dict[str, set[int]]:
        """The lengths of the phrases that begin with each word."""
        lengths: dict[str, set[int]] = {}
        for phrase in self._phrases:
            lengths.setdefault(phrase[0], set()).add(len(phrase))
        return lengths

    def _phrases_in(self, text: str) -> set[Phrase]:
        words, lengths = re.findall(_WORD, fold(text)), self._lengths
        starts = [at for at, word in enumerate(words) if word in lengths]
        runs = (tuple(words[at : at + length]) for at in starts for length in lengths[words[at]])
        return self._phrases.intersection(runs)

    @cached_property
    def _public_phrases(self) -> set[Phrase]:
        notes = (note for note in self._inventory.public_notes() if is_current_note(note.path))
        return {phrase for note in notes for phrase in self._phrases_in(note.text.plain)}


def _endings(path: str) -> Iterator[str]:
    """A note's folded path without its suffix, then each shorter ending of it."""
    parts = fold(without_suffix(layout.path_before_trash(path))).split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


def _unescaped(text: str) -> str:
    """Undo JSON's escapes."""

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if code[0] == "u" else "\n" if code in "nrt" else code

    if "\\" not in text:
        return text
    return re.sub(_ESCAPE, character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
