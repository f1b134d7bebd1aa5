"""The workflows, and a prompt or its answer."""

from collections.abc import Iterator

from secondbrain.core.advice import advise
from secondbrain.core.commands.output import Call, Renderer, wrote
from secondbrain.core.commands.terminal import harmless
from secondbrain.core.records import Page
from secondbrain.reports import Workflow, WorkflowResult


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
