"""A backend only puts, gets and lists blobs. Verification, "latest" and privacy lie above it."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Protocol

from secondbrain.exchange.snapshots.targets import SnapshotTarget

PIECE = 2**20
Advance = Callable[[int], None]  # called with each number of bytes that is done


class Backend(Protocol):
    """A blob's name is `folder/file`. A store that cannot be reached raises a BrainError, and never reads as empty."""

    place: str  # for messages, so it holds no secret

    def list(self) -> dict[str, int]:
        """Every blob's size, by name. A store that does not exist yet has none, and is not made."""

    def put(self, name: str, file: str, advance: Advance) -> None:
        """Store `file`, which may be moved away. The blob appears, or replaces one of its name, whole or not at all."""

    def get(self, name: str) -> Generator[bytes, None, None]:
        """A listed blob, in pieces of a few megabytes at most."""

    def close(self) -> None:
        """Let go of any connection."""


def backend_for(target: SnapshotTarget) -> Backend:
    """Refuses if something that it needs is not on this machine. It does not touch the store."""
    if target.backend == "local":
        from .local import Local

        return Local(target.place)
    if target.backend == "rclone":
        from .rclone import Rclone

        return Rclone(target)
    from .postgres import Postgres

    return Postgres(target.place)
