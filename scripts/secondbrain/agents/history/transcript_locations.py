"""Where each host keeps its transcripts, and which folder a past conversation was held in."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from glob import escape, glob

from .formats import object_at, parsed, text_at
from .transcripts import NotAConversationError, Transcript, in_file

_SUFFIXES = (".jsonl", ".json", ".db")


def _folder(variable: str, default: str) -> str:
    return os.path.expanduser(os.environ.get(variable) or default)


def _opencode_store() -> str:
    return os.path.join(_folder("XDG_DATA_HOME", "~/.local/share"), "opencode", "opencode.db")


def _cline_sessions() -> str:
    return os.path.join(_folder("CLINE_DATA_DIR", os.path.join(_folder("CLINE_DIR", "~/.cline"), "data")), "sessions")


def usual_files() -> list[str]:
    codex = _folder("CODEX_HOME", "~/.codex")
    patterns = (
        (_folder("CLAUDE_CONFIG_DIR", "~/.claude"), "projects/*/*.jsonl"),
        (codex, "sessions/**/*.jsonl"),
        (codex, "archived_sessions/**/*.jsonl"),
        (_folder("GEMINI_CLI_HOME", "~"), ".gemini/tmp/*/chats/session-*.json*"),
        os.path.split(_opencode_store()),
        (_cline_sessions(), "*/*.messages.json"),
        (os.path.expanduser("~/.cursor"), "projects/*/agent-transcripts/**/*.jsonl"),
    )
    return [path for root, pattern in patterns for path in sorted(glob(f"{escape(root)}/{pattern}", recursive=True))]


def files_below(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    walked = (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
    return sorted(found for found in walked if found.lower().endswith(_SUFFIXES))


def of_conversation(host: str, conversation: str, path: str) -> Transcript:
    """The transcript that a hook is about. OpenCode and Cline give no `path`."""
    if path:
        return in_file(os.path.expanduser(path), conversation)
    if conversation and host != "opencode" and os.path.basename(conversation) == conversation:
        path = os.path.join(_cline_sessions(), conversation, f"{conversation}.messages.json")
        if os.path.isfile(path):
            return in_file(path, conversation)
    if conversation and host in ("opencode", "") and os.path.isfile(_opencode_store()):
        from .opencode import OpenCodeSession

        return OpenCodeSession(_opencode_store(), conversation)
    raise NotAConversationError


def transcripts_in(path: str) -> list[Transcript]:
    if path.lower().endswith(".db") and os.path.isfile(path):
        from .opencode import sessions_in

        return sessions_in(path)
    if is_of_subagent(path):
        raise NotAConversationError
    transcript = in_file(path)
    transcript.folder = transcript.folder or next(filter(None, _folders_noted_beside(path)), "")
    return [transcript]


def is_of_subagent(path: str) -> bool:
    """Claude Code keeps subagents' transcripts in folders of their own, and Cline beside the conversation's."""
    folder, name = os.path.split(path)
    main = f"{os.path.basename(folder)}.messages.json"
    if name.endswith(".messages.json") and name != main:
        return os.path.isfile(os.path.join(folder, main))
    return "subagents" in folder.split(os.sep)[-3:]


def written_files(path: str) -> list[str]:
    """The files that change when a transcript does. SQLite writes to a log first."""
    log = f"{path}-wal"
    return [path, log] if path.lower().endswith(".db") and os.path.exists(log) and os.path.getsize(log) else [path]


def modified(path: str) -> float:
    return max(map(os.path.getmtime, written_files(path)))


def extent_of(path: str) -> int:
    """The offset that reading a file of any host would reach now."""
    if path.lower().endswith(".db"):
        from .opencode import OpenCodeSession

        return OpenCodeSession(path).extent()
    return in_file(path, "any").extent()


def _bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _folders_noted_beside(path: str) -> Iterator[str]:
    """Cline, Gemini CLI and Cursor do not name the folder in the transcript."""
    if path.endswith(".messages.json"):
        yield text_at(parsed(_bytes(path.removesuffix("messages.json") + "json")) or {}, "cwd", "workspace_root")
    project, chats = os.path.split(os.path.dirname(path))
    if chats == "chats":
        yield os.fsdecode(_bytes(os.path.join(project, ".project_root"))).strip()
        names = object_at(parsed(_bytes(os.path.join(project, "..", "..", "projects.json"))), "projects")
        yield from (folder for folder, name in names.items() if name == os.path.basename(project))
    project, is_cursor, _ = path.rpartition(f"{os.sep}agent-transcripts{os.sep}")
    if is_cursor:
        slug = _slug(os.path.basename(project))
        root, slug = (f"{slug[:1]}:\\", slug[2:]) if os.name == "nt" else (os.sep, slug)
        if len(fitting := list(_folders_called(root, slug))) == 1:
            yield fitting[0]


def _slug(name: str) -> str:
    return "".join(f"{word}-" for word in re.findall(r"[A-Za-z0-9]+", name))


def _folders_called(parent: str, slug: str) -> Iterator[str]:
    """The folders below `parent` whose path, with a dash for all that is no letter or digit, is `slug`."""
    try:
        names = os.listdir(parent)
    except OSError:
        return
    if not slug:
        yield parent
    for name in names:
        if (own := _slug(name)) and slug.startswith(own):
            yield from _folders_called(os.path.join(parent, name), slug[len(own) :])
