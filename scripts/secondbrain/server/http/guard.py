"""What a request must pass before it reaches a brain: its Host and Origin, its key, and that key's rate."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from secondbrain.admin.access.api_keys import Keyring
from secondbrain.admin.access.results import AccessKey

from .messages import HttpError, Request, UnauthorizedError

_BURST_SECONDS = 10  # a key may spend this many seconds' requests at once, as a page does when it opens


def host_name(address: str) -> str:
    """The name in a Host header or a URL, or nothing if it is malformed."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        return "" if "@" in parts.netloc else (parts.hostname or "").rstrip(".")
    except ValueError:
        return ""


def _is_number(name: str) -> bool:
    try:
        return bool(ip_address(name).version)
    except ValueError:
        return False


def check_site(request: Request, names: Collection[str], sites: Collection[str]) -> None:
    """Another site can point a name of its own at us, but never a bare address.

    Only `sites` pass as an Origin at any port: at our own address, another port is another program.
    """
    host, origin = request.header("Host"), request.header("Origin")
    if not ((name := host_name(host)) == "localhost" or name in names or _is_number(name)):
        raise HttpError(403, "forbidden", "This server does not go by that name. Add it to its setting serve_hosts.")
    is_same = origin.lower() in (f"http://{host.lower()}", f"https://{host.lower()}")
    if origin and not is_same and host_name(origin) not in sites:
        raise HttpError(403, "forbidden", "A page from another origin may not call this server. Use its own page.")


def key_of(request: Request, ring: Keyring) -> AccessKey:
    scheme, _, token = request.header("Authorization").partition(" ")
    secret = request.header("X-API-Key") or (token.strip() if scheme.lower() == "bearer" else "")
    if key := ring.find(secret):
        return key
    raise UnauthorizedError() if secret else UnauthorizedError("Send a key, as a Bearer token or in X-API-Key.")


class Limiter:
    """A bucket for each key, which fills at `rate` requests a second. With a rate of 0 there is no limit."""

    def __init__(self, rate: float, now: Callable[[], float] = time.monotonic) -> None:
        self._rate, self._now = rate, now
        self._size = max(1.0, rate * _BURST_SECONDS)
        self._buckets: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, key: AccessKey, requests: int = 1) -> None:
        """A batch may overdraw the bucket, which the next request then waits for."""
        if not (self._rate and requests):
            return
        with self._lock:
            now = self._now()
            left, since = self._buckets.get(key.id, (self._size, now))
            left = min(self._size, left + (now - since) * self._rate)
            if left >= 1:
                self._buckets[key.id] = left - requests, now
                return
        wait = math.ceil((1 - left) / self._rate)
        message = f"This key is over its limit of {self._rate:g} requests a second. Try again in {wait} s."
        raise HttpError(429, "rate_limited", message, {"Retry-After": str(wait)})
