"""Checks of the packages and programs that only some features need."""

import os
import shutil
from importlib import import_module

from secondbrain.core.advice import pip_install
from secondbrain.exchange.snapshots.targets import last_push

from .context import CheckContext
from .findings import FAIL, OK, SKIP, CheckOutcome


def _finding(version: str | None, is_used: bool, use: str, remedy: str) -> CheckOutcome:
    if version:
        return CheckOutcome(OK, version)
    if is_used:
        return CheckOutcome(FAIL, f"Not installed, and this brain needs it for {use}. {remedy}")
    return CheckOutcome(SKIP, f"Not installed, and needed only for {use}. {remedy}")


def _version(name: str) -> str | None:
    try:
        return str(import_module(name).__version__)
    except ImportError:
        return None


def _pushes_to(context: CheckContext, backend: str) -> bool:
    last = last_push(context.config, context.bundle.root)
    return last is not None and last.backend == backend


def cryptography(context: CheckContext) -> CheckOutcome:
    remedy = f"Run: {pip_install('cryptography')}"
    return _finding(_version("cryptography"), context.bundle.keys.exist, "encryption", remedy)


def psycopg(context: CheckContext) -> CheckOutcome:
    remedy = f"Run: {pip_install('psycopg[binary]')}"
    return _finding(_version("psycopg"), _pushes_to(context, "postgres"), "snapshots in PostgreSQL", remedy)


def git(context: CheckContext) -> CheckOutcome:
    return _finding(shutil.which("git"), os.path.exists(context.state.last_sync), "sync", "Get it from git-scm.com.")


def pdftotext(context: CheckContext) -> CheckOutcome:
    """Notes that were made from PDFs do not need it, so its absence is never a failure."""
    return _finding(shutil.which("pdftotext"), False, "ingesting PDFs", "It comes with Poppler, or poppler-utils.")


def rclone(context: CheckContext) -> CheckOutcome:
    remedy = "Get it from rclone.org/install."
    return _finding(shutil.which("rclone"), _pushes_to(context, "rclone"), "snapshots in the cloud", remedy)
