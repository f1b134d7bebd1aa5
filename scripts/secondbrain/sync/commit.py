"""Commit what has changed on the disk, but for what must stay on this device."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from ..advice import advise
from ..bundle import attached, layout
from ..bundle.incoming import is_safe
from ..bundle.outgoing import is_key, is_local, may_be_note
from ..errors import RefusedError
from ..names import name_of
from ..store import unsent
from ..store.coordinator import Coordinator
from ..wording import counted, some_of
from . import guards, purges
from .repository import FILE, SUBMODULE, SYMLINK, Entry, Repository
from .unignored import IGNORE
from .versions import Version, successors
from .working import Files, NotAFileError

_FEW = 50  # paths to name on git's command line


class Outgoing(NamedTuple):
    commit: str | None  # None if nothing has changed
    files: int
    held_back: int
    warnings: list[str]
    purged: set[str]  # the marks of the hard deletes that it tells of


def commit_changes(
    store: Coordinator, repository: Repository, head: str | None, allow_deletions: bool, suspects: Collection[str]
) -> Outgoing:
    """The commit is on no branch yet. One that never reaches the remote is forgotten, and made anew next time.

    `suspects` are all that differed when a pull looked, a moment ago, and all that it wrote.
    """
    sorter = _Sorter(store, repository)
    store.between_writes(lambda: sorter.read_files(_changed(store, repository, head, suspects)))
    removed, formerly_public = sorter.settle_removals()
    sent, entries = sorter.sent, sorter.entries
    guards.refuse_filters(repository, [version.file for version in sent])
    if not allow_deletions:
        added = [version.file for version in (*sent, *sorter.held) if entries[version.file] is None]
        guards.refuse_mass_deletion(repository, head, removed, added, "on the remote, as they are gone here")
    commit = None
    if count := len(sent) + len(removed):
        leaving = (*removed, *(version.file for version in sent)) if sorter.purged else ()
        purged = [entry.blob for path in leaving if (entry := entries[path]) and unsent.mark_of(path) in sorter.purged]
        commit = repository.make_commit(
            [head] if head else [],
            f"Sync {counted(count, 'file')}{purges.trailers(purged)}",  # never a name: a note may turn private later
            dict.fromkeys(removed),
            ((version.file, _mode(entries[version.file]), version.load()) for version in sent),
        )
    warnings = sorter.warnings + _advice(store, len(sorter.held), formerly_public)
    return Outgoing(commit, count, len(sorter.held), warnings, sorter.purged)


def _changed(
    store: Coordinator, repository: Repository, head: str | None, suspects: Collection[str]
) -> dict[str, Entry | None]:
    """Looking at the suspects alone spares a second sweep. But new rules, or a move, reach other files."""
    if 0 < len(suspects) <= _FEW:
        found = repository.changed_files(head, [*suspects, IGNORE])
        if IGNORE not in map(name_of, (*suspects, *found)) and all(map(store.bundle.stamp, found)):
            return found
    return repository.changed_files(head)


def _mode(entry: Entry | None) -> str:
    return entry.mode if entry and entry.mode != SYMLINK else FILE


class _Sorter:
    def __init__(self, store: Coordinator, repository: Repository) -> None:
        self._store = store
        self._repository = repository
        self._files = Files(store.bundle, repository)
        self._gone: list[str] = []
        self.entries: dict[str, Entry | None] = {}
        self.sent: list[Version] = []
        self.held: list[Version] = []
        self.warnings: list[str] = []
        self.purged: set[str] = set()

    def read_files(self, entries: dict[str, Entry | None]) -> None:
        self.entries, self.purged = entries, unsent.marks(self._store.state)
        for done, (path, entry) in enumerate(self.entries.items(), 1):
            try:
                if not (entry and entry.mode == SUBMODULE):
                    self._sort(path, entry, self._files.on_disk(path))
            except NotAFileError as error:
                self.warnings.append(f"{path} was not sent: it {error}.")
            except PermissionError:
                self.warnings.append(f"{path} was not sent: it cannot be read; check its permissions.")
            self._store.projection.progress(done, len(self.entries))
        self._hold_attachments()

    def _hold_attachments(self) -> None:
        if staying := attached.withheld(self._store.bundle, [version.file for version in self.sent]):
            self.sent = [version for version in self.sent if version.file not in staying]
            self.warnings.append(
                f"Attachments that no public note claims stayed on this device: {some_of(sorted(staying))}"
            )

    def _sort(self, path: str, entry: Entry | None, version: Version | None) -> None:
        if version is None:
            # A file that stays on each device was never pulled, so its absence is no deletion.
            self._gone += [path] if entry and not is_local(path) else []
        elif entry and entry.blob == version.digest:
            return
        elif is_local(path):
            if entry:
                self.warnings.append(f"{path} is in git, but changes to such a file are not sent. Take it out of git.")
        elif version.private and not version.sealed:
            self.held.append(version)
        elif not is_safe(path):
            self.warnings.append(f"{path} was not sent: other devices would refuse its path. Rename or move it.")
        elif may_be_note(path) and self._store.bundle.keys.are_in(version.load()):
            raise RefusedError(f"{path} holds your key, which opens every private note. Take it out, and sync again.")
        elif self._is_key(version):
            self.warnings.append(f"{path} was not sent: it is a key. Move it out of the Bundle.")
        else:
            self.sent.append(version)

    def _is_key(self, version: Version) -> bool:
        keys = self._store.bundle.keys
        data = version.load() if self._files.is_small(version.file) else b""
        return self._store.bundle.full(version.file) == keys.path or is_key(data) or keys.are_in(data)

    def settle_removals(self) -> tuple[list[str], int]:
        """The files to remove, and how many notes that are private now were public in the last commit.

        A note that is held back keeps its last public version, even if it has moved.
        """
        private = [version for version in (*self.sent, *self.held) if version.private]
        suspects = [*self._gone, *(version.file for version in private)] if private else []
        old = [
            self._files.in_git(path, entry) for path in suspects if may_be_note(path) and (entry := self.entries[path])
        ]
        pairs = successors([version for version in old if not version.sealed], private)
        staying = {path for path, now in pairs.items() if not now.sealed and not layout.is_trashed(now.path)}
        return [path for path in self._gone if path not in staying], len(pairs)


def _advice(store: Coordinator, held: int, formerly_public: int) -> list[str]:
    lines = []
    if held:
        next_step = advise("crypto seal" if store.bundle.keys.exist else "crypto init")
        what = counted(held, "private note is", "private notes are")
        lines.append(f"{what} not encrypted, and so stayed on this device. To sync such notes, run: {next_step}")
    if formerly_public:
        what = counted(formerly_public, "private note was", "private notes were")
        lines.append(
            f"{what} synced while public. The remote keeps the last public version, with its name, in its history. "
            "SECURITY.md says how to be rid of that."
        )
    return lines
