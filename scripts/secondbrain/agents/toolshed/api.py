"""The methods of `Brain` for the Toolshed."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from secondbrain.core.advice import advise
from secondbrain.core.errors import BrainError, InvalidError
from secondbrain.core.records import Page
from secondbrain.search.api import SearchApi

if TYPE_CHECKING:
    from .results import Tool, ToolsIndexed


_DEFAULT_LIMIT = 5


class ToolshedApi(SearchApi):
    """Fill and search the Toolshed."""

    def toolshed_index(
        self,
        file: str | os.PathLike[str],
        *,
        server: str | None = None,
        project: str | None = None,
        prune: bool = False,
        dry_run: bool = False,
    ) -> ToolsIndexed:
        """Keep the tools of a registry file or an MCP tools/list result as notes. Safe to repeat."""
        from secondbrain.storage.okf.text import check_text

        from .indexing import plan_index_tools
        from .registry import Registry

        path, server_name = os.path.expanduser(file), " ".join((server or "").split())
        fallback = server_name or " ".join(os.path.splitext(os.path.basename(path))[0].split())
        check_text(fallback)
        if path == "-" and not server_name:
            raise InvalidError("Standard input has no file name to call its server by. Add --server NAME.")
        registry, store = Registry(path, fallback, force_server=bool(server_name)), self._store
        decide = partial(plan_index_tools, store, registry, project or None, prune)
        plan = store.read(decide) if dry_run else store.write("toolshed index", self.actor, decide)
        report: ToolsIndexed = plan.result
        return report._replace(dry_run=dry_run, warnings=[*store.warnings, *report.warnings])

    def toolshed_find(
        self,
        text: str,
        *,
        project: str | None = None,
        private: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> Page[Tool]:
        """Find the few tools that best fit a task, each with its schema."""
        from secondbrain.storage.okf.roles import TOOL, TOOLSHED_TAG

        from .finding import read_tools

        maximum = _DEFAULT_LIMIT if limit is None else limit
        hits = self.search(
            text, type=TOOL, tag=TOOLSHED_TAG, project=project, private=private, limit=maximum, offset=offset
        )
        page = read_tools(self._store, hits)
        if not hits.results and not self._has_tools():
            page.warnings.append(f"The Toolshed is empty. Fill it with: {advise('toolshed index', 'FILE')}")
        return page

    def _has_tools(self) -> bool:
        """Return whether the Toolshed has a tool. An error counts as none."""
        from .finding import has_public_tools

        try:
            return has_public_tools(self._store)
        except (BrainError, OSError):
            return False
