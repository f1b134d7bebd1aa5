"""The workflows, and a prompt or its answer."""

from collections.abc import Iterator

from ...advice import advise
from ...records import Page
from ...reports import Workflow, WorkflowResult
from ..terminal import harmless
from .parts import Call, Renderer, wrote


def _workflow(call: Call, value: WorkflowResult | Page[Workflow]) -> Iterator[str]:
    style = call.style
    if isinstance(value, Page):
        width = max(len(workflow.name) for workflow in value.results)
        for workflow in value.results:
            about = style("".join(f"  [{fact}]" for fact in (workflow.path, *workflow.flags) if fact), "dim")
            yield f"{style(workflow.name.ljust(width), 'bold')}  {style(workflow.description)}{about}"
    elif value.saved or value.reinforced:
        yield from (f"{style('Saved a draft:', 'green')} {style(path)}" for path in value.saved)
        yield from (f"{style('Reinforced:', 'green')} {style(path)}" for path in value.reinforced)
        yield call.hint(f"A model wrote this, so check it. Take it all back with: {advise('undo')}")
    else:
        yield harmless(value.prompt if value.answer is None else value.answer)


RENDERERS: dict[str, Renderer] = {"workflow": _workflow, "reinforce": wrote("Reinforced")}
