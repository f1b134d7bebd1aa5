"""Section 11 of the OKF 0.2 specification, checked with PyYAML and none of our own code."""

import datetime
import re
from pathlib import Path
from urllib.parse import unquote

import yaml


def split(data):
    """The frontmatter, or None if there is none, and the body."""
    text = data.decode("utf-8").replace("\r\n", "\n")
    match = re.match(r"---\n(.*?)(?<=\n)---(?:\n|\Z)", text, re.DOTALL)
    return (yaml.safe_load(match[1]), text[match.end() :]) if match else (None, text)


def concept_problem(data):
    try:
        head, _ = split(data)
    except (yaml.YAMLError, ValueError) as error:
        return f"does not parse: {error}"
    kind = head.get("type") if isinstance(head, dict) else None
    return None if isinstance(kind, str) and kind.strip() else "has no type"


def _index_problem(path, is_root):
    head, body = split(path.read_bytes())
    if head is not None and not (is_root and set(head) == {"okf_version"}):
        return "has frontmatter"
    lines = [line for line in body.split("\n") if line]
    entries = [re.fullmatch(r"\* \[[^\]]+\]\(([^\s()]+)\)(?: - .+)?", line) for line in lines if line[:2] != "# "]
    if not lines or not lines[0].startswith("# ") or not all(entries):
        return "is not headings over lists of links"
    return None if all((path.parent / unquote(entry[1])).exists() for entry in entries) else "lists a missing file"


def _log_problem(path):
    try:
        days = [datetime.date.fromisoformat(day) for day in re.findall(r"(?m)^## (.*)", split(path.read_bytes())[1])]
    except ValueError:
        return "has a heading that is no day"
    return None if days and days == sorted(days, reverse=True) else "is not days, the newest first"


def problems(folder):
    found = {}
    for path in Path(folder).rglob("*.md"):
        if path.name == "index.md":
            problem = _index_problem(path, path.parent == Path(folder))
        else:
            problem = _log_problem(path) if path.name == "log.md" else concept_problem(path.read_bytes())
        if problem:
            found[path.relative_to(folder).as_posix()] = problem
    return found
