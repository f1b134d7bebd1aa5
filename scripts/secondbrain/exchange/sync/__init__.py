"""Sync a Bundle with a git remote. Start reading at `run.py`."""
