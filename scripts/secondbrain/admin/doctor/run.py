"""Run every check. One that cannot be made is a finding too, and the rest go on."""

from __future__ import annotations

from collections.abc import Callable

from secondbrain.admin.results import Check, Diagnosis
from secondbrain.core.config import Config
from secondbrain.core.errors import BrainError, storage_error
from secondbrain.core.progress import Progress

from . import contents, installation, optional, storage
from .context import CheckContext
from .findings import FAIL, CheckOutcome

# A function's name is its check's id, which scripts rely on.
_CHECKS: tuple[Callable[[CheckContext], CheckOutcome], ...] = (
    *(installation.package, installation.python, installation.fts5, installation.settings),
    *(installation.mcp, installation.hosts),
    *(optional.cryptography, optional.psycopg, optional.git, optional.rclone, optional.pdftotext),
    *(storage.bundle, storage.permissions, storage.journal, storage.index),
    *(contents.okf, contents.ids, contents.conflicts, contents.privacy),
    *(storage.sync, storage.snapshot),
)


def diagnose(config: Config, progress: Progress, *, strict: bool) -> Diagnosis:
    context = CheckContext(config, progress, strict)
    checks = [Check(check.__name__, *_finding(check, context)) for check in _CHECKS]
    return Diagnosis(all(check.status != FAIL for check in checks), checks, [])


def _finding(check: Callable[[CheckContext], CheckOutcome], context: CheckContext) -> CheckOutcome:
    try:
        return check(context)
    except BrainError as error:
        return CheckOutcome(FAIL, str(error))
    except OSError as error:  # its file may be a note, so it is not named
        return CheckOutcome(FAIL, str(storage_error(error, "read a file that this check needs")))
