import os

import pytest

from agents.history.samples import repository
from secondbrain import Brain


@pytest.fixture(autouse=True)
def no_cline_folders(monkeypatch):
    for name in [name for name in os.environ if name.startswith("CLINE_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def clone(tmp_path):
    return repository(tmp_path / "my.work" / "atlas-2")


@pytest.fixture
def memory():
    with Brain() as default:
        yield default
