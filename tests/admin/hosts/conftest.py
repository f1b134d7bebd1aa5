import os

import pytest


@pytest.fixture(autouse=True)
def _no_host_of_the_real_user(home, monkeypatch):
    for name in [name for name in os.environ if name.startswith("CLINE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("APPDATA", str(home / "AppData" / "Roaming"))
    monkeypatch.setenv("PATH", str(home / "bin"))
