"""Write the index.md that OKF gives each folder."""

from __future__ import annotations

import re
from collections.abc import Iterable

from secondbrain.core.paths import fold, folder_of, folders_above, join, name_of
from secondbrain.storage.bundle import layout
from secondbrain.storage.okf.document import Document

_ROOT_HEAD = layout.ROOT_LISTING.decode().partition("#")[0]
# A bracket gets an entity, as simple readers of a listing end the title at the first one.
_ENTITIES = {"[": "&#91;", "]": "&#93;"}


def make_listings(notes: Iterable[Document]) -> dict[str, bytes]:
    """Return each folder's index.md by its path. A listing is public, so it omits even exported private notes."""
    sections: dict[str, dict[str, list[str]]] = {"": {}}
    subfolders: dict[str, set[str]] = {}
    for note in sorted((note for note in notes if not note.is_private), key=lambda note: (fold(note.title), note.path)):
        entry = _format_entry(note.title, name_of(note.path), note.field("description"))
        sections.setdefault(folder_of(note.path), {}).setdefault(note.type, []).append(entry)
        for folder in folders_above(note.path):
            subfolders.setdefault(folder_of(folder), set()).add(name_of(folder))
    return {
        join(folder, "index.md"): _format_listing(folder, sections.get(folder, {}), subfolders.get(folder, set()))
        for folder in sections.keys() | subfolders.keys()
    }


def _format_listing(folder: str, by_type: dict[str, list[str]], subfolders: set[str]) -> bytes:
    folders = [_format_entry(name, f"{name}/index.md", "") for name in sorted(subfolders)]
    groups = sorted(by_type.items())
    if folders:
        groups.append(("Folders", folders))
    if not groups:
        return layout.ROOT_LISTING
    body = "\n".join(f"# {escape_text(heading)}\n\n{''.join(entries)}" for heading, entries in groups)
    return (body if folder else _ROOT_HEAD + body).encode()


def _format_entry(title: str, path: str, description: str) -> str:
    return (
        f"* [{escape_text(title)}]({quote_path(path)})"
        + (f" - {escape_text(description)}" if description else "")
        + "\n"
    )


def escape_text(text: str) -> str:
    """Escape text, so that Markdown shows it exactly, on one line."""
    special = r"[\\`*<>&#|~$\[\]]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, lambda mark: _ENTITIES.get(mark[0], f"\\{mark[0]}"), " ".join(text.split()))


def quote_path(path: str) -> str:
    """Percent-encode a path for a Markdown link."""
    return re.sub(r"[^\w./~-]", lambda char: "".join(f"%{byte:02X}" for byte in char[0].encode()), path)
