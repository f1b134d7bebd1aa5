"""Manage the server's API keys, and the users whose brains they open."""
