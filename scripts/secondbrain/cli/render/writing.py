"""What a write did."""

from collections.abc import Iterator

from secondbrain.core.advice import advise
from secondbrain.core.commands.output import Call, Renderer, headline, wrote
from secondbrain.core.records import Note


def _added(call: Call, note: Note) -> Iterator[str]:
    yield from wrote("Saved" if note.commit else "Already saved:")(call, note)
    if "content" not in call.arguments:  # text that was piped in has not been read
        yield call.hint(f"It has no text yet. Add some with: {advise('append', note.path, '...')}")
    if note.similar and note.commit:
        yield from ("It looks like:", *(f"  {headline(call.style, hit)}" for hit in note.similar))
        undo = advise("undo", note.commit)
        yield call.hint(f"If that is the same fact, update or supersede it instead, after: {undo}")


def _deleted(call: Call, note: Note) -> Iterator[str]:
    if call.arguments.get("hard"):
        yield from wrote("Deleted for good:")(call, note)
    else:
        yield from wrote("Deleted")(call, note)
        yield call.hint(f"Bring it back with: {advise('restore', note.path)}")


RENDERERS: dict[str, Renderer] = {
    "add": _added,
    "append": wrote("Appended to"),
    "update": wrote("Updated"),
    "rename": wrote("Renamed to"),
    "delete": _deleted,
    "restore": wrote("Restored"),
}
