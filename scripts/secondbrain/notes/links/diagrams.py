"""Draw the result of `traverse` as a tree, or as Mermaid or Graphviz source."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from secondbrain.core.commands.output import arrow, headline
from secondbrain.core.commands.terminal import Style, one_line
from secondbrain.core.records import Hit, Note


def _draw_tree(style: Style, root: Note, hits: list[Hit]) -> Iterator[str]:
    shown = {hit.path for hit in hits}
    children: dict[str | None, list[Hit]] = {}
    for hit in hits:  # on a later page, a note's parent may have been on an earlier one
        children.setdefault(hit.via if hit.via in shown else root.path, []).append(hit)

    def draw_branches(path: str, margin: str) -> Iterator[str]:
        for hit in children.get(path, []):
            is_last = hit is children[path][-1]
            branch = style(margin + ("└─" if is_last else "├─"), "dim")
            yield f"{branch} {style(arrow(hit), 'cyan')} {headline(style, hit)}"
            yield from draw_branches(hit.path, margin + ("   " if is_last else "│  "))

    yield headline(style, root)
    yield from draw_branches(root.path, "")


def _build_graph(root: Note, hits: list[Hit]) -> tuple[list[str], list[tuple[int, int, str]]]:
    """Return the labels of the nodes, and the edges as (source index, target index, relation)."""
    labels = {root.path: root.title} | {hit.via: hit.via for hit in hits if hit.via and hit.via != root.path}
    labels |= {hit.path: hit.title for hit in hits}
    indexes = {path: index for index, path in enumerate(labels)}
    edges = []
    for hit in hits:
        near, far = indexes[hit.via or root.path], indexes[hit.path]
        source, target = (near, far) if hit.direction == "out" else (far, near)
        edges.append((source, target, hit.relation or ""))
    return list(labels.values()), edges


def _draw_mermaid(style: Style, root: Note, hits: list[Hit]) -> Iterator[str]:
    def quote(text: str) -> str:
        return '"' + "".join(f"#{ord(char)};" if char in '"#&<>`|%\\' else char for char in one_line(text)) + '"'

    labels, edges = _build_graph(root, hits)
    yield "graph LR"
    yield from (f"  n{index}[{quote(label)}]" for index, label in enumerate(labels))
    yield from (f"  n{source} -->|{quote(relation)}| n{target}" for source, target, relation in edges)


def _draw_dot(style: Style, root: Note, hits: list[Hit]) -> Iterator[str]:
    def quote(text: str) -> str:
        return '"' + one_line(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

    labels, edges = _build_graph(root, hits)
    yield "digraph notes {"
    yield from (f"  n{index} [label={quote(label)}];" for index, label in enumerate(labels))
    yield from (f"  n{source} -> n{target} [label={quote(relation)}];" for source, target, relation in edges)
    yield "}"


FORMATS: dict[str, Callable[[Style, Note, list[Hit]], Iterator[str]]] = {
    "tree": _draw_tree,
    "mermaid": _draw_mermaid,
    "dot": _draw_dot,
}
