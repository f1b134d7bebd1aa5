"""The commands by which a host starts our server and hooks, and how we know them again."""

import os
import re
import shlex
import sys
from contextlib import suppress
from typing import NamedTuple

from secondbrain.core.install_paths import PACKAGE, ROOT

HOME_VARIABLE = "SECONDBRAIN_HOME"

_SHELL = ["/bin/sh", "-c"]
_HOOKS = {"recall": "recall_memories.py", "capture": "capture_conversation.py"}
# A wheel of 0.1.0 had start.py in a folder `hosts`, and its entries must still be replaced or removed.
_BRAIN = r"""((?<![\w-])brain(\.exe|_cli\.py)?|\bsecondbrain([/\\]+(hosts[/\\]+)?start\.py)?)['"]?"""
_OUR_SERVER = re.compile(rf"\bbrain_mcp\.py|(?<![\w-])brain-mcp(\.exe)?( |$)|{_BRAIN} mcp\b")
_OUR_HOOK = re.compile(
    rf"""({"|".join(map(re.escape, _HOOKS.values()))})['"]? --host |{_BRAIN} hook (recall|capture)\b"""
)
# Quoted text, and the shell's marks that stand around one command: ours on either system, and redirections.
_AROUND_ONE = re.compile(
    r"""'[^']*'|"[^"]*"|^(?:\$env:\w+ = (?:'[^']*')+; )*& |>&|&>|(?:;|\|\|) *(?:exit 0|true)\s*$"""
)
# Hosts fill in $NAME, ${NAME} and {env:NAME} in their settings, and have no way to escape them.
_PLACEHOLDER = re.compile(r"(?<=[${])")


class Launch(NamedTuple):
    words: list[str]
    env: dict[str, str]

    def for_sh(self, before: str = "") -> str:
        variables = [f"{name}={_sh_word(value)}" for name, value in self.env.items()]
        return " ".join([*variables, *before.split(), *map(_sh_word, self.words)])

    def for_powershell(self) -> str:
        variables = [f"$env:{name} = {_powershell_word(value)};" for name, value in self.env.items()]
        return " ".join([*variables, "&", *map(_powershell_word, self.words)])


def _sh_word(word: str) -> str:
    """Quoted in pieces, so that no host sees a placeholder in it."""
    return "".join(shlex.quote(piece) for piece in _PLACEHOLDER.split(word) if piece)


def _powershell_word(word: str) -> str:
    return word if re.fullmatch(r"[a-z-]+", word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def _launch(home: str, launcher: str, command: list[str], *options: str) -> Launch:
    path = os.path.join(ROOT, launcher)
    in_clone = os.path.basename(os.path.dirname(PACKAGE)) == "scripts" and os.path.isfile(path)
    program = [path] if in_clone else [os.path.join(PACKAGE, "start.py"), *command]
    is_default = home == os.path.realpath(os.path.expanduser("~/.secondbrain"))
    return Launch([sys.executable, *program, *options], {} if is_default else {HOME_VARIABLE: home})


def server(home: str) -> Launch:
    launch = _launch(home, os.path.join("scripts", "brain_mcp.py"), ["mcp"])
    if os.name == "posix" and _PLACEHOLDER.search(" ".join([*launch.words, *launch.env.values()])):
        return Launch([*_SHELL, launch.for_sh("exec")], {})
    return launch


def hook(home: str, kind: str, host: str) -> Launch:
    return _launch(home, os.path.join("hooks", _HOOKS[kind]), ["hook", kind], "--host", host)


def hook_line(home: str, kind: str, host: str) -> str:
    """For the host's shell. Python exits 2 if its script has gone, which a host takes as an order to block."""
    launch = hook(home, kind, host)
    uses_sh = os.name == "posix" or host == "claude-code"  # on Windows it brings Git Bash
    return f"{launch.for_sh() if uses_sh else launch.for_powershell()}; exit 0"


def unwrapped(words: list[str]) -> list[str]:
    """The words of a command, without the shell that `server` may have put around them."""
    with suppress(ValueError):
        if words[:2] == _SHELL:
            return shlex.split(" ".join(words[2:]))
    return words


def is_our_server(words: list[str]) -> bool:
    return bool(_OUR_SERVER.search(" ".join(unwrapped(words))))


def is_our_hook(command: object) -> bool:
    return isinstance(command, str) and bool(_OUR_HOOK.search(command))


def runs_more(command: str) -> bool:
    """Whether a shell line holds several commands."""
    return bool(re.search(r"[;&|\n]", _AROUND_ONE.sub("", command.strip())))
