"""Entities and relations, as the reference MCP memory server keeps them. Each entity becomes a note."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from secondbrain.core.errors import InvalidError
from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import file_stem, without_suffix
from secondbrain.exchange.transfer.source import ImportSource, item_of
from secondbrain.storage.okf import edit, links
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.text import check_text, plain_line_ends

from .unknown_fields import combined, split_text

_FOLDER = "Entities"


class _Entity(NamedTuple):
    place: str
    fields: dict[str, Any]
    observations: list[str]
    relations: dict[str, tuple[str, dict[str, Any]]]  # each once, as the other entity's name and the rest


class EntityGraph:
    def __init__(self) -> None:
        self._entities: dict[str, _Entity] = {}

    def _entity(self, place: str, name: str) -> _Entity:
        return self._entities.setdefault(name, _Entity(place, {}, [], {}))

    def add_entity(self, place: str, record: Mapping[str, Any]) -> None:
        """A name that comes twice is one entity."""
        name, observations = _word(record, "name"), record.get("observations") or []
        observations = [observations] if isinstance(observations, str) else observations
        if not isinstance(observations, list) or not all(type(one) in (str, int, float) for one in observations):
            raise InvalidError("its observations are not a list of texts")
        entity = self._entity(place, name)
        for key, value in _rest(record, "name", "observations").items():
            if entity.fields.setdefault(key, value) != value:
                entity.observations.append(f"{key}: {value}")
        entity.observations.extend(map(str, observations))

    def add_relation(self, place: str, record: Mapping[str, Any]) -> None:
        start, end, kind = (_word(record, name) for name in ("from", "to", "relationType"))
        rest = _apart(_rest(record, "from", "to", "relationType"), "type", "id")
        relation = end, {"type": " ".join(kind.split())} | rest
        self._entity(place, start).relations[repr(relation)] = relation

    def add_to(self, source: ImportSource) -> None:
        notes: dict[str, Document] = {}
        for name, entity in self._entities.items():
            with source.skipping(entity.place):
                notes[name] = _note(source.claim(f"{_FOLDER}/{file_stem(name)}.md"), name, entity)
        for name, note in notes.items():
            with source.skipping(self._entities[name].place):
                pairs = self._entities[name].relations.values()
                relations = [_target(end, notes.get(end)) | rest for end, rest in pairs]
                source.items.append(item_of(edit.with_fields(note, {links.RELATIONS: relations or None}), None))


def _word(record: Mapping[str, Any], name: str) -> str:
    value = record.get(name)
    if type(value) not in (str, int) or not str(value).strip():
        raise InvalidError(f"it has no {name}")
    check_text(str(value))
    return str(value).strip()


def _rest(record: Mapping[str, Any], *known: str) -> dict[str, Any]:
    rest = {key: value for key, value in record.items() if key not in known and value is not None}
    if rest.get("type") in ("entity", "relation"):  # it says only what kind of record this is
        del rest["type"]
    return rest


def _apart(fields: Mapping[str, Any], *ours: str) -> dict[str, Any]:
    """Rename the keys that the note needs for itself."""
    return combined(*({f"source_{key}" if key in ours else key: value} for key, value in fields.items()))


def _id(name: str) -> str:
    """The name is all that identifies an entity from one import to the next.

    The id is shorter than a random one, so that it never names an envelope: it would confirm a guess at the name.
    """
    return content_hash(f"entity\0{name}".encode())[:24]


def _note(path: str, name: str, entity: _Entity) -> Document:
    rest = _apart(entity.fields, "type", "title", "sb_id", links.RELATIONS)
    kind = str(rest.pop("entityType", "")).strip() or "Entity"
    own = {"type": kind, "title": " ".join(name.split()), "sb_id": _id(name)}
    lines = ("- " + plain_line_ends(one).strip().replace("\n", "\n  ") for one in dict.fromkeys(entity.observations))
    text = "\n".join(lines)
    if not text:
        text, rest = split_text(rest)
    return edit.new_document(path, own | rest, text, 0)


def _target(name: str, note: Document | None) -> dict[str, Any]:
    if note is None:  # pending, until a note has that name or id
        return {"to": f"[[{file_stem(name)}]]", "id": _id(name)}
    return {"to": note.id if note.is_private else f"[[{without_suffix(note.path)}]]", "id": note.id}
