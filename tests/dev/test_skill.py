"""The skill is valid, and a copy of it runs as it is."""

import subprocess
import sys

import pytest

from admin.hosts.machine import clone, outside_the_brain, run, search_through_server, succeed
from dev.skill_rules import problems
from support import ROOT, tree, write

VALID = "---\nname: notes\ndescription: Keeps notes.\nmetadata:\n  version: '1'\n---\n"


@pytest.fixture
def installed(home):
    succeed("install", "--host", "claude-code")
    return home / ".claude" / "skills" / "second-brain"


def test_the_skill_in_the_checkout_is_valid():
    done = subprocess.run([sys.executable, "scripts/validate_skill.py", "."], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "The skill is valid.\n")


if sys.version_info >= (3, 11):  # which the validator needs

    def test_the_makers_validator_accepts_the_installed_skill(installed, home):
        program = "from skills_ref.cli import main; main()"  # the `agentskills` command
        assert "Valid skill" in run(home, sys.executable, "-c", program, "validate", installed)


def test_the_installed_skill_holds_only_pages_and_code(home, tmp_path):
    source = clone(tmp_path / "clone")
    for name in (".env", ".git/config", "tests/test_a.py", "references/.env", "scripts/secondbrain/.env"):
        write(source, name, "secret")
    run(home, sys.executable, source / "scripts/brain_cli.py", "install", "--host", "codex")
    folder = home / ".agents/skills/second-brain"
    assert sorted(path.name for path in folder.iterdir()) == ["SKILL.md", "references", "scripts"]
    assert b"secret" not in tree(folder).values()
    assert problems(folder) == []


def test_the_installed_skill_runs_sets_up_a_host_and_removes_itself(installed, home):
    brain = (sys.executable, installed / "scripts/brain_cli.py")
    run(home, *brain, "add", "Atlas", "It stores invoices.")
    run(home, *brain, "install", "--host", "cursor")
    run(home, *brain, "uninstall", "--host", "claude-code")
    assert "It stores invoices." in search_through_server(home, "cursor", "invoices")
    run(home, *brain, "uninstall")
    assert outside_the_brain(home) == {}


def test_a_skill_folder_that_another_tool_made_is_never_changed(home):
    folder = clone(home / ".agents/skills/second-brain")
    before = tree(folder)
    run(home, sys.executable, "-B", folder / "scripts/brain_cli.py", "install", "--host", "codex")
    assert "left as it is" in succeed("install", "--host", "codex")["warnings"][0]
    assert "Remove it as you added it" in succeed("uninstall")["warnings"][0]
    assert tree(folder) == before


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (VALID + "`brain search x --tag y`, `brain_show` and [the web](https://example.com)", None),
        ("\ufeff" + VALID, "must start with frontmatter"),
        (VALID.replace("name: notes", "name: other"), "that of the folder"),
        (VALID.replace("name: notes", "name: No--tes"), "lowercase"),
        (VALID.replace("description: Keeps notes.\n", ""), "description is missing"),
        (VALID.replace("Keeps", "Use: keeps"), "Quote it"),
        (VALID.replace("Keeps", "x" * 1024), "may have 1024"),
        (VALID.replace("metadata:\n  ", ""), "Put it under metadata"),
        (VALID.replace("\n  version: '1'", " {a: b}"), "indented lines"),
        (VALID + "[more](references/gone.md)", "references/gone.md is not in"),
        (VALID + "[up](../home)", "../home is not in"),
        (VALID + "`python3 scripts/gone.py`", "scripts/gone.py is not in"),
        (VALID + "```sh\nbrain serch x\n```", 'no command "serch"'),
        (VALID + "`brain search x --nope`", "no option --nope"),
        (VALID + "`brain_nope`", "no tool brain_nope"),
        (VALID + "\n" * 501, "over 500 lines"),
    ],
    ids=lambda value: "" if value and "---" in value else value,
)
def test_the_validator_names_each_fault(tmp_path, text, problem):
    found = problems(write(tmp_path, "notes/SKILL.md", text).parent)
    assert problem in "\n".join(found) if problem else found == []
