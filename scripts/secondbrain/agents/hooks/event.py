"""What a host tells a hook, in one shape."""

import json
import os
from typing import Any

from secondbrain.core.config import Config
from secondbrain.core.decoding import decode
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.notes.projects.identity import Projects


class Event(NamedTuple):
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
        return _text(self.payload, key)


def _text(payload: dict[str, Any], *keys: str) -> str:
    """The first of these keys that holds text. Of a list, that is its first item."""
    for value in map(payload.get, keys):
        first = value[0] if isinstance(value, list) and value else value
        if isinstance(first, str) and first:
            return first.encode(errors="replace").decode()
    return ""


def read_event(data: bytes, host: str, projects: Projects | None = None) -> Event:
    """Raises ValueError for what is not a JSON object. Names in camel case are Cline's."""
    payload = json.loads(decode(data, errors="replace"))
    if not isinstance(payload, dict):
        raise ValueError("the hook's input is not a JSON object")
    context = payload.get("sessionContext")
    known = payload | (context if isinstance(context, dict) else {})
    folder = _text(known, "cwd", "workspaceRoots", "workspace_roots") or os.getcwd()
    conversation = _text(known, "session_id", "rootSessionId", "taskId", "conversation_id")
    project = (projects or Projects(Config())).of_folder(folder)
    return Event(_text(known, "hook_event_name", "hookName"), host, conversation, folder, project, payload)
