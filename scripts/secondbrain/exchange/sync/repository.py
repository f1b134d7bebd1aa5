"""The git repository in a Bundle, read and written through git's plumbing. No command here touches a note."""

from __future__ import annotations

import hashlib
import os
import re
import subprocess
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import NamedTuple

from secondbrain.core.errors import BusyError, StorageError

from . import unignored
from .git import Git

OUTGOING = "refs/second-brain/outgoing"  # a commit that may or may not have reached the remote
FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
_IDENTITY = {"user.name": "second-brain", "user.email": "second-brain@localhost"}


class BranchMovedError(BusyError):
    """Another program, such as Obsidian's Git plugin, has made a commit since we looked."""

    def __init__(self, message: str = "Another program is using git in the Bundle. Sync again.") -> None:
        super().__init__(message)


class TreeEntry(NamedTuple):
    mode: str
    blob: str


Differences = Mapping[str, tuple[TreeEntry | None, TreeEntry | None]]  # for each path, what it held and what it holds


def _entry(mode: bytes, blob: bytes) -> TreeEntry | None:
    return TreeEntry(mode.decode(), blob.decode()) if mode.strip(b"0") else None


def parse_difference(line: bytes) -> tuple[TreeEntry | None, TreeEntry | None]:
    """Read the old and the new entry from one line of git's raw diff."""
    old_mode, new_mode, old_blob, new_blob, _ = line[1:].split()
    return _entry(old_mode, old_blob), _entry(new_mode, new_blob)


class Repository:
    def __init__(self, git: Git, folder: str, algorithm: str, closing: ExitStack) -> None:
        self.git = git
        self.folder = folder
        self._algorithm = algorithm
        self._closing = closing
        self._reader: subprocess.Popen[bytes] | None = None
        self._bases: dict[frozenset[str], str | None] = {}
        self.unreadable: list[str] = []  # the folders that git could not look into
        pairs = (os.fsdecode(item).partition("\n") for item in git.run("config", "--list", "-z").split(b"\0"))
        self.settings = {name: value for name, _, value in pairs}

    def configure(self, name: str, value: str) -> None:
        if self.settings.get(name) != value:
            self.git.run("config", "--local", "--", name, value)
            self.settings[name] = value

    def _ask(self, name: str) -> tuple[str, bytes] | None:
        """An object's id and bytes. One process answers for all, and sees refs as they are now."""
        if self._reader is None:
            self._reader = self._closing.enter_context(self.git.started("cat-file", "--batch"))
        assert self._reader.stdin
        assert self._reader.stdout
        self._reader.stdin.write(os.fsencode(name) + b"\n")
        self._reader.stdin.flush()
        words = self._reader.stdout.readline().split()
        if not words:
            raise self._damaged(name)
        return (words[0].decode(), self._reader.stdout.read(int(words[2]) + 1)[:-1]) if words[-1].isdigit() else None

    def _damaged(self, name: str) -> StorageError:
        return StorageError(
            f"git cannot read {name} in {self.folder}. Move that folder away and run sync with the remote's address: "
            "your notes are kept, and the history is fetched again."
        )

    def commit_at(self, ref: str) -> str | None:
        return found[0] if (found := self._ask(ref)) else None

    def read(self, blob: str) -> bytes:
        if (found := self._ask(blob)) is None:
            raise self._damaged(blob)
        return found[1]

    def sizes(self, blobs: list[str]) -> list[int]:
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        return [*map(int, self.git.run("cat-file", "--batch-check=%(objectsize)", text=asked).split())] if blobs else []

    def blob_id(self, size: int, chunks: Iterable[bytes]) -> str:
        digest = hashlib.new(self._algorithm, b"blob %d\0" % size, usedforsecurity=False)
        for chunk in chunks:
            digest.update(chunk)
        return digest.hexdigest()

    def base_of(self, one: str | None, other: str | None) -> str | None:
        if not (one and other) or one == other:
            return one if one == other else None
        if (pair := frozenset((one, other))) not in self._bases:
            self._bases[pair] = self._find_base(one, other)
        return self._bases[pair]

    def _find_base(self, one: str, other: str) -> str | None:
        for child, parent in ((one, other), (other, one)):  # the usual case, which so needs no process
            if f"parent {parent}".encode() in self.read(child).partition(b"\n\n")[0].split(b"\n"):
                return parent
        done = self.git.attempt("merge-base", one, other)
        if done.status > 1:
            raise self._damaged(one)
        return done.output.decode().strip() or None

    def holds(self, commit: str | None, ancestor: str) -> bool:
        return self.base_of(commit, ancestor) == ancestor

    def differences(self, old: str | None, new: str | None) -> dict[str, tuple[TreeEntry | None, TreeEntry | None]]:
        if old == new:
            return {}
        empty = hashlib.new(self._algorithm, b"tree 0\0", usedforsecurity=False).hexdigest()
        words = self.git.run("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", old or empty, new or empty, "--")
        fields = words.split(b"\0")
        pairs = zip(fields[::2], fields[1::2], strict=False)
        return {os.fsdecode(path): parse_difference(line) for line, path in pairs}

    def changed_files(self, head: str | None, among: Collection[str] = ()) -> dict[str, TreeEntry | None]:
        """Each file that may differ from `head`, staged or not, with what that commit has for it."""
        options = ["--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"]
        options.append("--ignore-submodules=all")
        lightly = ("--no-optional-locks", "-c", "core.preloadIndex=false") if among else ()  # no threads, no new index
        done = self.git.attempt(*lightly, "status", *options, "--", *(f":(literal){path}" for path in among))
        listing = self.git.checked("status", done)
        self._expect_head(head)
        self.unreadable += re.findall(r"could not open directory '(.+?)/?': ", done.stderr)
        found: dict[str, TreeEntry | None] = {}
        ignored = []
        for record in listing.split(b"\0"):
            if record.startswith(b"1 "):
                fields = record.split(b" ", 8)
                found[os.fsdecode(fields[8])] = _entry(fields[3], fields[6])
            elif record.startswith(b"? "):
                found.setdefault(os.fsdecode(record[2:]), None)
            elif record.startswith(b"! "):
                ignored.append(os.fsdecode(record[2:]))
            elif record.startswith(b"u "):
                raise StorageError(f"git has unmerged files in {self.git.folder}. Settle them; see: git status")
        return dict.fromkeys(unignored.files_among(self.git, ignored)) | found

    def _expect_head(self, head: str | None) -> None:
        if self.commit_at("HEAD") != head:
            raise BranchMovedError

    def filtered(self, paths: Iterable[str]) -> list[str]:
        """Those that git is told to pass through a program, such as Git LFS or git-crypt."""
        asked = b"".join(os.fsencode(path) + b"\0" for path in paths)
        fields = self.git.run("check-attr", "-z", "--stdin", "filter", text=asked).split(b"\0") if asked else []
        pairs = zip(fields[::3], fields[2::3], strict=False)
        return [os.fsdecode(path) for path, value in pairs if value not in (b"unspecified", b"unset")]

    def make_commit(
        self,
        parents: list[str],
        message: str,
        entries: Mapping[str, TreeEntry | None],
        new: Iterable[tuple[str, str, bytes]],
        ref: str = OUTGOING,
    ) -> str:
        """The first parent's tree with `entries` set or removed, and the `new` files, each a path, mode and bytes.

        The bytes are handed to git. Were it to read the files itself, it might store one that has just turned private.
        """
        name, address = (self._identity(key) for key in _IDENTITY)

        def stream() -> Iterator[bytes]:
            yield f"reset {ref}\ncommit {ref}\nmark :1\n".encode()
            yield os.fsencode(f"committer {name} <{address}> {int(time.time())} +0000\n")
            yield f"data {len(message.encode())}\n{message}\n".encode()
            yield "".join(f"{'merge' if at else 'from'} {parent}\n" for at, parent in enumerate(parents)).encode()
            for path, entry in sorted(entries.items(), key=lambda item: item[1] is not None):
                yield b"%s %s\n" % (f"M {entry.mode} {entry.blob}".encode() if entry else b"D", _quoted(path))
            for path, mode, data in new:
                yield from (b"M %s inline %s\ndata %d\n" % (mode.encode(), _quoted(path), len(data)), data, b"\n")
            yield b"\nget-mark :1\ndone\n"

        return self.git.feed("fast-import", "--quiet", "--force", "--done", chunks=stream()).decode().strip()

    def _identity(self, key: str) -> str:
        variable = f"GIT_COMMITTER_{key[5:].upper()}"
        text = os.environ.get(variable) or self.settings.get(key) or ""
        return "".join(char for char in text if char not in "<>\n").strip() or _IDENTITY[key]

    def move_head(self, old: str | None, new: str | None, others: Mapping[str, str | None]) -> None:
        """Make `new` the last commit, if that is still `old`, and set or delete `others`. No file changes."""
        self._expect_head(old)
        self.git.run("read-tree", *(("--reset", new) if new else ("--empty",)))
        lines = [f"update HEAD {new} {old or '0' * len(new)}" if new else f"delete HEAD {old}"]
        lines += [f"update {ref} {commit}" if commit else f"delete {ref}" for ref, commit in others.items()]
        self.git.run("update-ref", "-m", "brain sync", "--stdin", text=os.fsencode("\n".join(lines) + "\n"))


def _quoted(path: str) -> bytes:
    raw = os.fsencode(path)
    return b'"%s"' % raw.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
