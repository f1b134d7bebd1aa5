"""The index.md that OKF gives each folder."""

from __future__ import annotations

import re
from collections.abc import Iterable

from secondbrain.core.paths import fold, folder_of, folders_above, join, name_of
from secondbrain.storage.bundle import layout
from secondbrain.storage.okf.document import Document

_ROOT_HEAD = layout.ROOT_LISTING.decode().partition("#")[0]
# A bracket gets an entity, as simple readers of a listing end the title at the first one.
_ENTITIES = {"[": "&#91;", "]": "&#93;"}


def listings(notes: Iterable[Document]) -> dict[str, bytes]:
    """A listing is public, so it never names a private note, even one that is exported."""
    sections: dict[str, dict[str, list[str]]] = {"": {}}
    below: dict[str, set[str]] = {}
    for note in sorted((note for note in notes if not note.is_private), key=lambda note: (fold(note.title), note.path)):
        entry = _entry(note.title, name_of(note.path), note.field("description"))
        sections.setdefault(folder_of(note.path), {}).setdefault(note.type, []).append(entry)
        for folder in folders_above(note.path):
            below.setdefault(folder_of(folder), set()).add(name_of(folder))
    return {
        join(folder, "index.md"): _listing(folder, sections.get(folder, {}), below.get(folder, set()))
        for folder in sections.keys() | below.keys()
    }


def _listing(folder: str, by_type: dict[str, list[str]], below: set[str]) -> bytes:
    folders = [_entry(name, f"{name}/index.md", "") for name in sorted(below)]
    groups = [*sorted(by_type.items()), *[("Folders", folders)] * bool(folders)]
    body = "\n".join(f"# {as_text(heading)}\n\n{''.join(entries)}" for heading, entries in groups)
    return (body if folder else _ROOT_HEAD + body).encode() if groups else layout.ROOT_LISTING


def _entry(title: str, path: str, description: str) -> str:
    return f"* [{as_text(title)}]({as_url(path)})" + (f" - {as_text(description)}" if description else "") + "\n"


def as_text(text: str) -> str:
    """Markdown that shows exactly this text, on one line."""
    special = r"[\\`*<>&#|~$\[\]]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, lambda mark: _ENTITIES.get(mark[0], f"\\{mark[0]}"), " ".join(text.split()))


def as_url(path: str) -> str:
    return re.sub(r"[^\w./~-]", lambda char: "".join(f"%{byte:02X}" for byte in char[0].encode()), path)
