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
_MIN_PHRASE_BYTES = 24  # a shorter phrase turns up by chance
_QUOTED = r""""((?:[^"\\\n]|\\.){1,1000})"|'([^'\n]{1,1000})'"""
_LINE = r"(?m)^[ \t>*-]{0,40}(?:[\w-]{1,40}: )?(.{1,1000})$"
# The name of a setting, up to its value or to an item of its list.
_SETTING = r"""(?<![\w-])([\w-]{1,60})["']?[ \t]{0,9}[:=]\s{0,40}(?:\[\s{0,40}(?:"[^"]*",\s{0,40})*)?$"""
# The last word in the name of a setting that may hold a note, or what the user typed to find one.
_ABOUT_NOTES = (
    r"(?i)(?:note|file|page|path|link|doc|document|title|basename|alias|entry|entrie|item|text|value|source|target"
    r"|query|querie|search|recent|history|opened|active|pin|pinned|star|starred|bookmark|favou?rite)e?s?"
    r"(?:[_-]?(?:name|list|id)s?)?$"
)
_MAX_WORDS_BY_CHANCE = 2  # a title so short may be a setting's value too
_QUOTATION = r'(?m)^ {0,3}>.*|^```[^`]*```|["“][^"“”]{1,2000}["”]'
_MAX_QUOTED = 10  # sentences that a note may share with its source, without marking them as a quotation
_ESCAPE = r"""\\(u[0-9a-fA-F]{4}|[nrt/"\\])"""

Phrase = tuple[str, ...]


class PrivateText:
    """Searches text for the names and sentences of a Bundle's private notes."""

    def __init__(self, inventory: Inventory, formerly_private: FormerlyPrivate) -> None:
        self._formerly_private = formerly_private
        self._inventory = inventory
        self._notes = [note for note in inventory.private_notes.values() if note]

    @property
    def is_empty(self) -> bool:
        return not (self._notes or self._formerly_private.has_notes)

    def find_names(self, text: str) -> set[str]:
        """Return the private notes that `text` links to, or whose path or title is one of its values."""
        plain = _unescape(text)
        found = {self._find_note(link.target) for link in links.iter_links(plain, plain)}
        values: dict[str, list[int]] = {}  # the places of each
        for match in re.finditer(_QUOTED, text):
            values.setdefault(_unescape(match[1] or match[2]).strip(), []).append(match.start())
        for match in re.finditer(_LINE, text):
            values.setdefault(match[1].strip(), []).append(match.start(1))
        for value, places in values.items():
            if value in self._titles and not all(_is_chance(value, text[max(at - 300, 0) : at]) for at in places):
                found.add(self._titles[value])
            path = unquote(value).partition("#")[0].replace("\\", "/")
            if "/" in path or path.lower().endswith(NOTE_SUFFIXES):
                found.add(self._find_note(path))
        paths = {path for path in found if path}
        self._formerly_private.remember_notes(paths)
        return paths

    def _find_note(self, target: str) -> str | None:
        """Find the private note that `target` names.

        Leading folders are dropped one by one, as the path may be relative or absolute.
        """
        parts = fold(without_suffix(posixpath.normpath(target))).split("/")
        is_file = target.lower().endswith(NOTE_SUFFIXES)
        may_have_prefix = is_file or target.startswith((".", "/"))
        for start in range(len(parts) if may_have_prefix else 1):
            key = "/".join(parts[start:])
            if key in self._paths:
                return self._paths[key]
            if self._formerly_private.includes_note(key):
                return key
        return None

    @cached_property
    def _paths(self) -> dict[str, str | None]:
        """The private note for each name.

        A name that a public note shares gives None, unless it is a private note's whole path.
        """
        public = {key: None for path in self._public_paths for key in _iter_endings(path)}
        private = {key: note.path for note in self._notes for key in (*_iter_endings(note.path), fold(note.title))}
        whole = {next(_iter_endings(note.path)): note.path for note in self._notes if not layout.is_trashed(note.path)}
        return {**private, **public, **whole}

    @cached_property
    def _public_paths(self) -> list[str]:
        return list(filter(is_current_note, self._inventory.public_paths))

    @cached_property
    def _titles(self) -> dict[str, str]:
        """The private note for each title, as written.

        Titles that a folder or a public note shares reveal nothing, and are left out.
        """
        shared = {name_of(folder) for path in self._inventory.paths for folder in folders_above(path)}
        shared.update(without_suffix(name_of(path)) for path in self._public_paths)
        titles = {
            title: note.path for note in self._notes for title in (note.title, without_suffix(name_of(note.path)))
        }
        # A lone word in lower case is more likely a setting's name or value.
        return {
            title: path for title, path in titles.items() if title not in shared and not re.fullmatch("[a-z]*", title)
        }

    def find_sentences(self, text: str, *, may_be_source: bool) -> set[str]:
        """Return the openings of private sentences that `text` repeats, unless a public note has them too.

        With `may_be_source`, return none if it is rather the notes that quote the text.
        """
        found = self._find_phrases(_unescape(text)) if self._phrases else set()
        if found:
            found -= self._public_phrases
        if found and may_be_source and not self._is_copy(text, found):
            return set()
        return {" ".join(phrase) for phrase in found}

    def _is_copy(self, text: str, found: set[Phrase]) -> bool:
        """Tell a copy of a note from a source that the note quotes.

        A copy has the note's first sentence, or many of its own, or little else.
        """
        own = [phrase for phrase in found if phrase in self._own_phrases]
        has_first = any(self._own_phrases[phrase] for phrase in own)
        return has_first or len(own) > _MAX_QUOTED or 2 * len(own) > len(_list_phrases(text))

    @cached_property
    def _own_phrases(self) -> dict[Phrase, bool]:
        """The phrases that are not set off as a quotation, and whether each is the first in its note."""
        # A note that is all quotation, such as one callout, has nothing else to be recognised by.
        notes = [_list_phrases(re.sub(_QUOTATION, "\n", note.text)) or _list_phrases(note.text) for note in self._notes]
        first = {phrases[0]: True for phrases in notes if phrases}
        return {phrase: False for phrases in notes for phrase in phrases} | first

    @cached_property
    def _phrases(self) -> set[Phrase]:
        return {phrase for note in self._notes for phrase in _list_phrases(note.text)}

    @cached_property
    def _lengths(self) -> dict[str, set[int]]:
        """The lengths of the phrases that begin with each word."""
        lengths: dict[str, set[int]] = {}
        for phrase in self._phrases:
            lengths.setdefault(phrase[0], set()).add(len(phrase))
        return lengths

    def _find_phrases(self, text: str) -> set[Phrase]:
        words, lengths = re.findall(_WORD, fold(text)), self._lengths
        starts = [at for at, word in enumerate(words) if word in lengths]
        runs = (tuple(words[at : at + length]) for at in starts for length in lengths[words[at]])
        return self._phrases.intersection(runs)

    @cached_property
    def _public_phrases(self) -> set[Phrase]:
        notes = (note for note in self._inventory.public_notes() if is_current_note(note.path))
        return {phrase for note in notes for phrase in self._find_phrases(note.text.plain)}


def _list_phrases(text: str) -> list[Phrase]:
    """List the opening words of each sentence that is long enough to be recognised by them."""
    sentences = re.split(_SENTENCE_END, text)
    openings = (tuple(re.findall(_WORD, fold(sentence[:1000]))[:_OPENING_WORDS]) for sentence in sentences)
    return [words for words in openings if len(" ".join(words).encode()) >= _MIN_PHRASE_BYTES]


def _is_chance(title: str, before: str) -> bool:
    """Check whether a title is short, and the value of a setting that is not about notes, as in `"view": "Journal"`."""
    if len(title.split()) > _MAX_WORDS_BY_CHANCE or len(title.encode()) >= _MIN_PHRASE_BYTES:
        return False
    setting = re.search(_SETTING, before)
    return bool(setting and not re.search(_ABOUT_NOTES, setting[1]))


def _iter_endings(path: str) -> Iterator[str]:
    """Yield a note's folded path without its suffix, then each shorter ending of it."""
    parts = fold(without_suffix(layout.path_before_trash(path))).split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


def _unescape(text: str) -> str:
    """Undo JSON's escapes."""

    def replace_escape(escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] == "u":
            return chr(int(code[1:], 16))
        return "\n" if code in "nrt" else code

    if "\\" not in text:
        return text
    return re.sub(_ESCAPE, replace_escape, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
