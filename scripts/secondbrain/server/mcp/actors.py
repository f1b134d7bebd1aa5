"""What a client may say of who wrote or checked a note. It can never pass for a person."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

# So that `--source codex` finds a host's notes as well as its conversations.
_HOSTS = {"codex-mcp-client": "codex", "gemini-cli-mcp-client": "gemini-cli", "cline-core": "cline"}


def word_in(claim: object) -> str:
    """A name or a version. No colon gets through, so none begins `human:` or `process:`."""
    return re.sub(r"[^\w.+-]+", "-", claim[:64] if isinstance(claim, str) else "").strip("-")


def actor_of(client_info: object) -> str:
    """`<name>/<version>`."""
    info = client_info if isinstance(client_info, dict) else {}
    name = word_in(info.get("name")) or "mcp"
    return f"{_HOSTS.get(name, name)}/{word_in(info.get('version')) or 'unknown'}"


def sets_verified(arguments: Mapping[str, Any]) -> bool:
    return any(key.strip().lower() == "verified" for key in arguments.get("set", ()))
