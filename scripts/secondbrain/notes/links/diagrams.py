"""A walk through the links, drawn as a tree, or as Mermaid or Graphviz source."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from secondbrain.core.commands.output import arrow, headline
from secondbrain.core.commands.terminal import Style, one_line
from secondbrain.core.records import Hit, Note


def _tree(style: Style, root: Note, hits: list[Hit]) -> Iterator[str]:
    shown = {hit.path for hit in hits}
    children: dict[str | None, list[Hit]] = {}
    for hit in hits:  # on a later page, a note's parent may have been on an earlier one
        children.setdefault(hit.via if hit.via in shown else root.path, []).append(hit)

    def branches(path: str, margin: str) -> Iterator[str]:
        for hit in children.get(path, []):
            last = hit is children[path][-1]
            branch = style(margin + ("└─" if last else "├─"), "dim")
            yield f"{branch} {style(arrow(hit), 'cyan')} {headline(style, hit)}"
            yield from branches(hit.path, margin + ("   " if last else "│  "))

    yield headline(style, root)
    yield from branches(root.path, "")


def _graph(root: Note, hits: list[Hit]) -> tuple[list[str], list[tuple[int, int, str]]]:
    """The labels of the nodes, and the edges between them by number."""
    labels = {root.path: root.title} | {hit.via: hit.via for hit in hits if hit.via and hit.via != root.path}
    labels |= {hit.path: hit.title for hit in hits}
    numbers = {path: number for number, path in enumerate(labels)}
    edges = []
    for hit in hits:
        near, far = numbers[hit.via or root.path], numbers[hit.path]
        edges.append((near, far, hit.relation or "") if hit.direction == "out" else (far, near, hit.relation or ""))
    return list(labels.values()), edges


def _mermaid(style: Style, root: Note, hits: list[Hit]) -> Iterator[str]:
    def quoted(text: str) -> str:
        return '"' + "".join(f"#{ord(char)};" if char in '"#&<>`|%\\' else char for char in one_line(text)) + '"'

    labels, edges = _graph(root, hits)
    yield "graph LR"
    yield from (f"  n{number}[{quoted(label)}]" for number, label in enumerate(labels))
    yield from (f"  n{source} -->|{quoted(relation)}| n{target}" for source, target, relation in edges)


def _dot(style: Style, root: Note, hits: list[Hit]) -> Iterator[str]:
    def quoted(text: str) -> str:
        return '"' + one_line(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

    labels, edges = _graph(root, hits)
    yield "digraph notes {"
    yield from (f"  n{number} [label={quoted(label)}];" for number, label in enumerate(labels))
    yield from (f"  n{source} -> n{target} [label={quoted(relation)}];" for source, target, relation in edges)
    yield "}"


FORMATS: dict[str, Callable[[Style, Note, list[Hit]], Iterator[str]]] = {
    "tree": _tree,
    "mermaid": _mermaid,
    "dot": _dot,
}
