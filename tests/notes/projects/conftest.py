import shutil

import pytest

from devices import git


@pytest.fixture
def repository(tmp_path):
    """Make a repository below the test's folder."""
    if not shutil.which("git"):
        pytest.skip("needs git")

    def make(name, remote=None, *, commit=False):
        folder = tmp_path / name
        git(tmp_path, "init", "-q", folder)
        if commit:
            git(folder, "commit", "--allow-empty", "-m", "Start")
        if remote:
            git(folder, "remote", "add", "origin", remote)
        return folder

    return make


@pytest.fixture
def save(brain, monkeypatch):
    """Save a note for the project that one is in, from a folder."""

    def add(folder, title, into=brain, **fields):
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            return into.add(title, f"About {title}.", project=".", **fields)

    return add


@pytest.fixture
def seen(brain, monkeypatch):
    """List the titles that the project of a folder has."""

    def titles(folder, by=brain):
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            return sorted(hit.title for hit in by.list(project=".").results)

    return titles
