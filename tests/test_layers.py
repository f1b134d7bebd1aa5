"""Who may import what, and what is public."""

import ast
import inspect
import sys
from importlib.util import resolve_name

import pytest

import secondbrain
from support import ROOT

PACKAGE = ROOT / "scripts" / "secondbrain"
ROWS = [
    "advice clock config credentials decoding detached digest endpoints errors files limits lock names network options"
    " periods project query records reports stopwords wording",
    "okf",
    "bundle",
    "index",
    "store",
    "notes projects search semantic",
    "access history hosts ingest snapshots sync transfer",
    "doctor",
    "toolshed workflows",
    "brain __init__",
    "commands",
    "hooks mcp",
    "server",
    "cli __main__",
]
ROW_OF = {name: number for number, row in enumerate(ROWS) for name in row.split()}
# Like the index, it is made from the notes, and the coordinator scrubs it.
VECTOR_CACHE = ("secondbrain.storage.vectors.cache", "secondbrain.storage.vectors.pieces")
MODULES = sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py"))


def part_of(module):
    return module.split("/")[0].removesuffix(".py")


def imports(module, *, at_run_time=False):
    """The full name of all that a module imports, inside functions too."""
    package = ".".join(["secondbrain", *module.split("/")[:-1]])
    nodes = [ast.parse((PACKAGE / module).read_bytes())]
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)
        elif at_run_time and isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            nodes += node.orelse
        else:
            nodes += ast.iter_child_nodes(node)


def row_of(name):
    """A name that is no module of ours comes from `__init__`."""
    if name.startswith(VECTOR_CACHE):
        return ROW_OF["index"]
    return ROW_OF.get(name.partition(".")[2].partition(".")[0], ROW_OF["__init__"])


def test_every_module_has_a_row():
    assert {part_of(module) for module in MODULES} == set(ROW_OF)


def test_a_module_imports_only_from_its_own_row_or_those_above():
    from_below = [
        f"{module} imports {name}"
        for module in MODULES
        for name in imports(module)
        if name.split(".")[0] == "secondbrain" and row_of(name) > row_of("secondbrain." + module.replace("/", "."))
    ]
    assert from_below == []


def test_run_time_code_imports_only_the_standard_library_and_each_optional_package_in_one_place():
    used = {(module, name.split(".")[0]) for module in MODULES for name in imports(module, at_run_time=True)}
    outside = {pair for pair in used if pair[1] not in {*sys.stdlib_module_names, "secondbrain"}}
    assert outside == {("bundle/keys.py", "cryptography"), ("snapshots/backends/postgres.py", "psycopg")}


def test_the_package_offers_exactly_the_names_in_all():
    offered = [
        name for name, value in inspect.getmembers(secondbrain) if name[0] != "_" and not inspect.ismodule(value)
    ]
    assert sorted(offered) == sorted(secondbrain.__all__)


@pytest.mark.parametrize("name", [name for name in dir(secondbrain.Brain) if name[0] != "_"])
def test_a_public_member_of_brain_is_documented(name):
    assert inspect.getdoc(getattr(secondbrain.Brain, name))
