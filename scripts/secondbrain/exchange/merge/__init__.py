"""Merge two versions of a set of files. Sync and import both use it."""
