"""Read or delete an index's receipt, which names the Bundle, the commit and the keys that the index was built from."""

from __future__ import annotations

from sqlite3 import Connection
from typing import Any


def read_receipt(db: Connection) -> dict[str, Any]:
    return dict(db.execute("SELECT key, value FROM receipt"))


def delete_receipt(db: Connection) -> None:
    """Unpair the index from its Bundle."""
    db.execute("DELETE FROM receipt")
