"""Find or make the Bundle's repository, and clear what an interrupted sync left in it."""

from __future__ import annotations

import os
import time
from contextlib import ExitStack

from secondbrain.core import files
from secondbrain.core.errors import RefusedError, StorageError
from secondbrain.core.quoting import shell_word
from secondbrain.storage.commits.coordinator import Coordinator

from .git import Git, GitResult
from .repository import Repository

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_READ_HEAD = ("symbolic-ref", "-q", "HEAD")
_LOCKS = ("*.lock", "refs/**/*.lock", "objects/*.lock", "packed-refs.new", "fast_import_crash_*")
_LOCK_SECONDS = 2  # git holds a lock for far less, unless it waits for a person


def has_repository(root: str) -> bool:
    return os.path.lexists(os.path.join(root, ".git"))


def refuse_home(store: Coordinator) -> None:
    """Refuse a Bundle that contains the home. Sync would send the work history, and take the remote's settings."""
    home, root = store.config.home, store.bundle.root
    if not files.is_inside(home, root):
        return
    from secondbrain.storage.bundle.export_policy import is_local

    if not is_local(os.path.relpath(home, root).replace(os.sep, "/") + "/note.md"):
        raise RefusedError(
            f"The brain's home {home} lies in the Bundle, so its settings and work history would be synced. "
            "Move it out, and name its new place in SECONDBRAIN_HOME."
        )


def refuse_nesting(git: Git, root: str) -> None:
    """Refuse a Bundle inside another repository, whose commits would take in its files, private or not."""
    result = git.attempt("rev-parse", "--show-toplevel")
    if result.status == 0 and git.attempt("check-ignore", "-q", "--", os.path.join(root, "")).status:
        raise RefusedError(
            f"{root} lies inside the git repository {os.fsdecode(result.output).strip()}, which sync would not own. "
            "Move the Bundle out of it, or add the Bundle to that repository's .gitignore."
        )


def open_repository(
    git: Git, closing: ExitStack, interrupted_at: float | None, wanted: str | None
) -> tuple[Repository, str]:
    """Open the Bundle's repository, creating it if needed, and return it with the name of its current branch.

    One in the middle of a merge or rebase is refused. `interrupted_at` is when a killed sync began. A new repository
    uses the `wanted` hash algorithm, which is the remote's, as git cannot join two that differ.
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
    places, settings, head = git.attempt_together(
        ("rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-object-format"),
        ("config", "--list", "-z"),
        _READ_HEAD,
    )
    top, folder, algorithm = os.fsdecode(git.check_result("rev-parse", places)).split("\n")[:3]
    if not os.path.samefile(top, root):
        raise StorageError(f"{dot_git} is not a git repository. Move it away, and sync again.")
    for name, operation in _UNDER_WAY.items():
        if os.path.exists(os.path.join(folder, name)):
            raise RefusedError(
                f"A git {operation} is under way in the Bundle. Finish it, or give it up with: "
                f"git -C {shell_word(root)} {operation} --abort"
            )
    pairs = (os.fsdecode(item).partition("\n") for item in git.check_result("config", settings).split(b"\0"))
    algorithm = "sha256" if algorithm == "sha256" else "sha1"
    repository = Repository(git, folder, algorithm, {name: value for name, _, value in pairs}, closing)
    return repository, _parse_branch(git, head)


def read_current_branch(git: Git) -> str:
    """Return the name of the branch that is checked out. Refuse a detached HEAD."""
    return _parse_branch(git, git.attempt(*_READ_HEAD))


def _parse_branch(git: Git, result: GitResult) -> str:
    if result.status:
        raise RefusedError(
            f"The Bundle is on no git branch. Go back to yours: git -C {shell_word(git.folder)} switch -"
        )
    return os.fsdecode(result.output).strip().removeprefix("refs/heads/")


def _clear_locks(folder: str, since: float) -> None:
    """Remove git's lock files that were made after `since`. Older ones belong to another program.

    Git leaves them behind only after a power cut or SIGKILL.
    """
    import glob

    for pattern in _LOCKS:
        for path in glob.glob(os.path.join(glob.escape(folder), pattern), recursive=True):
            try:
                while 0 <= time.time() - os.path.getmtime(path) < _LOCK_SECONDS:
                    time.sleep(0.05)
                if os.path.getmtime(path) >= since:
                    files.remove(path)
            except FileNotFoundError:
                continue
