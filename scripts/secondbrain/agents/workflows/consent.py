"""Keep a private input from an endpoint off this machine, unless the user has allowed it."""

from __future__ import annotations

from secondbrain.core.advice import advise
from secondbrain.core.config import Config
from secondbrain.core.errors import RefusedError
from secondbrain.core.model_client import Endpoint, endpoint, may_send, needed

from .request import WorkflowInput


def chat_for(config: Config, material: WorkflowInput, *, private: bool) -> Endpoint:
    chat = needed(config, "chat")
    if (private or material.is_private) and not may_send(config, chat, "send_private"):
        advice = "Leave out --private" if private else "Take the private mark out of the input"
        raise RefusedError(
            f"Private text would go to {chat.host}, which is not on this machine. Nothing was sent. "
            f"{advice}, or allow it with: {advise('config', 'send_private', 'true')}"
        )
    return chat


def words_of(config: Config, material: WorkflowInput) -> str:
    """A search may send its words to the embedding endpoint, and these may be a private note's."""
    is_free = not material.is_private or may_send(config, endpoint(config, "embedding"), "send_private")
    return material.words if is_free else ""
