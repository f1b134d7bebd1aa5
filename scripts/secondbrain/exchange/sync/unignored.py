"""The files that git overlooks only because of our own rules for names, such as `Talk.key` or `Mongo.db/schema.png`.

Those rules keep other programs from committing keys and databases, but sync judges a file by what it holds. A rule that
let files back in would overrule the user's own. So git is asked what it would ignore if our rules were not there.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from secondbrain.core.paths import folders_above, join
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.export_policy import LOCAL, RETIRED, is_local

from .git import Git

IGNORE = ".gitignore"
HEADING = "# Added by second-brain. These stay on each device."
_OURS = {rule.encode() for rules in (RETIRED, *LOCAL.values()) for rule in rules}


def files_among(git: Git, ignored: Iterable[str]) -> list[str]:
    """`ignored` are files, and folders with a `/` at their end."""
    places = _not_ignored_by_user(git, [place for place in ignored if not is_local(place) and _fits_our_rules(place)])
    inside = [path for place in places if place.endswith("/") for path in _files_in(git.folder, place)]
    return [place for place in places if not place.endswith("/")] + _not_ignored_by_user(git, inside)


def _fits_our_rules(place: str) -> bool:
    return any(fnmatchcase(name, rule.lower()) for name in os.fsencode(place).lower().split(b"/") for rule in _OURS)


def _not_ignored_by_user(git: Git, places: list[str]) -> list[str]:
    if not places:
        return []
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as scratch:
        for folder in {"", *(folder for place in places for folder in folders_above(place))}:
            _copy_rules(git.folder, scratch, folder)
        names = {place: b"./" + os.fsencode(place.rstrip("/")) for place in places}
        asked = b"".join(name + b"\0" for name in names.values())
        elsewhere = (f"--git-dir={git.line('rev-parse', '--absolute-git-dir')}", "--work-tree=.")
        done = git.attempt("-C", scratch, *elsewhere, "check-ignore", "--no-index", "-z", "--stdin", text=asked)
    unwanted = set(git.checked("check-ignore", done).split(b"\0")) if done.status != 1 else set()
    return [place for place, name in names.items() if name not in unwanted]


def _files_in(root: str, place: str) -> Iterator[str]:
    """But for those in a repository of its own, or in a Python environment, which is often named `.env`."""
    for folder, folders, names in os.walk(os.path.join(root, place)):
        inside = os.path.relpath(folder, root).replace(os.sep, "/")
        if {".git", "pyvenv.cfg"} & {*folders, *names} or layout.is_too_deep(inside):
            folders.clear()
        else:
            yield from (path for name in names if not is_local(path := join(inside, name)))


def _copy_rules(root: str, scratch: str, folder: str) -> None:
    os.makedirs(os.path.join(scratch, folder), exist_ok=True)
    with suppress(FileNotFoundError), open(os.path.join(root, folder, IGNORE), "rb") as source:
        rules = list(_users_rules(source))
        with open(os.path.join(scratch, folder, IGNORE), "wb") as copy:
            copy.writelines(rules)


def _users_rules(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Ours follow our heading, each once. The same rule above it, or a second time, is the user's."""
    ours: set[bytes] | None = None
    for line in lines:
        rule = line.strip()
        if ours is None and rule == HEADING.encode():
            ours = set(_OURS)
        if ours and rule in ours:
            ours.remove(rule)
        else:
            yield line
