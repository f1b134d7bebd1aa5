"""A program written against a release keeps working in every later one."""

import pytest

from compat import surface
from secondbrain import Brain
from secondbrain.core.commands.model import Param
from secondbrain.registry import COMMANDS
from secondbrain.server.mcp import tools


def test_nothing_that_was_public_is_gone_or_asks_for_more():
    assert surface.broken(surface.listed(), surface.promises()) == []


def test_all_that_is_public_is_listed():
    assert sorted(surface.promises() - surface.listed()) == [], "Add these with: python3 tests/compat/surface.py"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda params: params[:1], ["brain delete: takes --hard as boolean"]),
        (lambda params: (*params, Param("why", "", required=True)), ["brain delete: needs --why"]),
        (lambda params: (Param("why", "", positional=True), *params), ["brain delete: argument 1 is --ref"]),
        (lambda params: (*params, Param("why", "")), []),
        (lambda params: (params[0]._replace(required=False), *params[1:]), []),
    ],
    ids=["a lost flag", "a new demand", "a moved argument", "a new flag", "a demand dropped"],
)
def test_a_break_is_told_from_an_addition(monkeypatch, change, expected):
    changed = COMMANDS["delete"]._replace(params=change(COMMANDS["delete"].params))
    monkeypatch.setattr(surface, "COMMANDS", {**COMMANDS, "delete": changed})
    assert surface.broken(surface.listed(), surface.promises()) == expected


def test_a_lost_tool_and_a_renamed_keyword_are_breaks(monkeypatch):
    def restore(self, note) -> "Note": ...  # noqa: F821

    monkeypatch.delitem(tools.TOOLS, "brain_stats")
    monkeypatch.setattr(Brain, "restore", restore)
    assert {"mcp tool brain_stats", "python Brain.restore: takes ref"} <= set(
        surface.broken(surface.listed(), surface.promises())
    )
