"""The errors that a user can cause or mend. Each message names the cause and the next step."""

from __future__ import annotations

import errno
import os
import sys


class BrainError(Exception):
    """The base of all our errors. `code` is stable and is what `--json` prints."""

    code = "failed"


class UsageError(BrainError):
    """A command or argument does not exist, or is missing."""

    code = "usage"


class InvalidError(BrainError):
    """A value cannot be used as given."""

    code = "invalid"


class NotFoundError(BrainError):
    """No such note, section, commit or Bundle."""

    code = "not_found"


class AmbiguousError(BrainError):
    """A name fits more than one thing."""

    code = "ambiguous"


class ExistsError(BrainError):
    """The write would take the place of another note."""

    code = "exists"


class ChangedError(BrainError):
    """A file is no longer the version that the write expected."""

    code = "changed"


class LimitError(BrainError):
    """An input is past one of the stated limits."""

    code = "too_large"


class BusyError(BrainError):
    """Another process held the lock for longer than we wait."""

    code = "busy"


class RefusedError(BrainError):
    """Going on would be unsafe."""

    code = "refused"


class ForbiddenError(BrainError):
    """The server's key that was given does not allow this."""

    code = "forbidden"

    @staticmethod
    def read_only() -> ForbiddenError:
        return ForbiddenError("This key is read-only. Use one that may write.")


class StorageError(BrainError):
    """The disk, its permissions or SQLite stood in the way."""

    code = "storage"


class RemoteError(BrainError):
    """A git remote or a snapshot store could not be reached, or refused."""

    code = "remote"


def storage_error(error: OSError, doing: str) -> StorageError:
    """Turn what the OS said into advice. `doing` completes the words "Could not"."""
    advice: dict[int | None, str] = {
        errno.ENOSPC: "Free some space and try again.",
        errno.EDQUOT: "Free some space and try again.",
        errno.EROFS: "Mount it for writing, or work on a copy.",
        errno.EACCES: "Check its permissions.",
        errno.EPERM: "Check its permissions.",
        errno.ENAMETOOLONG: "Use a shorter name.",
        errno.EXDEV: "A Bundle must lie on one file system.",
    }
    next_step = advice.get(error.errno, "Check the path and try again.")
    return StorageError(f"Could not {doing}: {error.strerror or error}. {next_step}")


def later_format_error(what: str) -> RefusedError:
    return RefusedError(f"{what} was written by a later second-brain, and was left as it is. Upgrade second-brain.")


def shell_word(text: str) -> str:
    """`text` as one argument that a shell takes literally. A title may come from anyone, and advice gets pasted."""
    if not set(text) & set('"$`\\!“”„'):
        return f'"{text}"'
    if os.name == "nt":  # PowerShell, which also takes curly quotes for quotes
        return "'" + "".join(char * 2 if char in "'‘’‚‛" else char for char in text) + "'"
    # Backslashes go outside the quotes as well, since fish reads them as escapes inside.
    return "'" + "".join(f"'\\{char}'" if char in "'\\" else char for char in text) + "'"


def command_line(command: str, *arguments: str) -> str:
    """A command to offer as advice, safe to paste."""
    options_end = ["--"] * any(argument.startswith("-") for argument in arguments)
    return " ".join(["brain", command, *options_end, *map(shell_word, arguments)])


def pip_install(package: str) -> str:
    """A command to offer as advice. The `pip` on PATH often belongs to another Python than the one that runs us."""
    word = shell_word(package) if "[" in package else package
    return f"{'& ' * (os.name == 'nt')}{shell_word(sys.executable)} -m pip install {word}"


def did_you_mean(word: str, known: list[str]) -> str:
    """A sentence that offers the closest of `known`, with a leading space, or nothing."""
    from difflib import get_close_matches

    return "".join(f" Did you mean {match}?" for match in get_close_matches(word, known, n=1))
