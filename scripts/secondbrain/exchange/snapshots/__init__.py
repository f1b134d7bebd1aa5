"""Snapshots: immutable, one-way copies of the Bundle. references/storage.md gives the format."""
