"""The server's keys."""

from collections.abc import Iterator

from secondbrain.core.advice import advise
from secondbrain.core.commands.output import Call, Renderer, day
from secondbrain.core.records import Page
from secondbrain.reports import AccessKey, NewKey


def _rights(key: AccessKey | NewKey) -> str:
    return f"{'read-only' if key.read_only else 'read and write'}, {'with' if key.private else 'no'} private notes"


def _added(call: Call, key: NewKey) -> Iterator[str]:
    yield call.style(key.key, "bold")
    yield call.style(f"Key {key.id} of {key.user}: {_rights(key)}, in {key.bundle}", "dim")
    yield call.style("It is not shown again. Send it as a Bearer token, or add /#key=KEY to the page's address.", "dim")


def _listed(call: Call, page: Page[AccessKey]) -> Iterator[str]:
    for key in page.results:
        about = call.style(f"{key.user}  {_rights(key)}  {day(key.created_at)}  {key.label}".rstrip())
        yield f"{'Revoked ' * (call.name == 'keys revoke')}{call.style(key.id, 'bold')}  {about}"
    if not page.results:
        yield call.hint(f"No keys. Make one with: {advise('keys add')}")


RENDERERS: dict[str, Renderer] = {"keys add": _added, "keys list": _listed, "keys revoke": _listed}
