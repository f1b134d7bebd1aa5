"""Which of a Bundle's other files are private because of who uses them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from io import BytesIO

from secondbrain.core.paths import fold, name_of, without_suffix
from secondbrain.storage.okf.privacy import is_in_private_folder, looks_private

from . import attachments
from .file_links import Attachments, canvas_targets, is_canvas, is_drawing, targets_in_any_form, targets_of
from .gate_state import FormerlyPrivate
from .inventory import Inventory, PrivateNote, is_current_note
from .private_text import PrivateText
from .secret_files import text_pieces

# The names that Obsidian, Logseq and Typora give a picture that is pasted into a note.
_PASTED = r"(?i)pasted.image.\d{14}|image[_-]\d{13}"
_ORG_MARK = rb"(?im)^(?:\xef\xbb\xbf)?[ \t]*(?:#\+|:)(?:(?:file)?tags:.*\bprivate\b|private:[ \t]*(?:true|yes|t)\b)"


class Usage:
    """A file is private if it lies in the private folder, or if a private note uses or once used it and no public
    note does. A canvas passes its own privacy on to the files that it shows.
    """

    def __init__(self, inventory: Inventory, former: FormerlyPrivate) -> None:
        self._inventory = inventory
        self._former = former

    @cached_property
    def _paths(self) -> list[str]:
        return [path for path in self._inventory.other_files if not attachments.is_sealed(path)]

    @cached_property
    def _files(self) -> Attachments:
        return Attachments(self._paths)

    def is_private(self, path: str) -> bool:
        """`path` need not be on the disk: a commit may hold a file that has since been encrypted."""
        if is_in_private_folder(path):
            return True
        if attachments.is_plain(path):
            return attachments.name_in(path) not in self._public_claims
        return path in self.private or (not self._inventory.bundle.stamp(path) and self._former.includes(path))

    def is_waiting(self, path: str) -> bool:
        """Whether no public note uses a file that may be part of something private.

        An editor saves a pasted picture before the note that shows it, and keeps it when the embed is taken out.
        """
        return path in self._doubtful and path not in self._public

    @cached_property
    def private(self) -> set[str]:
        """The private files that lie in the clear."""
        used = self.used_by(self._private_notes)
        private = (self._suspects - self._public) | self._marked
        private |= {path for path in self._paths if attachments.is_plain(path) and self.is_private(path)}
        self._former.remember(path for path in private if not attachments.is_plain(path))
        self._former.forget(self._suspects - private - used)
        return private

    def sealable(self) -> set[str]:
        """The private files that encrypted notes use. One that a note in the clear shows too waits for that note."""
        sealed = self.used_by(note for note in self._private_notes if note.is_sealed)
        return (self.private & sealed) - self.used_by(note for note in self._private_notes if not note.is_sealed)

    def used_by(self, notes: Iterable[PrivateNote]) -> set[str]:
        used = {path for note in notes for path in self._files.reached(note.path, note.targets, generously=True)}
        return self._through_canvases(used, set(self._canvases))

    @cached_property
    def _private_notes(self) -> list[PrivateNote]:
        return [note for note in self._inventory.private_notes.values() if note]

    @cached_property
    def private_drawings(self) -> set[str]:
        """The drawings that private notes use, and no public one does. They are notes, but bear no mark."""
        drawings = list(filter(is_drawing, self._inventory.public_paths))
        if not drawings:
            return set()
        names = {fold(without_suffix(target.name)) for note in self._private_notes for target in note.targets}
        for note in self._inventory.public_notes([b".excalidraw"]):
            if is_current_note(note.path) and not is_drawing(note.path):
                names -= {fold(without_suffix(target.name)) for target in targets_of(note)}
        return {path for path in drawings if fold(without_suffix(name_of(path))) in names}

    @cached_property
    def _canvases(self) -> dict[str, set[str]]:
        """The files that each canvas shows."""
        paths = filter(is_canvas, self._paths)
        return {path: self._files.reached(path, canvas_targets(self._inventory.read(path))) for path in paths}

    def _through_canvases(self, paths: set[str], passable: set[str]) -> set[str]:
        """`paths`, and all that the `passable` canvases among them show."""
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
        paths = self._marked.union(filter(self._former.includes, self._paths))
        return self._through_canvases(paths, set(self._canvases)) | self.used_by(self._private_notes)

    @cached_property
    def _revealing_canvases(self) -> set[str]:
        names = PrivateText(self._inventory, self._former)
        if names.is_empty:
            return set()
        texts = ((path, text) for path in self._canvases for text in text_pieces(BytesIO(self._inventory.read(path))))
        return {path for path, text in texts if names.names_in(text)}

    @cached_property
    def _doubtful(self) -> set[str]:
        paths = {path for canvas in self._revealing_canvases for path in self._canvases[canvas]}
        for drawing in self.private_drawings:
            text = self._inventory.read(drawing).decode("utf-8", "replace")
            paths |= self._files.reached(drawing, targets_in_any_form(text))
        if not all(note.is_sealed for note in self._private_notes):  # no editor pastes into an encrypted note
            paths.update(path for path in self._paths if re.match(_PASTED, name_of(path)))
        return paths

    @cached_property
    def _public(self) -> set[str]:
        """Of the suspect and doubtful files, at least, those that a public note or canvas uses."""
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
        return self._through_canvases(used | (passable - self._suspects), passable)

    @cached_property
    def _public_claims(self) -> set[str]:
        """The random names of the ingested files that a public note claims, and no private one."""
        notes = self._inventory.public_notes([attachments.KEY.encode()])
        public = {attachments.name_in(claim) for note in notes if (claim := attachments.claim_of(note))}
        return public - {attachments.name_in(note.claim) for note in self._private_notes}


def _is_spelt_plainly(suffix: str) -> bool:
    """Whether every link to such a file holds these very bytes."""
    return suffix.isascii() and suffix.isalnum()
