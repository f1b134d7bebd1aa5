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
WITHDRAWN = "Withdrawn"  # it turned private where there is no key, so each device keeps a private copy
PRIVATE = "Private"  # it was encrypted, or turned private and was deleted, so a copy that someone edited is private too
_DATED = "Dated"  # a note with no date of its own has this time
_NOTICE = rf"(?m)^({PURGED}|{WITHDRAWN}|{PRIVATE}|{_DATED}): (\w+)(?: (-?[0-9]{{1,10}}))?$"


def write_notices(kind: str, blobs: Iterable[str]) -> list[str]:
    return [f"{kind}: {blob}" for blob in blobs]


def write_date(path: str, blob: str, modified: float) -> str:
    return f"{_DATED}: {_date_key(path, blob)} {int(modified)}"


def _date_key(path: str, blob: str) -> str:
    """Two files with the same bytes may have different dates."""
    return content_hash(os.fsencode(f"{path}\0{blob}"))[:16]


class _Commit(NamedTuple):
    time: int
    notices: list[tuple[str, str, str]]  # each kind, subject and value
    changes: dict[str, tuple[TreeEntry | None, TreeEntry | None]]  # none for a merge

    def subjects(self, kind: str) -> set[str]:
        return {subject for found, subject, _ in self.notices if found == kind}


class Log:
    """The commits that `tip` has and `since` lacks. Git is not run until they are needed."""

    def __init__(self, repository: Repository, tip: str | None, since: str | None) -> None:
        self._repository = repository
        self.tip = tip
        self.since = since

    @cached_property
    def _commits(self) -> list[_Commit]:
        """The newest first."""
        if not self.tip or self.tip == self.since:
            return []
        options = ("--root", "--raw", "-z", "--no-renames", "--no-abbrev", "--no-color", "--no-show-signature")
        limits = [f"^{self.since}"] if self.since else []
        output = self._repository.git.run(
            "log", *options, "--date-order", "--encoding=UTF-8", "--format=%ct%n%B", self.tip, *limits, "--"
        )
        commits: list[_Commit] = []
        fields = iter(output.split(b"\0"))
        for field in fields:
            if field.startswith((b":", b"\n:")):
                commits[-1].changes[os.fsdecode(next(fields))] = parse_difference(field.lstrip())
            elif field:
                time, _, message = field.decode(errors="replace").partition("\n")
                commits.append(_Commit(int(time) if time.isdecimal() else 0, re.findall(_NOTICE, message), {}))
        return commits

    @cached_property
    def whole(self) -> Log:
        """All the commits that `tip` has."""
        return Log(self._repository, self.tip, None) if self.since else self

    def each_change(self) -> Iterable[tuple[str, TreeEntry | None, TreeEntry | None]]:
        """Every change to a file, the newest first, as its path and its old and new entry."""
        return ((path, *pair) for commit in self._commits for path, pair in commit.changes.items())

    def announced(self, kind: str) -> dict[str, TreeEntry]:
        """The files of which a notice of this kind tells, as they last were."""
        found: dict[str, TreeEntry] = {}
        late: set[str] = set()
        for commit in reversed(self._commits):
            if blobs := commit.subjects(kind):
                own = _having(commit.changes, blobs)
                found |= own
                late |= blobs - {entry.blob for entry in own.values()}
        if late:  # an earlier commit removed these
            changes = self.whole.each_change()
            found = {path: old for path, old, new in changes if old and not new and old.blob in late} | found
        return found

    @cached_property
    def _dates(self) -> dict[str, int]:
        dates: dict[str, int] = {}
        for commit in reversed(self._commits):
            dates |= {_date_key(path, new.blob): commit.time for path, (_, new) in commit.changes.items() if new}
            dates |= {key: int(time) for kind, key, time in commit.notices if kind == _DATED and time}
        return dates

    def date_of(self, path: str, blob: str) -> int | None:
        """The time that was announced for a version of a file, or else that of the commit which brought it."""
        return self._dates.get(_date_key(path, blob))

    def dated_files(self) -> dict[str, str]:
        """The latest blob of each file to which these commits give a date."""
        versions = [(path, new.blob) for path, _, new in self.each_change() if new]
        latest = dict(reversed(versions))
        if len(set(versions)) < len(self._dates):  # a notice corrects the date of a file that has not changed
            latest = {path: new.blob for path, (_, new) in self._repository.differences(None, self.tip).items() if new}
        return latest


def _having(changes: Differences, blobs: set[str]) -> dict[str, TreeEntry]:
    return {path: old for path, (old, _) in changes.items() if old and old.blob in blobs}
