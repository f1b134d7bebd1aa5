"""Shell completion. The shell asks `brain completion` at each Tab, so it never goes out of date."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable

from secondbrain.brain import Brain
from secondbrain.core.commands.model import Param
from secondbrain.core.config import SETTINGS
from secondbrain.core.errors import BrainError, UsageError
from secondbrain.core.paths import fold
from secondbrain.registry import COMMANDS, subcommands

from . import arguments

SETUP = {
    "bash": 'Add to ~/.bashrc:  eval "$(brain completion bash)"',
    "zsh": 'Add to ~/.zshrc, after compinit:  eval "$(brain completion zsh)"',
    "fish": "Run once:  brain completion fish > ~/.config/fish/completions/brain.fish",
}
# Titles are the user's text, so each script takes them a line at a time, and none is run unquoted.
_SCRIPTS = {
    "bash": """_brain() {
    local line
    COMPREPLY=()
    while IFS= read -r line; do
        if [[ $line ]]; then COMPREPLY+=("$line"); fi
    done < <(brain completion line -- "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
}
complete -o default -F _brain brain""",
    "zsh": """_brain() {
    local -a found
    found=(${(f)"$(brain completion words -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
    if (( $#found == 1 )); then compadd -U -- $found
    elif (( $#found )); then compadd -M 'm:{[:lower:][:upper:]}={[:upper:][:lower:]}' -- $found
    else _files; fi
}
compdef _brain brain""",
    "fish": """function __brain_words
    set -l current (commandline -ct | string unescape)
    brain completion words -- (commandline -opc)[2..] "$current" 2>/dev/null | string match -r '.+'
end
complete -c brain -f -a '(__brain_words)'
complete -c brain -l bundle -l db -l content-file -r -F""",
}
_MOST = 200
_REFS = ("REF", "FROM", "TO")


def script(words: list[str]) -> str:
    if words[:1] == ["words"] and len(words) > 1:
        return "\n".join(_candidates(words[1:-1], words[-1]))
    if words[:1] == ["line"] and len(words) == 3:
        return "\n".join(_for_bash(*words[1:]))
    if len(words) != 1 or words[0] not in _SCRIPTS:
        raise UsageError("Name your shell: brain completion bash, zsh or fish. See: brain completion --help")
    return _SCRIPTS[words[0]]


def _candidates(before: list[str], start: str) -> list[str]:
    try:
        found = _choices(before, start)
    except BrainError:
        return []
    return sorted({word for word in found if fold(word).startswith(fold(start)) and word.isprintable()})[:_MOST]


def _for_bash(line: str, tail: str) -> list[str]:
    """Return what replaces `tail`. Bash neither unquotes nor quotes words, and it splits them at `:` and `=`."""
    for quote in ("", '"', "'"):
        try:  # the extra letter makes a word of nothing, and gives a last backslash something to escape
            *before, start = shlex.split(f"{line}x{quote}")
            kept = len(start) - len(shlex.split(f"{quote}{tail}x{quote}")[0])
        except ValueError:
            continue
        return [_bash_quoted(word[kept:], quote) for word in _candidates(before[1:], start[:-1])]
    return []


def _bash_quoted(text: str, quote: str) -> str:
    """Quote `text` to follow an open `quote`, which bash then closes, unless the text ends in that mark."""
    if not quote:
        return re.sub(r"[^\w./,+\x80-\U0010ffff-]", r"\\\g<0>", text)
    escapes = {"'": "'\\''"} if quote == "'" else {char: f"\\{char}" for char in '"$`\\'} | {"!": '"\\!"'}
    text = "".join(escapes.get(char, char) for char in text)
    return text + quote * text.endswith(quote)


def _choices(before: list[str], start: str) -> Iterable[str]:
    try:
        name, words, options = arguments.parse(before)
        awaited = None
    except UsageError:  # the last word is an option, and its value is being typed
        name, words, options = arguments.parse(before[:-1])
        awaited = before[-1]
    own = (
        arguments.params_of(COMMANDS[name]) if name and name in COMMANDS else arguments.OWN_OPTIONS.get(name or "", ())
    )
    params = [*own, *arguments.GLOBAL]
    if awaited:
        param = next((param for param in params if param.flag == awaited), None)
    elif start.startswith("-"):
        return [param.flag for param in params if not param.positional]
    elif name not in COMMANDS:
        following = {"completion": list(_SCRIPTS), "hook": ["recall", "capture"], "mcp": [], "serve": []}
        first_words = [known.partition(" ")[0] for known in (*COMMANDS, *arguments.OWN_COMMANDS)]
        return [] if words else following.get(name or "", subcommands(name or "") or first_words)
    else:
        param = next(iter([param for param in params if param.positional][len(words) :]), None)
    return _values(name, param, options, start) if name and param else []


def _values(command: str, param: Param, options: dict[str, str], start: str) -> Iterable[str]:
    if param.choices or param.name == "key":
        return param.choices or SETTINGS
    with Brain(options.get("bundle"), options.get("db")) as brain:
        if param.name == "collection":
            return [item.name for item in brain.collections(limit=10_000).results]
        if param.name.endswith(("tag", "tags")):
            return [item.name for item in brain.tags(limit=10_000).results]
        if param.name == "commit":
            return [commit.id for commit in brain.log().results]
        if param.label not in _REFS:
            return []
        # The latest notes, and for an older one in a large brain, those that a search for the start finds.
        found = brain.list(deleted=command == "restore", limit=2000).results
        if start and command != "restore":
            found += brain.search(start, limit=50).results
        return [hit.title for hit in found]
