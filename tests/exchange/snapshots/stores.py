"""A store as the tests see it: how to name it, and how to damage it."""

import tempfile
from contextlib import closing
from pathlib import Path

from secondbrain.exchange.snapshots.backends import create_backend
from secondbrain.exchange.snapshots.targets import SnapshotTarget

_OPTIONS = {"local": "store", "rclone": "remote", "postgres": "dsn_env"}


class Store:
    def __init__(self, backend, place, remove):
        self.target = SnapshotTarget(backend, str(place))
        self.remove = remove
        self.place = {"backend": backend, _OPTIONS[backend]: str(place)}
        self.flags = [f"--{name.replace('_', '-')}={value}" for name, value in self.place.items()]

    def blobs(self):
        with closing(create_backend(self.target)) as backend:
            return backend.list()

    def read(self, name):
        with closing(create_backend(self.target)) as backend:
            return b"".join(backend.get(name))

    def write(self, name, data):
        with closing(create_backend(self.target)) as backend, tempfile.TemporaryDirectory() as folder:
            Path(folder, "blob").write_bytes(data)
            backend.put(name, str(Path(folder, "blob")), lambda size: None)


def flipped(data, at):
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)
