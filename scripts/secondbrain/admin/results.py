"""The records that are returned for the brain as a whole: figures, undo, settings and health."""

from typing import NamedTuple

from secondbrain.core.records import Count, Hit


class Stats(NamedTuple):
    notes: int
    links: int
    pending_links: int
    collections: int
    tags: int
    private: int
    archived: int
    deleted: int
    conflicts: int
    bundle: str
    db: str
    warnings: list[str]


class Summary(NamedTuple):
    notes: int
    links: int
    pending_links: int
    collections: list[Count]
    tags: list[Count]
    types: list[Count]
    hubs: list[Count]
    pending: list[Count]
    recent: list[Hit]
    growth: list[Count]  # new notes by month
    orphans: list[str]
    stale: list[str]
    duplicates: list[list[str]]
    advice: dict[str, str]  # for each list above that has something: how many in all, and what to do
    warnings: list[str]


class Reindexed(NamedTuple):
    notes: int
    links: int
    pending_links: int
    updated: int
    removed: int
    warnings: list[str]


class Check(NamedTuple):
    id: str
    status: str  # ok, skip, warn or fail
    detail: str


class Diagnosis(NamedTuple):
    ok: bool  # no check failed
    checks: list[Check]
    warnings: list[str]
