"""The methods of `Brain` for workflows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from secondbrain.agents.history.api import HistoryApi
from secondbrain.core.query import Query, check_range, query_of
from secondbrain.core.records import Page
from secondbrain.search.api import SearchApi

if TYPE_CHECKING:
    from .catalog import WorkflowCatalog
    from .results import Workflow, WorkflowResult


class WorkflowsApi(SearchApi, HistoryApi):
    """List and run workflows."""

    def workflows(self, *, project: str | None = None, private: bool = False) -> Page[Workflow]:
        """List the built-in workflows, then the user's own."""
        return self._load_catalog(query_of({"project": project, "private": private})).list_summaries()

    def _load_catalog(self, query: Query) -> WorkflowCatalog:
        from .catalog import WorkflowCatalog

        catalog = WorkflowCatalog()
        catalog.read_users(self._store, query)
        return catalog

    def workflow(
        self,
        name: str,
        content: str = "",
        *,
        run: bool = False,
        source: str | None = None,
        project: str | None = None,
        private: bool = False,
        max_chars: int = 6000,
    ) -> WorkflowResult:
        """Build a workflow's prompt for the input `content`, with the material that it gathers.

        `run` sends the prompt to the chat endpoint. Notes that the run saves will cite `source`.
        """
        from secondbrain.core.model_client import may_send
        from secondbrain.core.project import allow_new

        from . import consent, engine
        from .request import Searches, WorkflowRequest, read_input

        check_range("max_chars", max_chars, 500, 10**6)
        warnings = allow_new(project) if run else []  # a run may save the project's first notes
        config, store, query = self._config, self._store, query_of({"project": project, "private": private})
        catalog = self._load_catalog(query)
        recipe = catalog.find(name)
        workflow_input = read_input(store, content, private=private)
        chat = consent.get_chat_endpoint(config, workflow_input, private=private) if run else None
        history = self.history_search if may_send(config, chat, "send_history") else None
        request = WorkflowRequest(
            workflow_input, consent.get_search_words(config, workflow_input), query.project, private, max_chars
        )
        runner = engine.Engine(catalog, Searches(store, self.search, self.context, history), request)
        result = runner.run(recipe, chat, source) if chat else runner.prepare(recipe)
        return result._replace(warnings=[*dict.fromkeys(warnings + result.warnings)])
