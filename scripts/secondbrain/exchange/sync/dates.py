"""Give a note that is dated only by its file's time the same date on every device. Git itself keeps no such time."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress

from secondbrain.exchange.merge.versions import Version
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.commits.plan import states_its_time

from .commit_messages import Log, write_date
from .working import Files, NotAFileError

_COARSEST_CLOCK = 2  # seconds, on FAT


def announce_date(version: Version) -> list[str]:
    """Return the notice that gives a note its date, if it needs one. An envelope holds its own."""
    if version.sealed or not version.note or states_its_time(version.note):
        return []
    return [write_date(version.file, version.digest, version.note.modified)]


def agree_on_dates(bundle: Bundle, files: Files, log: Log, settled: Collection[str]) -> list[str]:
    """Date the notes that reached this device by other means than our pull, such as `git clone`.

    Copying a file only ever makes its time later, so the earlier time is the true one. Where that is ours, the other
    devices must hear of it, and the notices for them are returned.
    """
    notices = []
    for path, blob in log.dated_files().items():
        if path in settled or not layout.is_note_file(path):
            continue
        here, agreed = bundle.modified(path), log.date_of(path, blob)
        if here is None or agreed is None or agreed - _COARSEST_CLOCK <= here < agreed + 1:
            continue
        with suppress(NotAFileError, PermissionError):
            version = files.on_disk(path)
            if (
                version
                and files.is_checkout_of(version, blob)
                and (notice := announce_date(version._replace(digest=blob)))
            ):
                if here < agreed:
                    notices += notice
                else:
                    os.utime(bundle.full(path), (agreed, agreed))
    return notices
