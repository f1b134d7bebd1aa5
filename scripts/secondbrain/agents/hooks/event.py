"""Read the JSON that any host sends to a hook into one record."""

import json
import os
from typing import Any

from secondbrain.core.config import Config
from secondbrain.core.decoding import decode
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.notes.projects.identity import Projects


class Event(NamedTuple):
    """An event for which a host runs a hook."""

    name: str  # as the host calls it
    host: str  # empty if the hook was not told
    conversation: str
    folder: str
    project: str
    payload: dict[str, Any]

    @property
    def is_from_cline(self) -> bool:
        return self.host == "cline" or "hookName" in self.payload

    def text(self, key: str) -> str:
        """Return the payload's text at `key`, or ""."""
        return _get_text(self.payload, key)


def _get_text(payload: dict[str, Any], *keys: str) -> str:
    """Return the first text found at these keys. A list stands for its first item."""
    for value in map(payload.get, keys):
        first = value[0] if isinstance(value, list) and value else value
        if isinstance(first, str) and first:
            return first.encode(errors="replace").decode()
    return ""


def read_event(data: bytes, host: str, projects: Projects | None = None) -> Event:
    """Parse a hook's input. Raises ValueError if it is not a JSON object. Keys in camel case are Cline's."""
    payload = json.loads(decode(data, errors="replace"))
    if not isinstance(payload, dict):
        raise ValueError("the hook's input is not a JSON object")
    context = payload.get("sessionContext")
    fields = payload | (context if isinstance(context, dict) else {})
    folder = _get_text(fields, "cwd", "workspaceRoots", "workspace_roots") or os.getcwd()
    conversation = _get_text(fields, "session_id", "rootSessionId", "taskId", "conversation_id")
    project = (projects or Projects(Config())).of_folder(folder)
    return Event(_get_text(fields, "hook_event_name", "hookName"), host, conversation, folder, project, payload)
