"""The ways to install. They use the development environment's own build tools, and so need no network."""

import ast
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from urllib.parse import urlsplit

import pytest

from admin.hosts import machine
from dev.skill_rules import problems
from http_client import Client
from support import ROOT, tree, write

PIP = (sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "--no-cache-dir")
OFFLINE = ("--no-index", "--no-build-isolation")


def run(*command, cwd, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=inherited | variables, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """The working tree, so that what is tested need not be committed."""
    pytest.importorskip("hatchling", reason="needs hatchling")
    folder = tmp_path / "source"
    shutil.copytree(ROOT / "scripts", folder / "scripts", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "references", folder / "references")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", "SKILL.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def check_install(requirement, home):
    """Install into an empty environment, which borrows the build tools for that step alone, and use the command."""
    programs = home / "venv" / ("Scripts" if os.name == "nt" else "bin")
    run(sys.executable, "-m", "venv", "--without-pip", programs.parent, cwd=home)
    install = ("--python", programs.parent, "install", *OFFLINE, requirement)
    run(*PIP, *install, cwd=home, PYTHONPATH=sysconfig.get_path("purelib"))

    run(programs / "brain", "add", "Atlas storage", "SQLite is rebuilt from Markdown.", cwd=home)
    page = json.loads(run(programs / "brain", "search", "Why SQLite?", "--json", cwd=home))
    assert [hit["path"] for hit in page["results"]] == ["Atlas storage.md"]
    assert (home / ".secondbrain" / "okf" / "Atlas storage.md").is_file()
    return programs / "brain"


def check_hosts(brain, home):
    """The server, a hook and the skill run with no PATH, in a project that has a package of our name."""
    project = write(home, "project/secondbrain/__init__.py", "raise SystemExit('not ours')").parents[1]
    run(brain, "install", "--host", "claude-code", "--hooks", cwd=project)
    assert "Atlas storage.md" in machine.search_through_server(home, "claude-code", "SQLite", cwd=project)
    if os.name == "posix":
        prompt = "What is SQLite rebuilt from?"
        assert "Atlas storage.md" in machine.fire(home, "claude-code", "UserPromptSubmit", project, prompt=prompt)
    skill = home / ".claude" / "skills" / "second-brain"
    assert problems(skill) == []
    assert (skill / "scripts/secondbrain/storage/word_table/NOTICE.txt").is_file()
    for program in ([brain], [sys.executable, skill / "scripts/brain_cli.py"]):
        assert "> brain restore" in run(*program, "workflow", "specialist", "restore a note", cwd=project)
        assert "Atlas storage.md" in run(*program, "search", "which database is regenerated?", cwd=project)
        check_page(*program, cwd=project)
    assert "Atlas storage.md" in machine.run(home, sys.executable, skill / "scripts/brain_cli.py", "list", cwd=project)
    run(brain, "uninstall", cwd=project)
    assert list(home.glob(".claude*")) == []


def check_page(*program, cwd):
    """Every file of the web page is served."""
    command = [*program, "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            client = Client(urlsplit(json.loads(server.stdout.readline())["url"]).port)
            for file in (ROOT / "scripts/secondbrain/server/web").iterdir():
                assert client.get(f"/static/{file.name}").text.encode() == file.read_bytes()
        finally:
            server.terminate()


@pytest.mark.slow
def test_a_wheel_holds_only_the_package_and_skill_and_runs_outside_the_checkout(source, tmp_path, home):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, source, cwd=home)
    [wheel] = tmp_path.glob("*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    package = (source / "scripts" / "secondbrain").rglob("*")
    skill = {f"secondbrain/skill/{name}" for name in tree(source) if name.startswith(("SKILL.md", "references/"))}
    assert shipped == skill | {path.relative_to(source / "scripts").as_posix() for path in package if path.is_file()}
    assert "secondbrain/py.typed" in shipped
    shutil.rmtree(source)
    check_hosts(check_install(wheel, home), home)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.slow
def test_an_install_from_a_git_url_runs_outside_the_checkout(source, home):
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "All", cwd=source)
    check_install(f"git+{source.as_uri()}", home)


LAUNCHERS = [
    path
    for path in sorted([*ROOT.glob("scripts/*.py"), *ROOT.glob("hooks/*.py")])
    if path.read_bytes().startswith(b"#!")
]


@pytest.mark.parametrize("launcher", LAUNCHERS, ids=lambda path: path.name)
def test_a_python_that_is_too_old_is_told_so(launcher):
    """An old Python is not at hand, so this one gives another version, and lists what the old one had to parse."""
    program = (
        "import atexit, runpy, sys; sys.version_info, sys.version = (3, 6, 15), '3.6.15 (main)'; read = [];"
        "sys.addaudithook(lambda event, details: event == 'exec' and read.append(details[0].co_filename));"
        "atexit.register(lambda: print(*read, sep='\\n'));"
        "sys.path.insert(0, sys.argv[1]); runpy.run_path(sys.argv.pop(), run_name='__main__')"
    )
    done = subprocess.run([sys.executable, "-c", program, launcher.parent, launcher], capture_output=True, text=True)
    assert done.returncode == (0 if launcher.parent.name == "hooks" else 1)
    assert "error: second-brain needs Python 3.10 or later, and this is 3.6.15. Install" in done.stderr
    read = [path for path in map(ROOT.joinpath, done.stdout.splitlines()) if path.is_relative_to(ROOT / "scripts")]
    assert {*read, launcher} == {launcher, ROOT / "scripts" / "secondbrain" / "__init__.py"}
    for path in {*read, launcher}:
        ast.parse(path.read_bytes(), feature_version=(3, 4))
