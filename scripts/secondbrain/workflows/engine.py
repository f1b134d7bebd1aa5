"""Do one workflow: give its prompt to the caller, or to the chat endpoint."""

from __future__ import annotations

import re

from .. import endpoints
from ..config import Config
from ..endpoints import Endpoint
from ..errors import RefusedError
from ..records import WorkflowResult
from ..store.plan import Plan
from . import lessons, routing
from .catalog import Catalog
from .prompt import Prompt, prompt_for
from .recipe import CHOOSE, SAVE, Recipe
from .request import Material, Request, Shelves

_SECONDS = 600  # a model on a laptop may take minutes
_FORMATS = {SAVE: lessons.FORMAT, CHOOSE: "Answer with the name of one workflow, and nothing else."}


def chat_for(config: Config, material: Material, *, private: bool) -> Endpoint:
    chat = endpoints.needed(config, "chat")
    if (private or material.is_private) and not may_send(config, chat, "send_private"):
        advice = "Leave out --private" if private else "Take the private mark out of the input"
        raise RefusedError(
            f"Private text would go to {chat.host}, which is not on this machine. Nothing was sent. "
            f"{advice}, or allow it with: brain config send_private true"
        )
    return chat


def may_send(config: Config, to: Endpoint | None, consent: str) -> bool:
    return to is None or to.is_local or bool(config.get(consent))


def words_of(config: Config, material: Material) -> str:
    """A search may send its words to the embedding endpoint, and these may be a private note's."""
    is_free = not material.is_private or may_send(config, endpoints.endpoint(config, "embedding"), "send_private")
    return material.words if is_free else ""


class Engine:
    def __init__(self, catalog: Catalog, shelves: Shelves, request: Request) -> None:
        self._recipes, self._shelves, self._request = catalog.recipes, shelves, request

    def _prompt(self, recipe: Recipe, *, has_tools: bool) -> Prompt:
        prompt = prompt_for(recipe, self._request, self._shelves, [*self._recipes.values()], has_tools=has_tools)
        if self._request.material.words and not self._request.words:
            prompt.warnings.append(
                "The input is private, so it was not searched for: the embedding endpoint is not on this machine. "
                "To allow that, run: brain config send_private true"
            )
        return prompt

    def offer(self, recipe: Recipe) -> WorkflowResult:
        prompt = self._prompt(recipe, has_tools=True)
        return WorkflowResult(recipe.name, prompt.text, prompt.hits, None, [], [], prompt.warnings)

    def run(self, recipe: Recipe, chat: Endpoint, source: str | None) -> WorkflowResult:
        prompt = self._prompt(recipe, has_tools=False)
        text = f"{prompt.text}\n\n{_FORMATS.get(recipe.then, '')}".rstrip()
        reply = endpoints.reply_to(chat, [{"role": "user", "content": text}], _SECONDS)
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
        store, answer = self._shelves.store, result.answer or ""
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
