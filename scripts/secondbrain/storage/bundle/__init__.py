"""The files, as notes."""
