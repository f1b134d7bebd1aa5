"""The commands that make notes of documents, and give their attachments back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from secondbrain.brain import Brain
from secondbrain.core.commands.model import FIND, SWITCH, TEXTS, WRITE, Command, Param
from secondbrain.core.commands.params import DRY_RUN, FIELDS, REF, named
from secondbrain.core.records import Page
from secondbrain.reports import Imported, Ingested

from .transfer import import_status


def ingest(brain: Brain, paths: Sequence[str] = (), status: bool = False, **options: Any) -> Imported | Page[Ingested]:
    if status:
        return brain.ingest_status(paths, private=options.get("private", False))
    return brain.ingest(paths, **options)


def _exit_status(report: Imported | Page[Ingested]) -> int:
    return 0 if isinstance(report, Page) else import_status(report)


COMMANDS: tuple[Command, ...] = (
    Command(
        "ingest",
        WRITE,
        "Make notes of documents, pictures, recordings and web pages; safe to repeat",
        (
            Param("paths", "Files, folders, or http and https addresses", TEXTS, "PATH...", positional=True),
            Param("description", "What a picture, recording or scan holds; no model is then asked", placeholder="TEXT"),
            Param("title", "The title of a new note, instead of the source's own"),
            Param("collection", "The folder for new notes; Sources by default", placeholder="FOLDER"),
            Param("tags", "Tags to add", TEXTS, "A,B"),
            *named(FIELDS, "type", "project", "subject"),
            Param("private", "Make the notes and their attachments private; with --status, list such notes", SWITCH),
            Param("encoding", "Convert text that is not UTF-8 from this encoding, such as cp1252", placeholder="NAME"),
            Param("force", "Read the source again, and replace a note's text even if you have edited it", SWITCH),
            DRY_RUN,
            Param("status", "List what is ingested, new, changed or missing", SWITCH),
        ),
        ingest,
        read_only=False,
        examples=(
            "ingest report.pdf ~/Papers",
            "ingest https://example.com/post",
            'ingest whiteboard.jpg --description "The plan for Atlas"',
            "ingest --status",
        ),
        local=True,
        status=_exit_status,
        progress="Ingesting {:,} of {:,} files",
    ),
    Command(
        "attachment",
        FIND,
        "Copy out the files that a note uses, or one encrypted file, decrypted",
        (REF, Param("output", "A new file, or a folder to put it in", placeholder="PATH", required=True)),
        Brain.attachment,
        read_only=True,
        examples=("attachment whiteboard --output ~/Desktop",),
        local=True,
    ),
)
