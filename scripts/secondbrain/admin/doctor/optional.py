"""Checks of the packages and programs that only some features need."""

import os
import shutil
from importlib import import_module

from secondbrain.core.advice import pip_install
from secondbrain.exchange.snapshots.targets import last_push

from .context import Patient
from .findings import FAIL, OK, SKIP, Finding


def _finding(version: str | None, is_used: bool, use: str, remedy: str) -> Finding:
    if version:
        return Finding(OK, version)
    if is_used:
        return Finding(FAIL, f"Not installed, and this brain needs it for {use}. {remedy}")
    return Finding(SKIP, f"Not installed, and needed only for {use}. {remedy}")


def _version(name: str) -> str | None:
    try:
        return str(import_module(name).__version__)
    except ImportError:
        return None


def _pushes_to(patient: Patient, backend: str) -> bool:
    last = last_push(patient.config, patient.bundle.root)
    return last is not None and last.backend == backend


def cryptography(patient: Patient) -> Finding:
    remedy = f"Run: {pip_install('cryptography')}"
    return _finding(_version("cryptography"), patient.bundle.keys.exist, "encryption", remedy)


def psycopg(patient: Patient) -> Finding:
    remedy = f"Run: {pip_install('psycopg[binary]')}"
    return _finding(_version("psycopg"), _pushes_to(patient, "postgres"), "snapshots in PostgreSQL", remedy)


def git(patient: Patient) -> Finding:
    return _finding(shutil.which("git"), os.path.exists(patient.state.last_sync), "sync", "Get it from git-scm.com.")


def pdftotext(patient: Patient) -> Finding:
    """Notes that were made from PDFs do not need it, so its absence is never a failure."""
    return _finding(shutil.which("pdftotext"), False, "ingesting PDFs", "It comes with Poppler, or poppler-utils.")


def rclone(patient: Patient) -> Finding:
    remedy = "Get it from rclone.org/install."
    return _finding(shutil.which("rclone"), _pushes_to(patient, "rclone"), "snapshots in the cloud", remedy)
