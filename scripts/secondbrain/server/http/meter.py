"""Count and time requests. Only a request's route is kept, never what it asked."""

from __future__ import annotations

import threading
from collections import Counter, deque

from secondbrain.admin.access.results import AccessKey
from secondbrain.core import clock
from secondbrain.server.mcp.rpc import Json

_TIMINGS_KEPT = 1000


class _Tally:
    def __init__(self) -> None:
        self.statuses: Counter[str] = Counter()
        self.timings: deque[float] = deque(maxlen=_TIMINGS_KEPT)

    def report(self) -> Json:
        timings = sorted(self.timings)
        return {
            "count": self.statuses.total(),
            "statuses": dict(self.statuses),
            "median_ms": timings[len(timings) // 2],
            "p95_ms": timings[len(timings) * 95 // 100],
            "max_ms": timings[-1],
        }


class RequestMeter:
    """Request statistics, kept separately for each API key so that no caller learns what another does."""

    def __init__(self) -> None:
        self._since = clock.now()
        self._tallies: dict[str, dict[str, _Tally]] = {}
        self._lock = threading.Lock()

    def count(self, key: AccessKey, route: str, status: int, milliseconds: float) -> None:
        with self._lock:
            tally = self._tallies.setdefault(key.id, {}).setdefault(route, _Tally())
            tally.statuses[str(status)] += 1
            tally.timings.append(milliseconds)

    def report(self, key: AccessKey) -> Json:
        """Return the counts and timings of this key's requests, by route."""
        with self._lock:
            routes = {route: tally.report() for route, tally in sorted(self._tallies.get(key.id, {}).items())}
        return {"since": self._since, "count": sum(route["count"] for route in routes.values()), "routes": routes}
