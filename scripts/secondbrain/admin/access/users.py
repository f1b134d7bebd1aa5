"""Each user's settings. The owner has the server's own brain; any other has a home under `users/`."""

from __future__ import annotations

import copy
import os
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

from secondbrain.core import files
from secondbrain.core.config import Config, Rights, Value
from secondbrain.core.errors import BrainError, RefusedError, storage_error
from secondbrain.storage.index.database import paired_bundle

from .api_keys import Keyring, user_name
from .results import AccessKey, NewKey

_PLACES = ("bundle", "db", "key_file")
_PREFERENCES = ("recall", "capture", "require_encryption", "send_private", "send_history", "send_prompts")


class UserConfig(Config):
    """Places come from the user's own config.json alone, preferences from there first, and the rest from the server."""

    def __init__(self, server: Config, user: str) -> None:
        self.home = os.path.realpath(os.path.join(server.home, "users", user))
        self.path = os.path.join(self.home, "config.json")
        self._server, self._flags = server, {}
        self._saved = self._load()

    def _is_own(self, key: str) -> bool:
        return key in _PLACES or (key in _PREFERENCES and self._saved.get(key) is not None)

    def source(self, key: str) -> str:
        if not self._is_own(key):
            return self._server.source(key)
        return "default" if self._saved.get(key) is None else "file"

    def get(self, key: str, project: str | None = None) -> Value:
        if key in _PREFERENCES and (own := self._project_value(key, project)) is not None:
            return own
        return super().get(key, project) if self._is_own(key) else self._server.get(key, project)


def config_of(server: Config, ring: Keyring, user: str) -> Config:
    return copy.copy(server) if user == ring.owner else UserConfig(server, user)


def config_for(server: Config, ring: Keyring, key: AccessKey) -> Config:
    """Whatever is opened with these settings holds to the key's rights."""
    config = config_of(server, ring, key.user)
    # At each request, as a key or a config.json may have changed since the start. The owner is never shut out.
    if key.user != ring.owner:
        own = places_of(config)
        for user, theirs in places(server, ring, but=key.user).items():
            check_apart({key.user: own, user: theirs})
    config.rights = Rights(writes=not key.read_only, private=key.private, paths=False)
    return config


class Places(NamedTuple):
    bundle: str
    history: str


def places_of(config: Config) -> Places:
    return Places(config.locate(paired_bundle).bundle, config.history.bundle)


def places(server: Config, ring: Keyring, *, but: str = "") -> dict[str, Places]:
    """Of each user who has a key. One whose settings are broken is turned away, and must not stop the others."""
    found = {ring.owner: places_of(server)}
    for user in {key.user for key in ring.keys} - {ring.owner, but}:
        with suppress(BrainError):
            found[user] = places_of(UserConfig(server, user))
    return found


def check_apart(users: dict[str, Places]) -> None:
    for (one, own), (other, theirs) in permutations(sorted(users.items()), 2):
        for what, there in (("notes", theirs.bundle), ("conversations", theirs.history)):
            if _reaches(own.bundle, there) or _reaches(there, own.bundle):
                raise RefusedError(
                    f"The notes of {one} ({own.bundle}) and the {what} of {other} ({there}) overlap, so one could "
                    "read the other's. Give each a folder of their own."
                )


def _reaches(outer: str, inner: str) -> bool:
    """No note is read from a dot folder, such as the home."""
    return files.is_inside(inner, outer) and f"{os.sep}." not in inner[len(outer) :]


def add_key(config: Config, user: str | None, label: str, *, read_only: bool, private: bool) -> NewKey:
    """A Bundle that `config` has from a flag becomes that of the user, unless that is the owner."""
    ring = Keyring(config)
    name = ring.owner if user is None else user_name(user)
    own, warnings = config_of(config, ring, name), []
    named = str(config.get("bundle")) if config.source("bundle") == "flag" else None
    if name == ring.owner and user is not None:
        # A colleague may have the owner's login name, and the key is about to be handed to them.
        raise RefusedError(
            f"{name} is the owner's name, so that key would open your own brain. For such a key, leave out the name; "
            "for someone else, choose another."
        )
    if name == ring.owner:
        warnings = ["Your own key opens whichever Bundle is being served, and not only this one."] * bool(named)
    else:
        before = places_of(own)
        check_apart(places(Config(), ring) | {name: before._replace(bundle=named or before.bundle)})
        if named and named != before.bundle and os.path.isdir(before.bundle):
            warnings = [f"All keys of {name} now open {named}. The notes in {before.bundle} were not moved."]
        try:
            own.make_home()
            if named:
                files.make_private_folder(named)
        except OSError as error:
            raise storage_error(error, f"make {error.filename}") from error
        if named:
            own.save("bundle", named)
    bundle = own.locate(paired_bundle).bundle
    secret, key = ring.add(name, label, read_only=read_only, private=private)
    return NewKey(secret, key.id, name, read_only, private, own.home, bundle, warnings)
