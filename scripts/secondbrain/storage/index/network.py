"""A part of the link graph that is small enough to draw, however large the brain."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from sqlite3 import Connection
from typing import TypeVar

from secondbrain.core.query import Query
from secondbrain.core.results import Graph, GraphEdge, GraphNode

from . import schema, select

Item = TypeVar("Item")
DEFAULT_NODES, MOST_NODES = 300, 2000
_EDGES_PER_NODE = 4  # on average; more than this draws as a blot


class _Visible:
    """The notes that a query selects. By default that is nearly all, so whichever side is smaller is listed."""

    def __init__(self, db: Connection, query: Query) -> None:
        where = select.filter_for(query)
        self._inside = where.narrows
        test = where.sql if self._inside else f"NOT ({where.sql})"
        self._listed = {number for (number,) in db.execute(f"SELECT id FROM notes n WHERE {test}", where.values)}
        (rows,) = db.execute("SELECT count(*) FROM notes").fetchone()
        self.count: int = len(self._listed) if self._inside else rows - len(self._listed)

    def __contains__(self, number: int) -> bool:
        return number > 0 and (number in self._listed) == self._inside

    def sql(self, column: str) -> str:
        return f"+{column} {'IN' if self._inside else 'NOT IN'} ({select.number_list(self._listed)})"


def whole(db: Connection, query: Query) -> Graph:
    """The notes most linked to, then some neighbours of each, then the latest."""
    visible, window = _Visible(db, query), query.window(DEFAULT_NODES)
    linked = db.execute(
        f"""SELECT dest FROM links INDEXED BY links_by_dest
            WHERE dest > 0 AND dest != source AND {visible.sql("source")}
            GROUP BY dest HAVING {visible.sql("dest")} ORDER BY count(*) DESC, dest LIMIT ?""",
        ((window.stop - window.start + 3) // 4,),
    )
    hubs = [number for (number,) in linked]
    latest = (number for (number,) in db.execute("SELECT id FROM notes ORDER BY updated DESC, modified DESC"))
    order = _unseen(chain(hubs, _in_turn(_neighbours(db, hub) for hub in hubs), latest), visible, set())
    chosen = dict.fromkeys(islice(order, window.start, window.stop))
    graph = _graph(db, chosen, visible, more=window.stop < visible.count)
    graph.warnings.extend(select.left_out(db, query))
    return graph


def around(db: Connection, start: int, depth: int, query: Query) -> Graph:
    """The note and those nearest to it. As in `traverse`, the walk does not pass through a hidden note."""
    visible, window = _Visible(db, query), query.window(DEFAULT_NODES)
    walk = _outwards(db, start, depth, visible)
    chosen = dict(islice(walk, window.start, window.stop))
    return _graph(db, chosen, visible, more=next(walk, None) is not None)


def _outwards(db: Connection, start: int, depth: int, visible: _Visible) -> Iterator[tuple[int, int | None]]:
    yield start, 0
    seen, frontier = {start}, [start]
    for level in range(1, depth + 1):
        reached, frontier = _in_turn([_neighbours(db, number) for number in frontier]), []
        for number in _unseen(reached, visible, seen):
            frontier.append(number)
            yield number, level


def _neighbours(db: Connection, number: int) -> Iterator[int]:
    """Read only as far as is asked, for a hub may have most of the brain."""
    sql = "SELECT dest FROM links WHERE source = ?1 UNION ALL SELECT source FROM links WHERE dest = ?1"
    for (other,) in db.execute(sql, (number,)):
        yield other


def _in_turn(sources: Iterable[Iterator[Item]]) -> Iterator[Item]:
    """One from each, round and round, so that no hub crowds out the others."""
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        for item in islice(source, 1):
            yield item
            waiting.append(source)


def _unseen(numbers: Iterable[int], visible: _Visible, seen: set[int]) -> Iterator[int]:
    for number in numbers:
        if number not in seen and number in visible:
            seen.add(number)
            yield number


def _graph(db: Connection, depths: dict[int, int | None], visible: _Visible, *, more: bool) -> Graph:
    among = select.number_list(depths)
    rows = db.execute(
        f"""SELECT id, path, title, type, collection, (
                SELECT count(DISTINCT source) FROM links WHERE dest = id AND source != id AND {visible.sql("source")}
            ) FROM notes WHERE id IN ({among})"""
    )
    nodes = {row[0]: GraphNode._make((*row[1:], depths[row[0]])) for row in rows}
    relations: dict[int, dict[int, str]] = {number: {} for number in depths}
    for source, dest, relation in db.execute(
        f"""SELECT source, dest, relation FROM links WHERE source IN ({among}) AND +dest IN ({among}) AND dest != source
            ORDER BY source, number"""
    ):
        if relations[source].get(dest, "link") in schema.PLAIN_RELATIONS:  # a typed link hides a plain one
            relations[source][dest] = relation
    place = {number: index for index, number in enumerate(depths)}

    def edges_from(source: int) -> Iterator[GraphEdge]:
        for dest in sorted(relations[source], key=place.__getitem__):
            yield GraphEdge(nodes[source].path, nodes[dest].path, relations[source][dest])

    edges = list(islice(_in_turn(map(edges_from, depths)), _EDGES_PER_NODE * max(len(nodes), 25)))
    total = sum(map(len, relations.values()))
    warnings = [f"{len(edges):,} of the {total:,} links between these notes are given."] * (len(edges) < total)
    return Graph([nodes[number] for number in depths], edges, visible.count, more, warnings)
