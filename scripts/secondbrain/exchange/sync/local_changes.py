"""Sort the files that differ from the last commit into those to send, those to hold back, and those that are gone."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from io import BytesIO
from posixpath import splitext

from secondbrain.exchange.merge.versions import Version, is_related, successors
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.export_policy import may_be_note
from secondbrain.storage.bundle.gate import Gate, Hold, Reason
from secondbrain.storage.bundle.inventory import private_note
from secondbrain.storage.bundle.safe_paths import is_safe
from secondbrain.storage.commits.coordinator import Coordinator

from .guards import is_own_file
from .repository import SUBMODULE, Repository, TreeEntry
from .sync_state import mark_of_copy
from .working import Files, NotAFileError

_PRIVATE = (Reason.PRIVATE_NOTE, Reason.PRIVATE_FILE)
_SECRET = (Reason.CREDENTIAL, Reason.KEY_FILE, Reason.OUR_KEY)


class Sorter:
    """`copies` are those of the ledger. Call `read_files` between writes.

    The first sync leaves a private file in the last commit while it is unchanged. Release 0.1.0 may have put it there,
    and a device that still runs that would take its withdrawal for a deletion.
    """

    def __init__(
        self, store: Coordinator, repository: Repository, head: str | None, copies: Collection[str], *, is_first: bool
    ) -> None:
        self._is_first = is_first
        self._store = store
        self._repository = repository
        self._head = head
        self._copies = copies
        self.files = Files(store.bundle, repository)
        self.gate = Gate(store.bundle, store.config)
        self.entries: dict[str, TreeEntry | None] = {}  # what the last commit has for each file
        self.sent: list[Version] = []
        self.held: dict[str, Version] = {}
        self.holds: list[Hold] = []
        self.gone: list[str] = []
        self.copies: dict[str, str] = {}  # the mark of each held file that is an unchanged private copy
        self.public: dict[str, Version] = {}  # for each file of the last commit that is held or private now, itself now
        self.exposed = 0  # the private files that stay in the last commit
        self.warnings: list[str] = []

    def read_files(self, changed: Mapping[str, TreeEntry | None], unchecked: Mapping[str, TreeEntry]) -> None:
        """`unchecked` are the files that entered the last commit without passing the gate."""
        self.entries = {**unchecked, **changed}
        for done, (path, entry) in enumerate(self.entries.items(), 1):
            try:
                if not (is_own_file(self._store, path) or (entry and entry.mode == SUBMODULE)):
                    self._sort(path, entry, may_differ=path in changed, is_unchecked=path in unchecked)
            except NotAFileError as error:
                self.warnings.append(f"{path} was not sent: it {error}.")
            except PermissionError:
                self.warnings.append(f"{path} was not sent: it cannot be read; check its permissions.")
            self._store.index_updater.progress(done, len(self.entries))
        self._hold_parked_versions()
        self._hold_discarded_files()
        self._find_public_versions()
        self._hold_companions()

    def _sort(self, path: str, entry: TreeEntry | None, *, may_differ: bool, is_unchecked: bool) -> None:
        version = self.files.on_disk(path)
        if version is None:
            if entry and may_differ:
                self.gone.append(path)
            return
        is_changed = may_differ and not (entry and entry.blob == version.digest)
        if not (is_changed or is_unchecked):
            return
        hold = self.gate.check(path, version.load() if may_be_note(path) else None)
        if not (is_changed or (hold and hold.reason in _PRIVATE and not self._is_first)):
            if hold and hold.reason in _PRIVATE:
                self.exposed += 1
            elif hold and hold.reason in _SECRET:
                self.warnings.append(f"{path} is on the remote already, and it {hold.cause}. Replace that secret.")
            return
        if version.note and version.private and (mark := mark_of_copy(version.note)) in self._copies:
            self.copies[path] = mark
        if hold or path in self.copies:
            self._hold(version, hold)
        elif is_safe(path):
            self.sent.append(version)
        else:
            self.warnings.append(f"{path} was not sent: other devices would refuse its path. Rename or move it.")

    def _hold(self, version: Version, hold: Hold | None) -> None:
        self.held[version.file] = version._replace(private=True) if hold and hold.reason in _PRIVATE else version
        if hold:
            self.holds.append(hold)

    def _hold_parked_versions(self) -> None:
        """The gate may know a file by its name, or by who links to it, and a parked version has neither."""
        holds = {_stem(hold.path): hold for hold in self.holds}
        sent, self.sent = self.sent, []
        for version in sent:
            if hold := None if version.sealed else holds.get(_parked_for(version.file)):
                self._hold(version, Hold(version.file, hold.reason, kinds=hold.kinds))
            else:
                self.sent.append(version)

    def _hold_discarded_files(self) -> None:
        """Of the files that another program has put in the trash, send only those that were synced before."""
        trash = self.gate.trash
        trashed = [version for version in self.sent if layout.is_trashed(version.file)]
        doubtful = {one.file: one for one in trashed if trash.may_be_private(one.file, BytesIO(one.load()))}
        if not doubtful:
            return
        gone = [self.files.in_git(path, entry) for path in self.gone if (entry := self.entries[path])]
        known = {version.file for version in successors(gone, self.sent).values()}
        for file, version in doubtful.items():
            entry = self.entries[file]
            if not (file in known or (entry and is_related(self.files.in_git(file, entry), version))):
                self._hold(version, Hold(file, Reason.DISCARDED))
        self.sent = [version for version in self.sent if version.file not in self.held]
        trash.remember_public(version.load() for file, version in doubtful.items() if file not in self.held)

    def _find_public_versions(self) -> None:
        now = [*self.sent, *self.held.values()]
        special = {version.file for version in now if version.private or version.file in self.held}
        if not (special and (self.gone or any(self.entries[file] for file in self.held))):
            return
        paths = [*self.gone, *(version.file for version in now)]
        old = [self.files.in_git(path, entry) for path in paths if (entry := self.entries[path])]
        pairs = successors(old, now)
        for version in old:
            if version.sealed:  # it is held only if someone has typed in it, and its last version shows nothing
                continue
            if version.file in pairs and pairs[version.file].file in special:
                self.public[version.file] = pairs[version.file]
            elif version.file in self.held:  # another file has taken its path
                self.gone.append(version.file)

    def _hold_companions(self) -> None:
        """When a note turns private, so do its parked versions and the files that only it uses, changed or not."""
        notes = {
            path: now.note
            for path, now in self.public.items()
            if now.note and now.private and not now.sealed and now.file not in self.copies
        }
        if not notes:
            return
        usage = self.gate.usage
        used = usage.used_by(private_note(note, is_sealed=False) for note in notes.values())
        stems = set(map(_stem, notes))
        for path, (_, entry) in self._repository.differences(None, self._head).items():
            if entry and path not in self.entries and (path in used or _parked_for(path) in stems):
                hold = self.gate.check(path) if path in used else Hold(path, Reason.PRIVATE_NOTE)
                if hold and hold.reason in _PRIVATE:
                    self.entries[path] = entry
                    self._hold(self.files.in_git(path, entry), hold)
                    self.public[path] = self.held[path]


def _stem(path: str) -> str:
    return splitext(path)[0]


def _parked_for(path: str) -> str:
    """For a parked version, the path of its note or attachment without the suffix. Empty for any other file."""
    return layout.conflict_of(f"{_stem(path)}.md") or layout.conflict_of(f"{path}.md") or ""
