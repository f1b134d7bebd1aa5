"""Read the content that a caller sends. An agent often sends a whole file, frontmatter and all."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from secondbrain.core.advice import advise
from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.storage.okf import edit, privacy
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.text import check_text
from secondbrain.storage.okf.values import Value

# Text between two rules can look like YAML. It is frontmatter only with one of these keys, or one that the note has.
_USUAL_KEYS = frozenset(["type", "title", "description", "tags", "tag", "aliases", "alias", *privacy.PRIVATE_KEYS])
# These keys, and any other that starts with `sb_`, are written only by the operations that they record.
_MANAGED_KEYS = ("title", "generated", "timestamp", "verified")
_SETTABLE = ("sb_private", "sb_project", "sb_subject", "sb_affect", "sb_valid_from", "sb_valid_to", "sb_relations")


class Content(NamedTuple):
    """The content that a caller sent, split into text and frontmatter."""

    text: str
    keys: Mapping[str, Value] = {}  # the frontmatter keys that a caller may set
    is_private: bool = False  # the frontmatter has a private mark, even if it is too broken to split off
    is_file: bool = False  # the content had frontmatter
    title: str = ""

    def find_changed_keys(self, note: Document) -> dict[str, Value]:
        """Return the sent keys that `note` lacks, or has with another value."""
        return {key: value for key, value in self.keys.items() if value != note.fields.get(key)}

    def merge_keys(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return the keys for a new note. The `given` keys override the sent ones, but cannot remove a private mark."""
        keys = {**self.keys, **given}
        if self.is_private and not edit.new_document("", keys, self.text, 0).is_private:
            keys["sb_private"] = True
        return keys


def read_content(content: str, note: Document | None = None) -> Content:
    """Split any frontmatter off the content. `note` is the note that the content is for, if that exists."""
    if not content.lstrip("\ufeff \t\r\n").startswith(("---", "+++")):
        return Content(content)
    check_text(content)
    try:
        file = Document("", content.encode(), 0)
    except (InvalidError, LimitError) as error:
        raise type(error)(f"Nothing was written: the note {error}.") from None
    if not _has_frontmatter(file, note):
        return Content(content, is_private=file.is_private)
    keys = {key: value for key, value in file.fields.items() if _is_settable(key)}
    return Content(file.content, keys, file.is_private, True, file.field("title"))


def warn_of_ignored_title(sent: Content, *versions: Document) -> list[str]:
    """Warn if the content had a title that none of the note's versions has. The last version is the current one."""
    if not sent.title or any(sent.title == note.title for note in versions):
        return []
    rename = advise("rename", versions[-1].path, sent.title)
    return [f"The title in the content was not taken. To use it, run: {rename}"]


def _get_frontmatter_text(file: Document) -> str:
    return file.text.plain[: file.frontmatter.end]


def _has_frontmatter(file: Document, note: Document | None) -> bool:
    if not file.fields or (
        note and note.body.lstrip("\n").startswith(_get_frontmatter_text(file))
    ):  # the note has it as text
        return False
    if file.frontmatter.problem:  # some line would be lost, unless the note has it already
        return note is not None and _get_frontmatter_text(file) == _get_frontmatter_text(note)
    return any(key in _USUAL_KEYS or key.startswith("sb_") or (note and key in note.fields) for key in file.fields)


def _is_settable(key: str) -> bool:
    name = key.strip().lower()
    return key in _SETTABLE or not (name in _MANAGED_KEYS or name.startswith("sb_"))
