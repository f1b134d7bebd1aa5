"""The notes that git overlooks only because their folder is named like a database, as `Mongo.db` is.

A rule in .gitignore cannot be for files alone, and one that let such folders back in would overrule the user's own. So
git is asked what it would ignore if our rules for databases were not there.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..bundle import layout
from ..bundle.outgoing import DATABASES, is_in_database
from ..names import folders_above, join
from .git import Git

IGNORE = ".gitignore"


def notes_among(git: Git, ignored: Iterable[str]) -> list[str]:
    """`ignored` are files, and folders with a `/` at their end."""
    paths = (path for place in ignored if is_in_database(place) for path in files_at(git.folder, place))
    if not (notes := [path for path in paths if layout.is_note_file(path)]):
        return []
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as scratch:
        for folder in {"", *(folder for path in notes for folder in folders_above(path))}:
            _copy_rules(git.folder, scratch, folder)
        asked = b"".join(b"./" + os.fsencode(path) + b"\0" for path in notes)
        elsewhere = (f"--git-dir={git.line('rev-parse', '--absolute-git-dir')}", "--work-tree=.")
        done = git.attempt("-C", scratch, *elsewhere, "check-ignore", "--no-index", "-z", "--stdin", text=asked)
    unwanted = set(git.checked("check-ignore", done).split(b"\0")) if done.status != 1 else set()
    return [path for path in notes if b"./" + os.fsencode(path) not in unwanted]


def files_at(root: str, place: str) -> Iterator[str]:
    """But for those in a repository of its own."""
    if not place.endswith("/"):
        yield place
        return
    for folder, folders, names in os.walk(os.path.join(root, place)):
        inside = os.path.relpath(folder, root).replace(os.sep, "/")
        if ".git" in (*folders, *names) or layout.is_too_deep(inside):
            folders.clear()
        else:
            yield from (join(inside, name) for name in names)


def _copy_rules(root: str, scratch: str, folder: str) -> None:
    os.makedirs(os.path.join(scratch, folder), exist_ok=True)
    ours = {pattern.encode() for pattern in DATABASES}
    with suppress(FileNotFoundError), open(os.path.join(root, folder, IGNORE), "rb") as source:
        rules = [line for line in source if line.strip() not in ours]
        with open(os.path.join(scratch, folder, IGNORE), "wb") as copy:
            copy.writelines(rules)
