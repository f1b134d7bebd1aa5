"""Programs that stand for one of `brain`'s commands."""

import sys
from typing import NoReturn

from secondbrain.core.errors import BrainError
from secondbrain.registry import COMMANDS

from .arguments import Invocation
from .main import execute, exit_after, main, print_error


def mcp() -> NoReturn:
    main("mcp")


def sync() -> NoReturn:
    """Run `sync.py BUNDLE [REMOTE] [DB]`, with any of sync's options. An empty REMOTE means the remembered one."""
    words = [word for word in sys.argv[1:] if not word.startswith("-")]
    options = [word for word in sys.argv[1:] if word.startswith("-")]
    if not 1 <= len(words) <= 3 and not {"-h", "--help"} & set(options):
        print("error: Run it as: sync.py BUNDLE [REMOTE] [DB]", file=sys.stderr)
        sys.exit(2)
    named = zip(("--bundle=", "", "--db="), words, strict=False)
    sys.argv[1:] = [*(flag + word for flag, word in named if word), *options]
    main("sync")


def bundle() -> NoReturn:
    exit_after(lambda: _rebuild([word for word in sys.argv[1:] if word != "--json"], "--json" in sys.argv))


def _rebuild(words: list[str], as_json: bool) -> int:
    """Build an index as `reindex --full` does, but without pairing it with its Bundle."""
    from secondbrain.admin.rebuild import rebuild

    usage = "Run it as: bundle.py rebuild BUNDLE DB [--json]"
    if {"-h", "--help"} & set(words):
        print(f"Build a disposable index of a Bundle. {usage}")
        return 0
    if len(words) != 3 or words[0] != "rebuild" or any(word.startswith("--") for word in words):
        print_error("usage", usage, as_json)
        return 2
    command = COMMANDS["reindex"]._replace(handler=lambda brain: rebuild(brain._store))
    try:
        execute(command, Invocation(command.name, [], {"bundle": words[1], "db": words[2], "json": as_json}))
    except BrainError as error:
        print_error(error.code, str(error), as_json)
        return 1
    return 0
