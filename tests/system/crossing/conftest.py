import shutil

import pytest

from devices import Device, bare


@pytest.fixture
def devices(tmp_path):
    """Two devices around one remote."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    remote = bare(tmp_path / "remote.git")
    made = [Device(tmp_path / name, remote) for name in "ab"]
    yield made
    for device in made:
        device.close()


@pytest.fixture
def keyed(devices):
    """The same, with one key between them."""
    pytest.importorskip("cryptography")
    a, b = devices
    a.crypto_init()
    b.take_key_of(a)
    return devices
