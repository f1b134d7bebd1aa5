"""Notes, hits and counts."""

from collections.abc import Iterator

from secondbrain.core.advice import advise
from secondbrain.core.commands.output import Call, Renderer, count_lines, day, flat, headline
from secondbrain.core.commands.terminal import Style, harmless
from secondbrain.core.records import RELEVANT, Context, Hit, Note, Page

_NO_MATCH = "No note matches."


def show(call: Call, note: Note) -> Iterator[str]:
    style = call.style
    if "section" not in call.arguments and not call.arguments.get("offset"):
        yield headline(style, note)
        facts = [note.type, day(note.created_at), " ".join(f"#{tag}" for tag in note.tags)]
        yield style(" · ".join(filter(None, facts)), "cyan")
        for key, value in ({"sources": note.sources} | note.metadata).items():
            if key not in ("generated", "sb_created", *("sb_supersedes",) * bool(note.chain)) and (text := flat(value)):
                yield f"{style(key + ':', 'dim')} {style(text)}"
        for fact in note.chain:
            span = " to ".join(day(time) if time else "…" for time in (fact.valid_from, fact.valid_to))
            yield f"{'→' if fact.path == note.path else ' '} {style(span.ljust(24), 'cyan')}  {style(fact.path, 'dim')}"
        if note.content:
            yield ""
    if note.content:
        yield harmless(note.content)
    if note.next_offset is not None:
        yield style(f"There is more. Read on with --offset {note.next_offset}", "dim")


def hits(call: Call, page: Page[Hit]) -> Iterator[str]:
    for number, hit in enumerate(page.results):
        if number:
            yield ""
        yield headline(call.style, hit)
        if hit.heading:
            yield f"  {call.style('§ ' + hit.heading, 'cyan')}"
        for start, end in _wrapped(hit.snippet, call.style.width - 3):
            yield "  " + _highlighted(call.style, hit, start, end)


def _wrapped(text: str, width: int) -> Iterator[tuple[int, int]]:
    start, width = 0, max(width, 20)
    while start < len(text):
        space = text.rfind(" ", start, start + width + 1)
        end = len(text) if len(text) - start <= width else space if space > start else start + width
        yield start, end
        start = end + text.startswith(" ", end)


def _highlighted(style: Style, hit: Hit, start: int, end: int) -> str:
    pieces = []
    for first, last in hit.highlights:
        first, last = max(first, start), min(last, end)
        if first < last:
            pieces += [style(hit.snippet[start:first]), style(hit.snippet[first:last], "match")]
            start = last
    return "".join([*pieces, style(hit.snippet[start:end])])


def listing(call: Call, page: Page[Hit]) -> Iterator[str]:
    for hit in page.results:
        when = day(hit.created_at if call.arguments.get("sort") == "created" else hit.updated_at)
        yield f"{call.style(when, 'cyan')}  {headline(call.style, hit)}"


def _warn_if_weak(found: Page[Hit] | Context) -> None:
    """JSON has the scores. Without them, the best of a bad lot would look like an answer."""
    if found.results and all(hit.score < RELEVANT for hit in found.results):
        found.warnings.append("These are weak matches. If none answers, try other words.")


def _search(call: Call, page: Page[Hit]) -> Iterator[str]:
    _warn_if_weak(page)
    yield from hits(call, page)
    if not page.results:
        yield call.hint(_NO_MATCH)


def _context(call: Call, context: Context) -> Iterator[str]:
    _warn_if_weak(context)
    yield harmless(context.text) or call.hint(_NO_MATCH)


def _list(call: Call, page: Page[Hit]) -> Iterator[str]:
    yield from listing(call, page)
    if not page.results:
        yield call.nothing(f"No notes. Add one with: {advise('add', 'Title', 'Text')}")


RENDERERS: dict[str, Renderer] = {
    "show": show,
    "search": _search,
    "context": _context,
    "list": _list,
    "collections": lambda call, page: count_lines(call.style, page.results),
    "tags": lambda call, page: count_lines(call.style, page.results),
}
