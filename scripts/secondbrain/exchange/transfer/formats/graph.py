"""Read the entities and relations of the reference MCP memory server. Each entity becomes a note."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from secondbrain.core.errors import InvalidError
from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import file_stem, without_suffix
from secondbrain.exchange.transfer.source import ImportSource, make_item
from secondbrain.storage.okf import edit, links
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.text import check_text, normalize_line_ends

from .unknown_fields import combine_fields, split_text

_FOLDER = "Entities"


class _Entity(NamedTuple):
    place: str
    fields: dict[str, Any]
    observations: list[str]
    relations: dict[str, tuple[str, dict[str, Any]]]  # each once, as the other entity's name and the rest


class EntityGraph:
    """Collect entities and relations, which may come in any order, and then make their notes."""

    def __init__(self) -> None:
        self._entities: dict[str, _Entity] = {}

    def _ensure_entity(self, place: str, name: str) -> _Entity:
        return self._entities.setdefault(name, _Entity(place, {}, [], {}))

    def add_entity(self, place: str, record: Mapping[str, Any]) -> None:
        """Add an entity. Records with the same name are merged."""
        name = _require_text(record, "name")
        observations = record.get("observations") or []
        if isinstance(observations, str):
            observations = [observations]
        if not isinstance(observations, list) or not all(type(one) in (str, int, float) for one in observations):
            raise InvalidError("its observations are not a list of texts")
        entity = self._ensure_entity(place, name)
        for key, value in _collect_other_fields(record, "name", "observations").items():
            if entity.fields.setdefault(key, value) != value:
                entity.observations.append(f"{key}: {value}")
        entity.observations.extend(map(str, observations))

    def add_relation(self, place: str, record: Mapping[str, Any]) -> None:
        start, end, kind = (_require_text(record, name) for name in ("from", "to", "relationType"))
        rest = _rename_reserved(_collect_other_fields(record, "from", "to", "relationType"), "type", "id")
        relation = end, {"type": " ".join(kind.split())} | rest
        self._ensure_entity(place, start).relations[repr(relation)] = relation

    def add_to(self, source: ImportSource) -> None:
        """Add a note for each entity to `source`. All paths are chosen first, so that relations can link to them."""
        notes: dict[str, Document] = {}
        for name, entity in self._entities.items():
            with source.skip_on_error(entity.place):
                notes[name] = _make_note(source.claim(f"{_FOLDER}/{file_stem(name)}.md"), name, entity)
        for name, note in notes.items():
            with source.skip_on_error(self._entities[name].place):
                pairs = self._entities[name].relations.values()
                relations = [_make_target(end, notes.get(end)) | rest for end, rest in pairs]
                source.items.append(make_item(edit.with_fields(note, {links.RELATIONS: relations or None}), None))


def _require_text(record: Mapping[str, Any], name: str) -> str:
    value = record.get(name)
    if type(value) not in (str, int) or not str(value).strip():
        raise InvalidError(f"it has no {name}")
    check_text(str(value))
    return str(value).strip()


def _collect_other_fields(record: Mapping[str, Any], *known: str) -> dict[str, Any]:
    rest = {key: value for key, value in record.items() if key not in known and value is not None}
    if rest.get("type") in ("entity", "relation"):  # it says only what kind of record this is
        del rest["type"]
    return rest


def _rename_reserved(fields: Mapping[str, Any], *reserved: str) -> dict[str, Any]:
    """Rename the keys that the note needs for itself."""
    return combine_fields(*({f"source_{key}" if key in reserved else key: value} for key, value in fields.items()))


def _derive_id(name: str) -> str:
    """Derive a note's id from the entity's name, which is all that identifies it from one import to the next.

    The id is shorter than a random one, so it is never used as an envelope's file name. There it would confirm a guess
    at the entity's name.
    """
    return content_hash(f"entity\0{name}".encode())[:24]


def _make_note(path: str, name: str, entity: _Entity) -> Document:
    rest = _rename_reserved(entity.fields, "type", "title", "sb_id", links.RELATIONS)
    kind = str(rest.pop("entityType", "")).strip() or "Entity"
    own = {"type": kind, "title": " ".join(name.split()), "sb_id": _derive_id(name)}
    lines = (
        "- " + normalize_line_ends(one).strip().replace("\n", "\n  ") for one in dict.fromkeys(entity.observations)
    )
    text = "\n".join(lines)
    if not text:
        text, rest = split_text(rest)
    return edit.new_document(path, own | rest, text, 0)


def _make_target(name: str, note: Document | None) -> dict[str, Any]:
    if note is None:  # pending, until a note has that name or id
        return {"to": f"[[{file_stem(name)}]]", "id": _derive_id(name)}
    return {"to": note.id if note.is_private else f"[[{without_suffix(note.path)}]]", "id": note.id}
