"""Find the files that git ignores only because of our own rules, such as `Talk.key` or `Mongo.db/schema.png`.

Those rules keep other programs from committing keys and databases, but sync judges a file by its content. A rule that
let such files back in would overrule the user's own. So we ask git what it would ignore without our rules.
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
_OUR_RULES = {rule.encode() for rules in (RETIRED, *LOCAL.values()) for rule in rules}


def find_wrongly_ignored(git: Git, ignored: Iterable[str]) -> list[str]:
    """Return the `ignored` files that no rule of the user's ignores. A folder in `ignored` ends with `/`."""
    places = _drop_ignored_by_user(
        git, [place for place in ignored if not is_local(place) and _matches_our_rules(place)]
    )
    inside = [path for place in places if place.endswith("/") for path in _walk_files(git.folder, place)]
    return [place for place in places if not place.endswith("/")] + _drop_ignored_by_user(git, inside)


def _matches_our_rules(place: str) -> bool:
    return any(
        fnmatchcase(name, rule.lower()) for name in os.fsencode(place).lower().split(b"/") for rule in _OUR_RULES
    )


def _drop_ignored_by_user(git: Git, places: list[str]) -> list[str]:
    """Return the paths that git does not ignore in a scratch folder that has only the user's rules."""
    if not places:
        return []
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as scratch:
        for folder in {"", *(folder for place in places for folder in folders_above(place))}:
            _copy_rules(git.folder, scratch, folder)
        names = {place: b"./" + os.fsencode(place.rstrip("/")) for place in places}
        request = b"".join(name + b"\0" for name in names.values())
        options = (f"--git-dir={git.read_line('rev-parse', '--absolute-git-dir')}", "--work-tree=.")
        result = git.attempt("-C", scratch, *options, "check-ignore", "--no-index", "-z", "--stdin", text=request)
    if result.status == 1:  # none is ignored
        return places
    unwanted = set(git.check_result("check-ignore", result).split(b"\0"))
    return [place for place, name in names.items() if name not in unwanted]


def _walk_files(root: str, place: str) -> Iterator[str]:
    """Yield a folder's files. Skip nested repositories, and Python environments, which are often named `.env`."""
    for folder, folders, names in os.walk(os.path.join(root, place)):
        inside = os.path.relpath(folder, root).replace(os.sep, "/")
        if {".git", "pyvenv.cfg"} & {*folders, *names} or layout.is_too_deep(inside):
            folders.clear()
        else:
            paths = (join(inside, name) for name in names)
            yield from (path for path in paths if not is_local(path))


def _copy_rules(root: str, scratch: str, folder: str) -> None:
    os.makedirs(os.path.join(scratch, folder), exist_ok=True)
    with suppress(FileNotFoundError), open(os.path.join(root, folder, IGNORE), "rb") as source:
        rules = list(_keep_user_rules(source))
        with open(os.path.join(scratch, folder, IGNORE), "wb") as copy:
            copy.writelines(rules)


def _keep_user_rules(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the lines of a .gitignore that are the user's.

    Our rules follow our heading, each once. The same rule above the heading, or a second time, is the user's.
    """
    ours: set[bytes] | None = None
    for line in lines:
        rule = line.strip()
        if ours is None and rule == HEADING.encode():
            ours = set(_OUR_RULES)
        if ours and rule in ours:
            ours.remove(rule)
        else:
            yield line
