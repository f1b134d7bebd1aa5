"""Sync over git, and the merging behind it."""
