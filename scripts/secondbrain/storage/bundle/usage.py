"""Find the files, other than notes, that are private because of the notes that use them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from io import BytesIO

from secondbrain.core.paths import fold, name_of, without_suffix
from secondbrain.storage.okf.privacy import is_in_private_folder, looks_private

from . import attachments
from .file_links import FileResolver, find_canvas_targets, find_loose_targets, is_canvas, is_drawing, iter_file_targets
from .gate_state import FormerlyPrivate
from .inventory import Inventory, PrivateNote, is_current_note
from .private_text import PrivateText
from .text_files import read_pieces

# The names that Obsidian, Logseq and Typora give a picture that is pasted into a note.
_PASTED = r"(?i)pasted.image.\d{14}|image[_-]\d{13}"
_ORG_MARK = rb"(?im)^(?:\xef\xbb\xbf)?[ \t]*(?:#\+|:)(?:(?:file)?tags:.*\bprivate\b|private:[ \t]*(?:true|yes|t)\b)"


class Usage:
    """Works out which files are private.

    A file is private if it is in the private folder, or if a private note uses or once used it and no public note does.
    A canvas passes its own privacy on to the files that it shows.
    """

    def __init__(self, inventory: Inventory, formerly_private: FormerlyPrivate) -> None:
        self._inventory = inventory
        self._formerly_private = formerly_private

    @cached_property
    def _paths(self) -> list[str]:
        return [path for path in self._inventory.other_files if not attachments.is_sealed(path)]

    @cached_property
    def _files(self) -> FileResolver:
        return FileResolver(self._paths)

    def is_private(self, path: str) -> bool:
        """Check whether a file is private.

        It need not be on the disk: a git commit may hold a file that has since been encrypted.
        """
        if is_in_private_folder(path):
            return True
        if attachments.is_plain(path):
            return attachments.name_in(path) not in self._public_claims
        return path in self.private or (
            not self._inventory.bundle.stamp(path) and self._formerly_private.includes(path)
        )

    def is_unclaimed(self, path: str) -> bool:
        """Check whether a file may be part of something private, and no public note uses it.

        An editor saves a pasted picture before the note that shows it, and keeps it when the embed is taken out.
        """
        return path in self._doubtful and path not in self._public

    @cached_property
    def private(self) -> set[str]:
        """The private files that are not encrypted."""
        used = self.used_by(self._private_notes)
        private = (self._suspects - self._public) | self._marked
        private |= {path for path in self._paths if attachments.is_plain(path) and self.is_private(path)}
        self._formerly_private.remember(path for path in private if not attachments.is_plain(path))
        self._formerly_private.forget(self._suspects - private - used)
        return private

    def sealable(self) -> set[str]:
        """Return the private files that encrypted notes use.

        A file that an unencrypted private note shows too is left until that note is encrypted.
        """
        sealed = self.used_by(note for note in self._private_notes if note.is_sealed)
        return (self.private & sealed) - self.used_by(note for note in self._private_notes if not note.is_sealed)

    def used_by(self, notes: Iterable[PrivateNote]) -> set[str]:
        """Return the files that these notes use, directly or through a canvas."""
        used = {
            path for note in notes for path in self._files.resolve_targets(note.path, note.targets, generously=True)
        }
        return self._follow_canvases(used, set(self._canvases))

    @cached_property
    def _private_notes(self) -> list[PrivateNote]:
        return [note for note in self._inventory.private_notes.values() if note]

    @cached_property
    def private_drawings(self) -> set[str]:
        """The drawings that private notes use, and no public one does. They are notes, but bear no mark."""
        names = {_name_note(target.name) for note in self._private_notes for target in note.targets}
        linked = (path for path in self._inventory.public_paths if _name_note(path) in names)
        drawings = {path for path in linked if is_drawing(path, self._inventory.read(path))}
        if not drawings:
            return set()
        # However a link is escaped, it spells the plain words of a name as they are.
        words = [max(re.findall("[a-z0-9]*", _name_note(path)), key=len).encode() for path in drawings]
        for note in self._inventory.public_notes(words):
            if is_current_note(note.path) and not is_drawing(note.path, note.data):
                names -= {_name_note(target.name) for target in iter_file_targets(note)}
        return {path for path in drawings if _name_note(path) in names}

    @cached_property
    def _canvases(self) -> dict[str, set[str]]:
        """The files that each canvas shows."""
        paths = filter(is_canvas, self._paths)
        return {
            path: self._files.resolve_targets(path, find_canvas_targets(self._inventory.read(path))) for path in paths
        }

    def _follow_canvases(self, paths: set[str], passable: set[str]) -> set[str]:
        """Return `paths`, and everything that the `passable` canvases among them show."""
        reached, waiting = set(paths), list(paths & passable)
        while waiting:
            new = self._canvases[waiting.pop()] - reached
            reached |= new
            waiting += new & passable
        return reached

    @cached_property
    def _marked(self) -> set[str]:
        """The files that are private whoever uses them."""
        tagged = {path for path in self._canvases if looks_private(self._inventory.read(path))}
        pages = (path for path in self._paths if path.lower().endswith(".org"))
        tagged.update(path for path in pages if re.search(_ORG_MARK, self._inventory.read(path)))
        return tagged.union(filter(is_in_private_folder, self._paths))

    @cached_property
    def _suspects(self) -> set[str]:
        """The files that are private unless something public uses them."""
        paths = self._marked.union(filter(self._formerly_private.includes, self._paths))
        return self._follow_canvases(paths, set(self._canvases)) | self.used_by(self._private_notes)

    @cached_property
    def _revealing_canvases(self) -> set[str]:
        """The canvases that name a private note."""
        names = PrivateText(self._inventory, self._formerly_private)
        if names.is_empty:
            return set()
        texts = ((path, text) for path in self._canvases for text in read_pieces(BytesIO(self._inventory.read(path))))
        return {path for path, text in texts if names.find_names(text)}

    @cached_property
    def _doubtful(self) -> set[str]:
        """Pasted pictures, and the files that a private drawing or a revealing canvas shows. These may be private."""
        paths = {path for canvas in self._revealing_canvases for path in self._canvases[canvas]}
        for drawing in self.private_drawings:
            text = self._inventory.read(drawing).decode("utf-8", "replace")
            paths |= self._files.resolve_targets(drawing, find_loose_targets(text))
        if not all(note.is_sealed for note in self._private_notes):  # no editor pastes into an encrypted note
            paths.update(path for path in self._paths if re.match(_PASTED, name_of(path)))
        return paths

    @cached_property
    def _public(self) -> set[str]:
        """The files that a public note or canvas uses. The set is complete only for suspect and doubtful files."""
        suffixes = {name_of(path).rpartition(".")[2].lower() for path in self._suspects | self._doubtful}
        if not suffixes:
            return set()
        words = [suffix.encode() for suffix in suffixes] if all(map(_is_spelt_plainly, suffixes)) else None
        used: set[str] = set()
        for note in self._inventory.public_notes(words):
            if note.path in self.private_drawings:
                continue
            paths = self._files.used_by(note)
            # An old version may be that of a note which has since turned private.
            used |= paths if is_current_note(note.path) else paths - self._suspects
        passable = self._canvases.keys() - self._marked - self._revealing_canvases
        return self._follow_canvases(used | (passable - self._suspects), passable)

    @cached_property
    def _public_claims(self) -> set[str]:
        """The random names of the ingested files that a public note claims, and no private one."""
        notes = self._inventory.public_notes([attachments.KEY.encode()])
        public = {attachments.name_in(claim) for note in notes if (claim := attachments.claim_of(note))}
        return public - {attachments.name_in(note.claim) for note in self._private_notes}


def _name_note(path: str) -> str:
    """Return the name by which a link means the note at `path`."""
    return fold(without_suffix(name_of(path)))


def _is_spelt_plainly(suffix: str) -> bool:
    """Check whether every link to a file with this suffix holds these very bytes, with no escapes."""
    return suffix.isascii() and suffix.isalnum()
