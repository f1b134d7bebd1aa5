"""Links, walks and graphs."""

from collections.abc import Iterator

from secondbrain.core.commands.output import Call, Renderer, arrow, headline, wrote
from secondbrain.core.formatting import counted
from secondbrain.core.records import Hit, Page
from secondbrain.notes.links import diagrams
from secondbrain.reports import Graph, Link


def _related(call: Call, page: Page[Hit]) -> Iterator[str]:
    width = max((len(arrow(hit)) for hit in page.results), default=0)
    for hit in page.results:
        yield f"{call.style(arrow(hit).ljust(width), 'cyan')}  {headline(call.style, hit)}"
    if not page.results:
        yield call.nothing("No links from or to this note.")


def _traverse(call: Call, page: Page[Hit]) -> Iterator[str]:
    root = call.brain.show(call.arguments["ref"], max_chars=1)
    return diagrams.FORMATS[call.arguments.get("format", "tree")](call.style, root, page.results)


def _links(call: Call, page: Page[Link]) -> Iterator[str]:
    for link in page.results:
        end = call.style(link.path, "dim") if link.path else call.style(f"[{link.status}]", "yellow")
        yield f"{call.style(link.target, 'bold')}  {call.style(f'→ {link.relation}', 'cyan')}  {end}"
    if not page.results:
        yield call.nothing("This note has no links.")


def _graph(call: Call, graph: Graph) -> Iterator[str]:
    leaving: dict[str, list[str]] = {node.path: [] for node in graph.nodes}
    for edge in graph.edges:
        leaving[edge.source].append(f"  {call.style(f'→ {edge.relation}', 'cyan')}  {call.style(edge.target)}")
    for node in graph.nodes:
        yield f"{call.style(node.title, 'bold')}  {call.style(node.path, 'dim')}"
        yield from leaving[node.path]
    advice = " There are more: raise --limit, or add a filter." * graph.more
    yield call.style(f"{counted(len(graph.nodes), 'note')} and {counted(len(graph.edges), 'link')}.{advice}", "dim")


RENDERERS: dict[str, Renderer] = {
    "relate": wrote("Recorded a relation in"),
    "unrelate": wrote("Removed a relation from"),
    "related": _related,
    "traverse": _traverse,
    "links": _links,
    "graph": _graph,
}
