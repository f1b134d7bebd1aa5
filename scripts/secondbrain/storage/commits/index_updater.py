"""Keep the index in step with the Bundle. Callers decide which locks are held."""

from __future__ import annotations

from collections.abc import Iterable

from secondbrain.core.progress import Progress
from secondbrain.storage.bundle.conventions import read_conventions
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.index import freshness
from secondbrain.storage.index.database import Index, Transaction
from secondbrain.storage.index.freshness import ChangeScan

from .state import State


class IndexUpdater:
    def __init__(self, bundle: Bundle, state: State, index: Index, progress: Progress) -> None:
        self._bundle = bundle
        self._state = state
        self._index = index
        self.progress = progress
        self.updated: list[str] = []
        self.removed = 0

    def read_conventions(self, exclude: str) -> list[str]:
        """Take up the vault's settings as they are now, and the `exclude` setting. Returns warnings."""
        self._bundle.conventions, warnings = read_conventions(self._bundle.root, exclude)
        return warnings

    def _wanted_receipt(self) -> dict[str, str]:
        return self._state.receipt() | {"conventions": ascii(tuple(self._bundle.conventions))}

    @property
    def is_behind(self) -> bool:
        """Whether there are commits or settings that the index has not seen, or an indexer was stopped early."""
        receipt = self._index.receipt()
        return any(receipt.get(key) != value for key, value in self._wanted_receipt().items()) or bool(
            self._index.db.execute("SELECT 1 FROM links WHERE dest IS NULL").fetchone()
        )

    def scan(self, *, is_quick: bool = False, within: str | None = None) -> ChangeScan:
        """Sweep every file. In a large Bundle, look only `within` one collection, or `glance`, if asked to."""
        db = self._index.db
        with Transaction(db, "DEFERRED"):
            if (is_quick or within is not None) and freshness.is_large(db) and not self.is_behind:
                scan = ChangeScan(db, self._bundle)
                if within is None:
                    scan.quick_scan()
                else:
                    scan.scan_collection(within)
                if not (scan.gone and freshness.is_few(db, without=len(scan.gone))):
                    return scan
            scan = ChangeScan(db, self._bundle)
            scan.full_scan()
        return scan

    def scan_of(self, paths: Iterable[str]) -> ChangeScan:
        scan = ChangeScan(self._index.db, self._bundle)
        scan.look_at(paths)
        return scan

    def has_changed(self, path: str) -> bool:
        """Whether the note at `path` is no longer what the index holds."""
        return bool(self.scan_of([path]).changed)

    def absorb(self, scan: ChangeScan, *, new_conventions: bool = False) -> None:
        from secondbrain.storage.index import refresh

        db, paths = self._index.db, scan.paths
        outdated = refresh.copies_of(db, paths)
        if new_conventions:
            outdated |= refresh.read_otherwise(db, self._bundle.conventions)
        absorbed = refresh.absorb(db, self._bundle, sorted({*paths, *outdated}), scan.gone, self.progress, outdated)
        self.updated += absorbed.updated
        self.removed += absorbed.removed

    def update(self, scan: ChangeScan) -> None:
        """Absorb the survey, which holds all that differs, and record that the index now holds every commit."""
        db, behind = self._index.db, self.is_behind
        receipt, wanted = self._index.receipt(), self._wanted_receipt()  # a key that changes from now on is seen later
        scrubbed = receipt.get("purge")
        if receipt.get("key") != wanted["key"]:
            scan.reopen_envelopes()
        if scrubbed is None and db.execute("SELECT 1 FROM files").fetchone():
            scrubbed = ""  # an indexer was killed, and its rows may be older than any hard delete
        new_conventions = receipt.get("conventions") != wanted["conventions"]
        if new_conventions and "conventions" in receipt:  # if we are stopped, the rows follow neither old nor new
            self._index.record(conventions="")
        if scan.paths or behind:
            self.absorb(scan, new_conventions=new_conventions)
        if behind or scan.has_stamps:
            key_is_gone = receipt.get("key") not in (None, wanted["key"]) and self.removed
            if scrubbed not in (None, wanted["purge"]) or key_is_gone:
                self._index.scrub()
            with Transaction(db):
                scan.store_stamps(db)
                if scan.gone and freshness.is_large(db) and freshness.is_few(db):
                    db.execute("DELETE FROM folders")
                self._index.record(**wanted)
