"""Which project a folder belongs to. A project is its repository, not its folder's name."""

from __future__ import annotations

import os
import re
from contextvars import ContextVar

from .errors import InvalidError

_IS_REMOTE = ContextVar("is_remote", default=False)


class without_working_folder:  # noqa: N801 (it reads as a function, but contextlib is not worth its import here)
    """Inside it no folder is looked at: the caller is on another machine, where `.` means something else."""

    def __enter__(self) -> None:
        self._token = _IS_REMOTE.set(True)

    def __exit__(self, *_: object) -> None:
        _IS_REMOTE.reset(self._token)


def project_name(value: str) -> str:
    """What `--project` means: a name as it is, or with `.` the repository around the working folder."""
    if value != ".":
        return value.strip()
    try:
        folder = os.getcwd()
    except OSError:
        raise InvalidError("The working folder is gone. Name the project, like atlas.") from None
    if name := project_of(folder):
        return name
    raise InvalidError(f"{folder} is in no git repository. Leave the project out, or name it, like atlas.")


def scope_of(folder: str) -> str:
    """The project that work in `folder` belongs to. Outside a repository that is the folder itself."""
    return project_of(folder) or os.path.realpath(folder).replace(os.sep, "/")


def project_of(folder: str) -> str | None:
    """`host/owner/name` of the repository's remote, which all its clones share; with no remote, its path."""
    if _IS_REMOTE.get():
        raise InvalidError("A server cannot tell which project you are in. Give its name, like github.com/you/atlas.")
    git_folder = _git_folder(os.path.realpath(folder))
    if git_folder is None:
        return None
    remotes = _remotes(_text(git_folder, "config"))
    root = git_folder.removesuffix(os.sep + ".git")
    if not remotes:
        return root.replace(os.sep, "/")
    return _address(remotes.get("origin", next(iter(remotes.values()))), root).removesuffix(".git").rstrip("/")


def _remotes(config: str) -> dict[str, str]:
    """Each remote's first URL, which is the one that git fetches from."""
    remotes: dict[str, str] = {}
    name = None
    for line in config.splitlines():
        if line.lstrip().startswith("["):
            name = re.match(r'(?i)\s*\[remote\s+"(.+?)"\]', line)
        elif name and (url := re.match(r'(?i)\s*url\s*=\s*(?:"([^"]+)"|([^"#;\s][^#;]*))', line)):
            remotes.setdefault(name[1], (url[1] or url[2].strip()).replace("\\\\", "\\"))
    return remotes


def _address(url: str, root: str) -> str:
    """The scheme, user, password and port differ between clones, and a password must never reach a note."""
    _, scheme, rest = url.partition("://")
    if url.startswith("file://") or not (scheme or re.match(r"[^/\\:]{2,}:", url)):
        path = os.path.join(root, url.removeprefix("file://"))
        return os.path.normpath(path).replace(os.sep, "/")
    rest = re.sub(r"^[^/@]*:(?!\d+/).*@|^[^/]*@" if scheme else "^[^/]*@", "", rest or url).partition("?")[0]
    port = r"(?::\d*(?=/|$))?" if scheme else ":"
    return re.sub(rf"^(\[[^\]]*\]|[^/:]*){port}/*", r"\1/", rest).lower().rstrip("/")


def _git_folder(folder: str) -> str | None:
    """The repository's own folder; from a linked worktree, that of the main one."""
    while not os.path.exists(marker := os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    if os.path.isfile(marker):
        marker = os.path.join(folder, _text(marker).removeprefix("gitdir:").strip())
    return os.path.realpath(os.path.join(marker, _text(marker, "commondir").strip()))


def _text(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
