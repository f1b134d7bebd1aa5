"""Find the note that a link means: by id, then path, then file name, then title or alias. The nearest wins a tie."""

import posixpath
from collections.abc import Iterable, Sequence
from functools import cached_property

from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import fold, folder_of, join, name_of, without_suffix

BY_PATH, BY_TITLE, BY_ALIAS, BY_LINK_ALIAS = range(4)
# The key that lists a note's old names, for links that could not be rewritten. Only links use these names.
LINK_ALIASES = "sb_link_aliases"


class Name(NamedTuple):
    """A name of the note at `path`. Its `rank` says which kind, and a lower rank wins."""

    path: str
    key: str
    rank: int


def link_key(target: str) -> str:
    """Normalize a target, a path or a title for comparison."""
    return fold(without_suffix(target))


def names_of(path: str, title: str, aliases: Iterable[str], link_aliases: Iterable[str] = ()) -> list[Name]:
    """List the names by which links can reach a note.

    A link can only mean a name whose last part, after any `/`, is the link's last part.
    """
    names = [Name(path, link_key(path), BY_PATH)]
    taken = {name_of(names[0].key)}
    candidates = [(BY_TITLE, title)] + [(BY_ALIAS, alias) for alias in aliases]
    for rank, text in candidates:
        if (key := link_key(text)) not in taken:
            taken.add(key)
            names.append(Name(path, key, rank))
    return names + [Name(path, key, BY_LINK_ALIAS) for key in dict.fromkeys(map(link_key, link_aliases))]


class Namesakes:
    """An index of names with the same last part. Resolving a link takes the same time however many there are."""

    def __init__(self, names: Iterable[Name]) -> None:
        self.names = sorted(names)
        self._by_key: dict[tuple[int, str], Name] = {}
        for name in self.names:
            self._by_key.setdefault((name.rank, name.key), name)
        self._nearest: dict[str, dict[tuple[str, ...], Name]] = {}

    def resolve(self, key: str, relative: bool, source: str) -> str | None:
        """Find the path that a link in the note `source` means."""
        name = self.match(key, relative, source)
        return name.path if name else None

    def match(self, key: str, relative: bool, source: str) -> Name | None:
        """Find the name that a link in the note `source` means.

        A `relative` link tries its own folder before the root, as Markdown does; a wikilink, the other way round.
        """
        folder = fold(folder_of(source))
        beside = posixpath.normpath(join(folder, key))
        if key.startswith(("/", "./", "../")):
            exact = [posixpath.normpath(key).lstrip("/") if key[0] == "/" else beside]
            return self._find_exact(BY_PATH, exact) or self._find_exact(BY_LINK_ALIAS, exact)
        exact = [beside, key] if relative else [key, beside]
        if found := self._find_exact(BY_PATH, exact):
            return found
        found = self._find_nearest(folder, key)
        if found and found.rank != BY_LINK_ALIAS:
            return found
        return self._find_exact(BY_LINK_ALIAS, exact) or found

    def _find_exact(self, rank: int, keys: list[str]) -> Name | None:
        return next((self._by_key[rank, key] for key in keys if (rank, key) in self._by_key), None)

    @cached_property
    def _candidates(self) -> dict[str, list[Name]]:
        """The names that each key can mean. A path is also known by each of its endings."""
        candidates: dict[str, list[Name]] = {}
        for name in self.names:
            parts = name.key.split("/") if name.rank in (BY_PATH, BY_LINK_ALIAS) else [name.key]
            for start in range(len(parts)):
                candidates.setdefault("/".join(parts[start:]), []).append(name)
        return candidates

    def _find_nearest(self, folder: str, key: str) -> Name | None:
        """Choose a name for `key`: by best rank, then most folders shared with `folder`, then least depth."""
        candidates = self._candidates.get(key, [])
        if len(candidates) < 2:
            return candidates[0] if candidates else None
        if key not in self._nearest:
            self._nearest[key] = _index_shallowest(candidates)
        return next(self._nearest[key][above] for above in _list_ancestors(folder) if above in self._nearest[key])


def _list_ancestors(folder: str) -> list[tuple[str, ...]]:
    """List the folder and each one above it, as tuples of their parts. The last is empty."""
    parts = tuple(folder.split("/"))
    return [parts[:depth] for depth in range(len(parts), -1, -1)]


def _index_shallowest(names: list[Name]) -> dict[tuple[str, ...], Name]:
    """Map each folder to the least deep name in or below it, among the names of the best rank."""
    best_rank = min(name.rank for name in names)
    shallowest: dict[tuple[str, ...], Name] = {}
    for name in sorted(names, key=lambda name: folder_of(name.path).count("/")):
        if name.rank == best_rank:
            for folder in _list_ancestors(fold(folder_of(name.path))):
                shallowest.setdefault(folder, name)
    return shallowest


def resolve(key: str, relative: bool, source: str, names: Sequence[Name], by_id: Sequence[str] = ()) -> str | None:
    """Find the path that one link in the note `source` means. For many links, keep the `Namesakes`.

    `names` end as `key` does. `by_id` are the notes with the link's id: several, if a file was copied.
    """
    if by_id:
        copies = set(by_id)
        return resolve(key, relative, source, [name for name in names if name.path in copies]) or min(by_id)
    return Namesakes(names).resolve(key, relative, source)
