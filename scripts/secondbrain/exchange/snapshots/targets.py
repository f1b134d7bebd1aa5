"""Choose the store for snapshots: the one that was named, or else that of this Bundle's last push."""

from __future__ import annotations

import json
import os
import re
from typing import Any, NamedTuple, TypedDict

from secondbrain.core import clock, files
from secondbrain.core.config import Config, real_path
from secondbrain.core.errors import InvalidError, NotFoundError, UsageError, did_you_mean
from secondbrain.core.lock import Lock

FILE = "snapshots.json"
_USAGE = {"local": "--store DIR", "rclone": "--remote NAME:PATH", "postgres": "--dsn-env NAME"}
_DEFAULT_VARIABLE = "SECONDBRAIN_POSTGRES_DSN"


class SnapshotTarget(NamedTuple):
    """A snapshot store: the kind of backend, and where it is."""

    backend: str
    place: str  # a folder, an rclone remote, or the name of a variable

    @property
    def may_hold_secrets(self) -> bool:
        """Return True for an rclone connection string, such as `:s3,secret_access_key=...:bucket`."""
        return (
            self.backend == "rclone" and not os.path.isabs(self.place) and "," in self.place.lstrip(":").split(":")[0]
        )


class Place(TypedDict, total=False):
    """The keyword arguments that name a target."""

    backend: str | None
    store: str | os.PathLike[str] | None
    remote: str | None
    dsn_env: str | None


class LastPush(NamedTuple):
    """The target and time of a Bundle's last push."""

    backend: str
    place: str  # empty if it could not be kept
    at: str


def choose_target(config: Config, bundle: str, given: Place) -> SnapshotTarget:
    """Return the target that the arguments name, or else that of the Bundle's last push."""
    names = list(Place.__annotations__)
    for name in given:
        if name not in names:
            raise TypeError(f"{name} is not an argument here.{did_you_mean(name, names)}")
    wanted = given.get("backend")
    if wanted not in (None, *_USAGE):
        raise InvalidError(f'There is no backend "{wanted}". Choose from {", ".join(_USAGE)}.')
    places = {"local": given.get("store"), "rclone": given.get("remote"), "postgres": given.get("dsn_env")}
    named = {backend: os.fspath(place) for backend, place in places.items() if place is not None}
    if len({*named, wanted} - {None}) > 1:
        pairs = ", ".join(f"{backend} takes {usage}" for backend, usage in _USAGE.items())
        raise UsageError(f"Those options belong to different backends: {pairs}. Give one.")
    if named:
        return _make_target(*named.popitem())
    last = last_push(config, bundle)
    if last and last.place and wanted in (None, last.backend):
        if last.backend == "local" and not os.path.isdir(last.place):  # a push would make it, on the wrong disk
            raise NotFoundError(f"The store {last.place} is gone. Reconnect its disk, or name a store with --store.")
        return _make_target(last.backend, last.place)
    if wanted == "postgres":
        return SnapshotTarget("postgres", _DEFAULT_VARIABLE)
    ways = [f"--backend {backend} {usage}" for backend, usage in _USAGE.items() if wanted in (None, backend)]
    raise UsageError(f"Say where the snapshots are kept, with {', or '.join(ways)}. A push remembers it.")


def _make_target(backend: str, place: str) -> SnapshotTarget:
    """Check a place, and return its target. An error never repeats the value, which may be a secret."""
    if backend == "postgres" and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", place):
        raise InvalidError("--dsn-env takes the name of a variable, not its value, as in: --dsn-env SUPABASE_DB_URL")
    if backend == "rclone" and (
        "\0" in place or re.match(r"\w+://", place) or not (":" in place or os.path.isabs(place))
    ):
        raise InvalidError("--remote takes NAME:PATH, as in s3:bucket/brain. See your names with: rclone listremotes")
    return SnapshotTarget(backend, resolve_folder("--store", place) if backend == "local" else place)


def resolve_folder(flag: str, path: str | os.PathLike[str]) -> str:
    """Return the real path of the folder that was given for `flag`. Refuse a URL or a file."""
    try:
        if "://" in os.fspath(path):
            raise ValueError
        folder = real_path(os.fspath(path))
    except ValueError:
        raise InvalidError(f"{flag} takes the path of a folder on this machine.") from None
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise InvalidError(f"{folder} is a file. Give {flag} a folder.")
    return folder


def _read_pushes(config: Config) -> dict[str, Any]:
    """Read the last push of each Bundle. The file is only a convenience, so a damaged one counts as empty."""
    try:
        with open(os.path.join(config.home, FILE), "rb") as file:
            saved = json.load(file)
    except (OSError, ValueError, RecursionError):
        return {}
    return saved if isinstance(saved, dict) else {}


def last_push(config: Config, bundle: str) -> LastPush | None:
    """Return the Bundle's last push from this device, or None."""
    try:
        last = LastPush(*(str(_read_pushes(config)[bundle][field]) for field in LastPush._fields))
    except (KeyError, TypeError):
        return None
    return last if last.backend in _USAGE else None


def remember(config: Config, bundle: str, target: SnapshotTarget) -> None:
    """Save a target as that of the Bundle's last push. A place that may hold a secret is not saved."""
    last = LastPush(target.backend, "" if target.may_hold_secrets else target.place, clock.now())
    with Lock(f"{config.path}.lock", wait=10):
        saved = _read_pushes(config) | {bundle: last._asdict()}
        files.write_private(os.path.join(config.home, FILE), json.dumps(saved, indent=2).encode() + b"\n")
