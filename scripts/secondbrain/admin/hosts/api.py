"""The methods of `Brain` for setting up agent hosts."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from secondbrain.admin.api import AdminApi
from secondbrain.core.errors import BrainError

if TYPE_CHECKING:
    from .results import Installed, Readiness, Uninstalled


class HostsApi(AdminApi):
    """Set up agent hosts, remove that set-up, and report on it."""

    def install(self, *, host: str | Sequence[str] = (), hooks: bool = False, dry_run: bool = False) -> Installed:
        """Set up these hosts, or all that are found. `hooks` save what is said, so ask the user before you add them."""
        from .install import install

        report = install(self._config, host, hooks, dry_run)
        if not os.path.isdir(report.bundle):
            if report.bundle != self._config.default_bundle:
                report.warnings.append(f"There is no folder {report.bundle} yet. The first note will make it.")
        elif not dry_run:
            try:  # Index now, because a hook never delays a prompt to do so.
                return report._replace(notes=self.reindex().notes)
            except BrainError as error:
                report.warnings.append(f"The notes could not be indexed. {error}")
        return report

    def uninstall(
        self, *, host: str | Sequence[str] = (), hooks_only: bool = False, dry_run: bool = False
    ) -> Uninstalled:
        """Take away what `install` added to these hosts, or to all. The notes and the history stay."""
        from .install import uninstall

        return uninstall(self._config, host, hooks_only, dry_run)

    def hosts(self) -> Readiness:
        """Report which hosts are ready to use this brain."""
        from .readiness import check_readiness

        return check_readiness(self._config)
