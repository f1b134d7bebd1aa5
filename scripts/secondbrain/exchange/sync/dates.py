"""Give a note that is dated only by its file's time the same date on every device. Git itself keeps no such time."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress

from secondbrain.exchange.merge.versions import Version
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.commits.plan import has_own_time

from .commit_messages import CommitLog, write_date
from .version_reader import NotAFileError, VersionReader

_COARSEST_CLOCK = 2  # seconds, on FAT


def announce_date(version: Version) -> list[str]:
    """Return the notice that gives a note its date, if it needs one. An encrypted note carries its own date."""
    if version.sealed or not version.note or has_own_time(version.note):
        return []
    return [write_date(version.file, version.digest, version.note.modified)]


def agree_on_dates(bundle: Bundle, reader: VersionReader, log: CommitLog, pulled_paths: Collection[str]) -> list[str]:
    """Date the notes that reached this device by other means than our pull, such as `git clone`.

    Copying a file only ever makes its time later, so the earlier time is the true one. Where that is ours, the other
    devices must hear of it, and the notices for them are returned.
    """
    notices = []
    for path, blob in log.find_dated_files().items():
        if path in pulled_paths or not layout.is_note_file(path):
            continue
        local_time = bundle.read_mtime(path)
        shared_time = log.find_date(path, blob)
        if local_time is None or shared_time is None or shared_time - _COARSEST_CLOCK <= local_time < shared_time + 1:
            continue
        with suppress(NotAFileError, PermissionError):
            version = reader.read_from_disk(path)
            if not (version and reader.is_checkout_of(version, blob)):
                continue
            notice = announce_date(version._replace(digest=blob))
            if local_time < shared_time:
                notices += notice
            elif notice:
                os.utime(bundle.full(path), (shared_time, shared_time))
    return notices
