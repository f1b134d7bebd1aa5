"""Find which of a source's notes use each of its other files."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from secondbrain.storage.bundle.file_links import FileResolver, find_canvas_targets, is_canvas, iter_file_targets
from secondbrain.storage.okf.document import Document


class FileUsers:
    """Track whether public or private notes use each file at `paths`. A note also uses what its canvases show.

    `read` returns the bytes of one of those files.
    """

    def __init__(self, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        self._paths = list(paths)
        self._files = FileResolver(self._paths)
        self._read = read
        self._shown: dict[str, set[str]] = {}
        self.public: set[str] = set()  # the files that a public note uses
        self._private: dict[str, list[str]] = {}

    def add(self, note: Document) -> None:
        """Record which files a note uses."""
        if not self._paths:
            return
        used = self._files.resolve_targets(note.path, iter_file_targets(note), generously=note.is_private)
        waiting = list(filter(is_canvas, used))
        while waiting:
            new = self._find_shown(waiting.pop()) - used
            used |= new
            waiting += filter(is_canvas, new)
        if note.is_private:
            for path in used:
                self._private.setdefault(path, []).append(note.path)
        else:
            self.public |= used

    def private_users(self, path: str) -> tuple[str, ...]:
        """Return the paths of the private notes that use a file, unless a public note does too."""
        return () if path in self.public else tuple(self._private.get(path, ()))

    def _find_shown(self, canvas: str) -> set[str]:
        if canvas not in self._shown:
            try:
                self._shown[canvas] = self._files.resolve_targets(canvas, find_canvas_targets(self._read(canvas)))
            except OSError:  # it is skipped, with the cause, when its own turn comes
                self._shown[canvas] = set()
        return self._shown[canvas]
