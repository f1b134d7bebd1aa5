"""Check a request before it reaches a brain: its Host and Origin, its API key, and that key's rate limit."""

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


def parse_host_name(address: str) -> str:
    """Return the name in a Host header or a URL, or "" if it is malformed."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        return "" if "@" in parts.netloc else (parts.hostname or "").rstrip(".")
    except ValueError:
        return ""


def _is_ip_address(name: str) -> bool:
    try:
        return bool(ip_address(name).version)
    except ValueError:
        return False


def check_site(request: Request, names: Collection[str], sites: Collection[str]) -> None:
    """Refuse a request whose Host or Origin is not ours.

    The Host may be localhost, one of `names`, or an IP address: another site can point its own name at us, but never a
    bare address. Only `sites` pass as an Origin at any port, since at our own address another port is another program.
    """
    host = request.header("Host")
    origin = request.header("Origin")
    name = parse_host_name(host)
    if not (name == "localhost" or name in names or _is_ip_address(name)):
        raise HttpError(403, "forbidden", "This server does not go by that name. Add it to its setting serve_hosts.")
    is_same = origin.lower() in (f"http://{host.lower()}", f"https://{host.lower()}")
    if origin and not is_same and parse_host_name(origin) not in sites:
        raise HttpError(403, "forbidden", "A page from another origin may not call this server. Use its own page.")


def find_key(request: Request, keyring: Keyring) -> AccessKey:
    """Return the entry of the request's API key, or raise UnauthorizedError."""
    scheme, _, token = request.header("Authorization").partition(" ")
    secret = request.header("X-API-Key") or (token.strip() if scheme.lower() == "bearer" else "")
    if key := keyring.find(secret):
        return key
    raise UnauthorizedError() if secret else UnauthorizedError("Send a key, as a Bearer token or in X-API-Key.")


class RateLimiter:
    """A token bucket for each API key, which refills at `rate` requests a second. A rate of 0 means no limit."""

    def __init__(self, rate: float, now: Callable[[], float] = time.monotonic) -> None:
        self._rate = rate
        self._now = now
        self._size = max(1.0, rate * _BURST_SECONDS)
        self._buckets: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, key: AccessKey, requests: int = 1) -> None:
        """Take tokens, or raise a 429 error if there are none.

        A batch may overdraw, and the next request then waits.
        """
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
