"""`brain serve`: bind the port, make the first key, and serve until stopped."""

from __future__ import annotations

import signal
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from secondbrain.admin.access.api_keys import Keyring
from secondbrain.brain import Brain
from secondbrain.core.config import Config
from secondbrain.core.errors import InvalidError
from secondbrain.core.query import check_range

from .app import Application
from .builtin import Server

HOST, PORT = "127.0.0.1", 8765
_EVERYWHERE = {"0.0.0.0": HOST, "::": "::1"}


class Started(NamedTuple):
    url: str
    login: str | None  # a link with a key that was made just now
    bundle: str
    warnings: list[str]


def serve(
    announce: Callable[[Started], None],
    bundle: str | None = None,
    db: str | None = None,
    host: str = HOST,
    port: int = PORT,
    login: bool = False,
) -> None:
    check_range("port", port, 0, 65535)
    host = host.strip("[] ") or HOST
    application = Application(bundle, db, hosts=[host], is_alone=True)
    with Brain(bundle, db) as brain:
        brain._store.check_place()
        folder = brain.bundle
    try:
        server = Server(host, port, application)
    except (OSError, TypeError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "it is no address"
        raise InvalidError(f"Could not listen on {host}, port {port}: {cause}. Try another --port or --host.") from None
    with server:
        address, port = server.socket.getsockname()[:2]
        shown = _EVERYWHERE.get(host, host)
        url, link = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}/", None
        ring = Keyring(Config())
        if login or not ring.exists:
            link = f"{url}#key={ring.add(ring.owner, 'browser', read_only=False, private=True)[0]}"
        exposed = "Other machines can reach this, and plain HTTP shows them keys and notes. Put a TLS proxy in front."
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            announce(Started(url, link, folder, [] if address.startswith("127.") or address == "::1" else [exposed]))
            server.serve_forever()
