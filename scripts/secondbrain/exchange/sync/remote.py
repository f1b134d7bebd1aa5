"""Which remote and branch to sync with, and the two calls that reach it."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from secondbrain.core.advice import advise, shell_word
from secondbrain.core.errors import InvalidError, NotFoundError, RemoteError

from .git import Git, GitResult, without_credentials
from .repository import Repository
from .setup import current_branch

_CHOSEN = "secondbrain.remote"
_OWN_NAME = "second-brain"  # for when `origin` is the user's, and leads elsewhere
_REFUSED = r"(?i)authentication|could not read (username|password)|permission denied|host key|error: 40[13]|denied to"


class Branches(NamedTuple):
    default: str | None
    names: list[str]
    algorithm: str | None  # the hash that names its commits, if it has any


class Remote(NamedTuple):
    git: Git
    name: str
    address: str
    branch: str
    local: str  # the branch here

    @property
    def synced(self) -> str:
        """The ref of its last commit that this device has merged."""
        return f"refs/second-brain/synced/{self.name}/{self.branch}"

    @property
    def tracking(self) -> str:
        return f"refs/remotes/{self.name}/{self.branch}"

    def fetch(self) -> bool:
        """Returns whether the branch is there."""
        options = ("--progress", "--no-tags", "--no-recurse-submodules")
        done = self.git.over_network("fetch", *options, "--", self.name, f"+refs/heads/{self.branch}:{self.tracking}")
        if done.status and "couldn't find remote ref" not in done.stderr:
            raise failure(self.address, done)
        return not done.status

    def push(self, commit: str) -> GitResult:
        options = ("--progress", "--no-follow-tags", "--no-recurse-submodules")
        return self.git.over_network("push", *options, "--", self.name, f"{commit}:refs/heads/{self.branch}")


def failure(address: str, done: GitResult) -> RemoteError:
    if re.search(_REFUSED, done.stderr):
        advice = "Sync never asks for a password. Set up an SSH key or a credential helper, until `git fetch` works."
    elif "does not appear to be a git repository" in done.stderr and os.path.isabs(address):
        advice = f"Check the path, or make a remote there with: git init --bare {shell_word(address)}"
    elif re.search("hash algorithm|mismatched algorithms|unexpected capabilities", done.stderr):
        advice = "One repository uses SHA-1 and the other SHA-256. Make the remote with the Bundle's --object-format."
    elif "shallow update" in done.stderr:
        advice = "The Bundle is a shallow clone. First run in it: git fetch --unshallow"
    elif ".lock': File exists" in done.stderr:
        advice = "If no git is at work there, a crash left that lock file: delete it, and sync again."
    elif "checked out" in done.stderr:
        advice = "A remote must have no files of its own checked out. Make one with: git init --bare FOLDER"
    elif "rejected" in done.stderr:
        advice = "Allow pushes to that branch, or use a bare repository of your own."
    else:
        advice = "Check the address and the network, and sync again."
    return RemoteError(f"Could not sync with {without_credentials(address)}: {done.summary} {advice}")


def as_address(text: str) -> str:
    """A folder is made absolute, as git will run in the Bundle."""
    if not text.strip() or text.startswith("-") or not text.isprintable():
        raise InvalidError("That is no git remote. Give an address such as git@github.com:you/brain.git, or a folder.")
    is_folder = not re.match(r"[^/\\]{2,}:", text := text.strip())
    return os.path.abspath(os.path.expanduser(text)) if is_folder else text


def branches_at(git: Git, address: str) -> Branches:
    done = git.over_network("ls-remote", "--symref", "--", address, "HEAD", "refs/heads/*")
    if done.status:
        raise failure(address, done)
    listing = os.fsdecode(done.output)
    names = re.findall(r"(?m)^\w+\trefs/heads/(.+)$", listing)
    default = re.search(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listing)
    if not names:
        return Branches(_awaited_branch(git, address), [], None)
    return Branches(default and default[1], names, "sha256" if re.search(r"(?m)^\w{64}\t", listing) else "sha1")


def _awaited_branch(git: Git, address: str) -> str | None:
    """The default branch of an empty remote, which only a clone is told."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        if git.over_network("clone", "--bare", "--template=", "--", address, folder).status:
            return None
        return git.line("--git-dir", folder, "symbolic-ref", "--short", "HEAD")


def choose(repository: Repository, given: str | None, seen: Branches | None) -> Remote:
    """`seen` is what `given` has, if it has been asked. A remote is remembered only once it has answered."""
    git, settings, local = repository.git, repository.settings, current_branch(repository.git)
    name, address = _named(settings, given, local)
    is_known = settings.get(f"remote.{name}.url") == address
    if is_known and settings.get(f"branch.{local}.remote") == name and f"branch.{local}.merge" in settings:
        branch = settings[f"branch.{local}.merge"].removeprefix("refs/heads/")
    else:
        is_new = repository.commit_at("HEAD") is None
        branch = _branch_for(seen or branches_at(git, address), local, is_new)
        if is_new:
            git.run("symbolic-ref", "HEAD", f"refs/heads/{(local := branch)}")
    remote = Remote(git, name, address, branch, local)
    if not is_known:
        git.run("update-ref", "-d", remote.synced)
        repository.configure(f"remote.{name}.fetch", f"+refs/heads/*:refs/remotes/{name}/*")
        repository.configure(f"remote.{name}.url", address)
    repository.configure(_CHOSEN, name)
    if settings.get(f"branch.{local}.remote", name) == name:
        repository.configure(f"branch.{local}.merge", f"refs/heads/{branch}")
        repository.configure(f"branch.{local}.remote", name)
    return remote


def _named(settings: dict[str, str], given: str | None, local: str) -> tuple[str, str]:
    known = {key[7:-4]: value for key, value in settings.items() if re.fullmatch(r"remote\..+\.url", key)}
    if given is None:
        only = next(iter(known)) if len(known) == 1 else None
        likely = settings.get(_CHOSEN), settings.get(f"branch.{local}.remote"), "origin", only
        given = next((name for name in likely if name in known), None)
        if given is None:
            raise no_remote_error()
    if given in known:
        return given, known[given]
    address = as_address(given)
    spare = _OWN_NAME if "origin" in known else "origin"
    return next((name for name in known if known[name] == address), spare), address


def _branch_for(branches: Branches, local: str, is_new: bool) -> str:
    if not branches.names:
        return (branches.default if is_new else None) or local
    liked = (None if is_new else local, branches.default, local, "main", "master", *branches.names)
    return next(name for name in liked if name and name in branches.names)


def no_remote_error() -> NotFoundError:
    return NotFoundError(
        "This brain has no remote. Name yours, or a new, empty, private git repository, once: "
        + advise("sync", "ADDRESS")
    )
