"""Merging is tested through real syncs, so these tests use the same devices."""

from exchange.sync.conftest import a, b, device, remote

__all__ = ["a", "b", "device", "remote"]
