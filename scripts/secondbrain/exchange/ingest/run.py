"""Run an ingest: read each source outside the lock, and commit in batches, so that an interrupted run can resume."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence

from secondbrain.core.advice import advise, option
from secondbrain.core.decoding import EncodingError
from secondbrain.core.errors import BrainError, ChangedError, RefusedError, UsageError
from secondbrain.core.paths import collection_parts
from secondbrain.core.results import Imported, Skipped
from secondbrain.notes.fields import clean_title
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan
from secondbrain.storage.index.counts import count_locked
from secondbrain.storage.okf.conversion import require_codec

from . import sources
from .planning import Decision, IngestItem, IngestPlanner, IngestRequest, is_private_request
from .provenance import read_if_bundle_exists
from .source_reader import SourceReader
from .sources import IngestSource

_BATCH_BYTES, _BATCH_SECONDS = 32 * 2**20, 10
_MAX_NAMED_SKIPS = 5


def ingest(store: Coordinator, actor: str, named: Sequence[str], request: IngestRequest) -> Imported:
    """Check the request, then make or update the notes of each named file, folder or address."""
    if not named:
        raise UsageError(f"Name a file, a folder or an address, as in: {advise('ingest', 'report.pdf')}")
    if request.public and is_private_request(request):
        raise UsageError(f"The notes cannot be both private and public. Leave out {option('public')}, or the mark.")
    request = request._replace(encoding=require_codec(request.encoding))
    collection_parts(request.fields.get("collection") or "")
    if is_private_request(request) and store.config.get("require_encryption") and not store.bundle.keys.exist:
        raise RefusedError(
            f"Strict mode refuses to keep a private file in the clear. Make a key: {advise('crypto init')}"
        )
    found = sources.gather(store, named)
    if (request.title or request.fields.get("description")) and sum(not source.problem for source in found) > 1:
        raise UsageError("A title or a description fits one file. Ingest the files one at a time.")
    return _Run(store, actor, request._replace(title=request.title and clean_title(request.title))).ingest_all(found)


def _describe_skip(skipped: Skipped) -> str:
    ending = "" if ": brain" in skipped.reason else "."  # a full stop would be copied with a command
    return f"Skipped {skipped.path}: {skipped.reason}{ending}"


class _Run:
    """The counts, warnings and skipped sources of one ingest."""

    def __init__(self, store: Coordinator, actor: str, request: IngestRequest) -> None:
        self._store = store
        self._actor = actor
        self._request = request
        self._counts: Counter[str] = Counter()
        self._skipped: list[Skipped] = []
        self._warnings: list[str] = []

    def ingest_all(self, found: list[IngestSource]) -> Imported:
        wanted = [source for source in found if not source.problem]
        # This read also brings the index up to date, which `SourceReader` relies on.
        has_locked_notes = read_if_bundle_exists(self._store, lambda: bool(count_locked(self._store.db)), False)
        reader = SourceReader(self._store, self._request, self._warnings, has_locked_notes=has_locked_notes)
        batch, size, batch_started = [], 0, time.monotonic()
        for done, source in enumerate(wanted):
            self._store.index_updater.progress(done, len(wanted))
            try:
                item = reader.read(source)
                batch.append(item)
                size += len(item.attachment or b"") + len(item.extract.text if item.extract else "")
            except (BrainError, OSError) as error:
                self._skip(source, error)
            if size > _BATCH_BYTES or time.monotonic() - batch_started > _BATCH_SECONDS:
                self._commit(batch)
                batch, size, batch_started = [], 0, time.monotonic()
        self._commit(batch)
        skipped = self._skipped + [Skipped(source.label, source.problem) for source in found if source.problem]
        named = [_describe_skip(one) for one in skipped[:_MAX_NAMED_SKIPS]]
        return Imported(
            added=self._counts["added"],
            updated=self._counts["updated"],
            unchanged=self._counts["unchanged"],
            skipped=len(skipped),
            conflicts=self._counts["conflicts"],
            skipped_files=skipped,
            dry_run=self._request.dry_run,
            warnings=[*dict.fromkeys(self._warnings + named)],
            unreadable=self._counts["unreadable"],
        )

    def _skip(self, source: IngestSource, error: BrainError | OSError) -> None:
        if isinstance(error, ChangedError):
            self._counts["conflicts"] += 1
        if isinstance(error, (EncodingError, OSError)):
            self._counts["unreadable"] += 1
        reason = f"it cannot be read: {error.strerror}" if isinstance(error, OSError) else str(error).rstrip(".")
        self._skipped.append(Skipped(source.label, reason))

    def _commit(self, batch: list[IngestItem]) -> None:
        decided: list[Decision | BrainError] = []

        def decide() -> Plan:
            planner = IngestPlanner(self._store, self._actor, self._request)
            changes: dict[tuple[str, bool], Change] = {}
            decided.clear()
            for item in batch:
                try:
                    decision = planner.decide(item)
                    decided.append(decision)
                    changes |= {(change.path, change.new is None): change for change in decision.changes}
                except BrainError as error:
                    decided.append(error)
            return Plan(list(changes.values()))

        if not batch:
            return
        if not self._request.dry_run:
            self._warnings += self._store.write("ingest", self._actor, decide).warnings
        elif read_if_bundle_exists(self._store, decide, None) is None:
            decided += [Decision("added", [], [])] * len(batch)
        self._warnings += self._store.warnings
        for item, decision in zip(batch, decided, strict=True):
            if isinstance(decision, BrainError):
                self._skip(item.source, decision)
            else:
                self._counts[decision.outcome] += 1
                self._warnings += decision.warnings
