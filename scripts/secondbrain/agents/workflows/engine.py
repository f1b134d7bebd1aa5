"""Do one workflow: give its prompt to the caller, or to the chat endpoint."""

from __future__ import annotations

import re

from secondbrain.core.advice import advise
from secondbrain.core.credentials.redaction import without_credentials
from secondbrain.core.model_client import Endpoint, reply_to
from secondbrain.storage.commits.plan import Plan

from . import lessons, routing
from .catalog import WorkflowCatalog
from .prompt import Prompt, prompt_for
from .recipe import CHOOSE, SAVE, Recipe
from .request import Searches, WorkflowRequest
from .results import WorkflowResult

_SECONDS = 600  # a model on a laptop may take minutes
_FORMATS = {SAVE: lessons.FORMAT, CHOOSE: "Answer with the name of one workflow, and nothing else."}


class Engine:
    def __init__(self, catalog: WorkflowCatalog, searches: Searches, request: WorkflowRequest) -> None:
        self._recipes, self._searches, self._request = catalog.recipes, searches, request

    def _prompt(self, recipe: Recipe, *, has_tools: bool) -> Prompt:
        prompt = prompt_for(recipe, self._request, self._searches, [*self._recipes.values()], has_tools=has_tools)
        if self._request.material.words and not self._request.words:
            prompt.warnings.append(
                "The input is private, so it was not searched for: the embedding endpoint is not on this machine. "
                f"To allow that, run: {advise('config', 'send_private', 'true')}"
            )
        return prompt

    def offer(self, recipe: Recipe) -> WorkflowResult:
        prompt = self._prompt(recipe, has_tools=True)
        return WorkflowResult(recipe.name, prompt.text, prompt.hits, None, [], [], prompt.warnings)

    def run(self, recipe: Recipe, chat: Endpoint, source: str | None) -> WorkflowResult:
        prompt = self._prompt(recipe, has_tools=False)
        text = without_credentials(f"{prompt.text}\n\n{_FORMATS.get(recipe.then, '')}".rstrip())
        reply = reply_to(chat, [{"role": "user", "content": text}], _SECONDS)
        answer = reply.rpartition("</think>")[2].strip()  # some models think aloud first
        result = WorkflowResult(recipe.name, text, prompt.hits, answer, [], [], prompt.warnings)
        if recipe.then == CHOOSE:
            chosen, warnings = routing.chosen(self._recipes, self._request.material.words, answer)
            result = self.run(chosen, chat, source)
            return result._replace(warnings=warnings + result.warnings)
        if not answer:
            raise chat.error("answered with no text", "Try again, or another chat_model.")
        if recipe.then != SAVE:
            return result
        sources = lessons.sources_of(self._request.material, source)
        actor = f"{recipe.name}/{re.sub(r'[^A-Za-z0-9_.+-]+', '-', chat.model)}"
        return self._saved(result, lessons.Origin(actor, sources, self._request.project, prompt.is_private))

    def _saved(self, result: WorkflowResult, origin: lessons.Origin) -> WorkflowResult:
        store, answer = self._searches.store, result.answer or ""
        if not (found := lessons.lessons_in(answer)):
            unread = "Nothing was saved, as the answer holds no note in JSON. Try again, or another chat_model."
            return result._replace(warnings=result.warnings + [unread] * (not re.search(r"\[\s*\]", answer)))
        outcomes: list[lessons.Learned] = []

        def decide() -> Plan:
            outcomes.append(lessons.plan_learning(store, found, origin))
            return outcomes[-1].plan

        plan = store.write("workflow", origin.actor, decide)
        warnings = [*result.warnings, *store.warnings, *plan.warnings]
        return result._replace(saved=outcomes[-1].saved, reinforced=outcomes[-1].reinforced, warnings=warnings)
