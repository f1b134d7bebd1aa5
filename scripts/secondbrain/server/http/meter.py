"""Request counts and timings. A request is known by its route alone, never by what it asked."""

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

    def figures(self) -> Json:
        timings = sorted(self.timings)
        return {
            "count": self.statuses.total(),
            "statuses": dict(self.statuses),
            "median_ms": timings[len(timings) // 2],
            "p95_ms": timings[len(timings) * 95 // 100],
            "max_ms": timings[-1],
        }


class RequestMeter:
    """Kept for each key apart, so that none learns what another does."""

    def __init__(self) -> None:
        self._since = clock.now()
        self._tallies: dict[str, dict[str, _Tally]] = {}
        self._lock = threading.Lock()

    def count(self, key: AccessKey, route: str, status: int, milliseconds: float) -> None:
        with self._lock:
            tally = self._tallies.setdefault(key.id, {}).setdefault(route, _Tally())
            tally.statuses[str(status)] += 1
            tally.timings.append(milliseconds)

    def figures(self, key: AccessKey) -> Json:
        with self._lock:
            routes = {route: tally.figures() for route, tally in sorted(self._tallies.get(key.id, {}).items())}
        return {"since": self._since, "count": sum(route["count"] for route in routes.values()), "routes": routes}
