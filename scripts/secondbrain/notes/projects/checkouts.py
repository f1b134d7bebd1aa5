"""Read and write the records of the names that each checkout of a repository has had.

A device logs the checkouts that it sees in its home. Those that matter to a Bundle are copied into it, one file each.
Only the device that has a checkout writes its file, so these files never conflict.
"""

from __future__ import annotations

import json
import os

from secondbrain.core import files
from secondbrain.core.named_tuple import NamedTuple

SHARED = ".projects"
_LOG = "checkouts.jsonl"


class Checkout(NamedTuple):
    """A copy of a repository on some device, and the project names that it has had."""

    id: str
    born: int  # see `CodeRepository.born`
    address: str | None
    names: list[str]  # the oldest first
    branched_from: list[str]  # those of its former names that go on as projects of their own
    folder: str | None = None  # only on the device that has it

    @property
    def name(self) -> str:
        return self.names[-1]


def read_local(home: str) -> dict[str, Checkout]:
    """Read this device's checkouts, by id. A later line of the log replaces an earlier one."""
    lines = files.read_or_empty(os.path.join(home, _LOG)).splitlines()
    return {checkout.id: checkout for checkout in map(_parse, filter(None, lines)) if checkout}


def append_local(home: str, checkout: Checkout) -> None:
    """Log a checkout.

    An append needs no lock, and the leading line break separates it from a record that was cut short.
    """
    with open(os.open(os.path.join(home, _LOG), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
        file.write(b"\n" + _serialize(checkout))


def read_shared(bundle: str) -> dict[str, Checkout]:
    """Read the checkouts that a Bundle holds, by id."""
    folder = os.path.join(bundle, SHARED)
    try:
        paths = [entry.path for entry in os.scandir(folder) if entry.name.endswith(".json") and entry.is_file()]
    except OSError:
        return {}
    found = (_parse(files.read_or_empty(path)) for path in sorted(paths))
    return {checkout.id: checkout._replace(folder=None) for checkout in found if checkout}


def write_shared(bundle: str, checkout: Checkout) -> None:
    os.makedirs(os.path.join(bundle, SHARED), exist_ok=True)
    files.write_private(_shared_path(bundle, checkout), _serialize(checkout) + b"\n")


def remove_shared(bundle: str, checkout: Checkout) -> None:
    files.remove(_shared_path(bundle, checkout))


def _shared_path(bundle: str, checkout: Checkout) -> str:
    return os.path.join(bundle, SHARED, f"{checkout.id}.json")


def _serialize(checkout: Checkout) -> bytes:
    return json.dumps({key: value for key, value in checkout._asdict().items() if value is not None}).encode()


def _parse(data: bytes) -> Checkout | None:
    """Return None for a damaged record. Keys that a later version adds are passed over."""
    try:
        record = json.loads(data)
        checkout = Checkout._make(map(record.get, Checkout._fields))
    except (ValueError, AttributeError, RecursionError):
        return None
    if not (isinstance(checkout.names, list) and isinstance(checkout.branched_from, list) and checkout.names):
        return None
    texts = (checkout.id, checkout.address or "", checkout.folder or "", *checkout.names, *checkout.branched_from)
    return checkout if isinstance(checkout.born, int) and all(isinstance(text, str) for text in texts) else None
