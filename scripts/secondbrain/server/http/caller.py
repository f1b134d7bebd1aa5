"""Who is asking: their brain, with their key's rights, and answers that name no place on the server."""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from typing import NamedTuple

from secondbrain.admin.access.api_keys import Keyring
from secondbrain.admin.access.results import AccessKey
from secondbrain.brain import Brain
from secondbrain.core.advice import shell_word
from secondbrain.core.config import Config
from secondbrain.core.errors import BrainError
from secondbrain.notes.base import open_api
from secondbrain.server.mcp.rpc import Json
from secondbrain.storage.index.database import paired_bundle

from .messages import UnauthorizedError
from .request_queue import UserRequestQueue

PLACES = ("bundle", "db")  # the fields of a result that are paths on the server


class Caller(NamedTuple):
    key: AccessKey
    config: Config
    line: UserRequestQueue
    server: Config  # its own settings, beside which the keys lie

    def check_key(self) -> None:
        """A body, a batch or a stream can outlast the key that it began with."""
        with suppress(BrainError):
            if self.key in Keyring(self.server).keys:
                return
        raise UnauthorizedError

    def brain(self, actor: str, session: str = "") -> Brain:
        """A new one for each request, as a Brain serves one thread. No two keys share a session."""
        self.check_key()
        return open_api(Brain, self.config, actor=actor, session=f"{self.key.id}/{session}")

    def redact_server_paths(self, text: str) -> str:
        """An error or a warning, with each path on the server cut down to what lies inside the Bundle."""
        if os.sep not in text:
            return text
        names = {self.config.home: "(home)"}
        with suppress(BrainError):
            location = self.config.locate(paired_bundle)
            names |= {os.path.splitext(location.db)[0]: "(index)", self.config.key_file: "(key file)"}
            names[location.bundle] = "(bundle)"
        above = {folder: "(server)" for path in names for folder in _folders_above(path)}
        names = above | names | {shell_word(sys.executable): "(python)"}
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rf"(?<![^\s(])(?:{longest_first})(?![\w-])", lambda found: names[found[0]], text)

    def shown(self, result: Json) -> Json:
        """A command's JSON, or an error's."""
        result = {name: value for name, value in result.items() if name not in PLACES}
        if "warnings" in result:
            result["warnings"] = [self.redact_server_paths(warning) for warning in result["warnings"]]
        if isinstance(error := result.get("error"), dict):
            result["error"] = error | {"message": self.redact_server_paths(error["message"])}
        return result


def _folders_above(path: str) -> list[str]:
    """All but the root, which is in every path."""
    parent = os.path.dirname(path)
    return [] if parent == os.path.dirname(parent) else [parent, *_folders_above(parent)]
