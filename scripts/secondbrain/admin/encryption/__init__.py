"""Manage the encryption key, and the files that may leave the device."""
