"""Write and read the notices in commit messages. They tell other devices what the files alone cannot.

A notice is a line such as `Purged: <blob id>`. It holds no name and no text, only hashes of what the remote has had.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from secondbrain.core.hashing import content_hash

from .repository import Differences, Repository, TreeEntry, parse_difference

PURGED = "Purged"  # the blob was deleted for good
SIGNED = "Signed"  # the proof that a holder of the encryption key announced a hard delete
WITHDRAWN = "Withdrawn"  # it turned private where there is no key, so each device keeps a private copy
PRIVATE = "Private"  # it was encrypted, or turned private and was deleted, so a copy that someone edited is private too
_DATED = "Dated"  # a note with no date of its own has this time
_NOTICE = rf"(?m)^({PURGED}|{SIGNED}|{WITHDRAWN}|{PRIVATE}|{_DATED}): (\w+)(?: (-?[0-9]{{1,10}}))?$"


def write_notices(kind: str, blobs: Iterable[str]) -> list[str]:
    """Return a notice of the given kind for each blob."""
    return [f"{kind}: {blob}" for blob in blobs]


def write_date(path: str, blob: str, modified: float) -> str:
    """Return the notice that gives a version of a file its modification time."""
    return f"{_DATED}: {_make_date_key(path, blob)} {int(modified)}"


def _make_date_key(path: str, blob: str) -> str:
    """Hash the path with the blob, because two files with the same bytes may have different dates."""
    return content_hash(os.fsencode(f"{path}\0{blob}"))[:16]


class _Commit(NamedTuple):
    time: int
    parents: str
    notices: list[tuple[str, str, str]]  # each is (kind, subject, value)
    changes: dict[str, tuple[TreeEntry | None, TreeEntry | None]]  # empty for a merge

    def find_subjects(self, kind: str) -> set[str]:
        return {subject for found, subject, _ in self.notices if found == kind}


class CommitLog:
    """The commits that `tip` has and `since` lacks. Git is not run until they are needed."""

    def __init__(self, repository: Repository, tip: str | None, since: str | None) -> None:
        self._repository = repository
        self.tip = tip
        self.since = since

    @cached_property
    def _commits(self) -> list[_Commit]:
        """Read the commits from git, newest first."""
        if not self.tip or self.tip == self.since:
            return []
        options = ("--root", "--raw", "-z", "--no-renames", "--no-abbrev", "--no-color", "--no-show-signature")
        limits = [f"^{self.since}"] if self.since else []
        output = self._repository.git.run(
            "log", *options, "--date-order", "--encoding=UTF-8", "--format=%ct %P%n%B", self.tip, *limits, "--"
        )
        commits: list[_Commit] = []
        fields = iter(output.split(b"\0"))
        for field in fields:
            if field.startswith((b":", b"\n:")):
                commits[-1].changes[os.fsdecode(next(fields))] = parse_difference(field.lstrip())
            elif field:
                header, _, message = field.decode(errors="replace").partition("\n")
                time, _, parents = header.partition(" ")
                notices = re.findall(_NOTICE, message)
                commits.append(_Commit(int(time) if time.isdecimal() else 0, parents, notices, {}))
        return commits

    @cached_property
    def whole(self) -> CommitLog:
        """Return the log of all the commits that `tip` has."""
        return CommitLog(self._repository, self.tip, None) if self.since else self

    def iter_changes(self) -> Iterable[tuple[str, TreeEntry | None, TreeEntry | None]]:
        """Yield every change to a file, newest first, as its path, its old entry and its new entry."""
        return ((path, *pair) for commit in self._commits for path, pair in commit.changes.items())

    def diff(self) -> Differences:
        """Return the files that differ between `since` and `tip`. For a single commit, the log has them already."""
        if self.since and [commit.parents for commit in self._commits] == [self.since]:
            return self._commits[0].changes
        return self._repository.diff(self.since, self.tip)

    def find_announced(self, kind: str) -> dict[str, TreeEntry]:
        """Return the files that notices of this kind refer to, each with its last entry."""
        found: dict[str, TreeEntry] = {}
        unmatched: set[str] = set()
        for commit in reversed(self._commits):
            if blobs := commit.find_subjects(kind):
                matched = _find_old_entries(commit.changes, blobs)
                found |= matched
                unmatched |= blobs - {entry.blob for entry in matched.values()}
        if unmatched:  # an earlier commit removed these
            changes = self.whole.iter_changes()
            found = {path: old for path, old, new in changes if old and not new and old.blob in unmatched} | found
        return found

    def find_signatures(self) -> list[tuple[str, set[str]]]:
        """Return the parent and the signatures of each commit that has any."""
        return [(commit.parents, found) for commit in self._commits if (found := commit.find_subjects(SIGNED))]

    @cached_property
    def _dates(self) -> dict[str, int]:
        dates: dict[str, int] = {}
        for commit in reversed(self._commits):
            dates |= {_make_date_key(path, new.blob): commit.time for path, (_, new) in commit.changes.items() if new}
            dates |= {key: int(time) for kind, key, time in commit.notices if kind == _DATED and time}
        return dates

    def find_date(self, path: str, blob: str) -> int | None:
        """Return the time that was announced for a version of a file, or else that of the commit which added it."""
        return self._dates.get(_make_date_key(path, blob))

    def find_dated_files(self) -> dict[str, str]:
        """Return the latest blob of each file to which these commits give a date."""
        versions = [(path, new.blob) for path, _, new in self.iter_changes() if new]
        latest = dict(reversed(versions))
        if len(set(versions)) < len(self._dates):  # a notice corrects the date of a file that has not changed
            latest = {path: entry.blob for path, entry in self._repository.list_files(self.tip).items()}
        return latest


def _find_old_entries(changes: Differences, blobs: set[str]) -> dict[str, TreeEntry]:
    """Return the changed files whose old entry is one of these blobs."""
    return {path: old for path, (old, _) in changes.items() if old and old.blob in blobs}
