"""Find or make the Bundle's repository, and clear what an interrupted sync left in it."""

from __future__ import annotations

import glob
import os
import time
from contextlib import ExitStack

from secondbrain.core import files
from secondbrain.core.errors import RefusedError, StorageError
from secondbrain.core.quoting import shell_word

from .git import Git
from .repository import Repository

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_LOCKS = ("*.lock", "refs/**/*.lock", "objects/*.lock", "packed-refs.new", "fast_import_crash_*")
_LOCK_SECONDS = 2  # git holds a lock for far less, unless it waits for a person


def has_repository(root: str) -> bool:
    return os.path.lexists(os.path.join(root, ".git"))


def refuse_nesting(git: Git, root: str) -> None:
    """Refuse a Bundle inside another repository, whose commits would take in its files, private or not."""
    result = git.attempt("rev-parse", "--show-toplevel")
    if result.status == 0 and git.attempt("check-ignore", "-q", "--", os.path.join(root, "")).status:
        raise RefusedError(
            f"{root} lies inside the git repository {os.fsdecode(result.output).strip()}, which sync would not own. "
            "Move the Bundle out of it, or add the Bundle to that repository's .gitignore."
        )


def open_repository(git: Git, closing: ExitStack, interrupted_at: float | None, wanted: str | None) -> Repository:
    """Open the Bundle's repository, creating it if needed. Refuse one in the middle of a merge or rebase.

    `interrupted_at` is when a killed sync began. A new repository uses the `wanted` hash algorithm, which is the
    remote's, as git cannot join two that differ.
    """
    root = git.folder
    dot_git = os.path.join(root, ".git")
    if interrupted_at is not None and not os.path.isfile(dot_git):
        _clear_locks(dot_git, interrupted_at)
    is_new = not has_repository(root)
    if is_new or interrupted_at is not None:
        # `git init` is safe to repeat, and finishes an earlier one that was cut short.
        options = [f"--object-format={wanted}"] if wanted and is_new else []
        git.run("init", "-q", *options)
    top, folder, algorithm = os.fsdecode(
        git.run("rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-object-format")
    ).split("\n")[:3]
    if not os.path.samefile(top, root):
        raise StorageError(f"{dot_git} is not a git repository. Move it away, and sync again.")
    for name, operation in _UNDER_WAY.items():
        if os.path.exists(os.path.join(folder, name)):
            raise RefusedError(
                f"A git {operation} is under way in the Bundle. Finish it, or give it up with: "
                f"git -C {shell_word(root)} {operation} --abort"
            )
    return Repository(git, folder, "sha256" if algorithm == "sha256" else "sha1", closing)


def read_current_branch(git: Git) -> str:
    """Return the name of the branch that is checked out. Refuse a detached HEAD."""
    result = git.attempt("symbolic-ref", "-q", "HEAD")
    if result.status:
        raise RefusedError(
            f"The Bundle is on no git branch. Go back to yours: git -C {shell_word(git.folder)} switch -"
        )
    return os.fsdecode(result.output).strip().removeprefix("refs/heads/")


def _clear_locks(folder: str, since: float) -> None:
    """Remove git's lock files that were made after `since`. Older ones belong to another program.

    Git leaves them behind only after a power cut or SIGKILL.
    """
    for pattern in _LOCKS:
        for path in glob.glob(os.path.join(glob.escape(folder), pattern), recursive=True):
            try:
                while 0 <= time.time() - os.path.getmtime(path) < _LOCK_SECONDS:
                    time.sleep(0.05)
                if os.path.getmtime(path) >= since:
                    files.remove(path)
            except FileNotFoundError:
                continue
