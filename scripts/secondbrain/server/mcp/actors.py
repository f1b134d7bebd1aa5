"""Name the author of a client's writes, so that a client can never pass for a person."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

# So that `--source codex` finds a host's notes as well as its conversations.
_HOSTS = {"codex-mcp-client": "codex", "gemini-cli-mcp-client": "gemini-cli", "cline-core": "cline"}


def sanitize_word(claim: object) -> str:
    """Reduce a client's claimed name or version to one word. Colons go, so it cannot begin `human:` or `process:`."""
    return re.sub(r"[^\w.+-]+", "-", claim[:64] if isinstance(claim, str) else "").strip("-")


def make_actor(client_info: object) -> str:
    """Return the actor `<name>/<version>` for a client's `clientInfo`."""
    info = client_info if isinstance(client_info, dict) else {}
    name = sanitize_word(info.get("name")) or "mcp"
    return f"{_HOSTS.get(name, name)}/{sanitize_word(info.get('version')) or 'unknown'}"


def is_setting_verified(arguments: Mapping[str, Any]) -> bool:
    """Tell whether the arguments would set the frontmatter key `verified`, which says who checked a note."""
    return any(key.strip().lower() == "verified" for key in arguments.get("set", ()))
