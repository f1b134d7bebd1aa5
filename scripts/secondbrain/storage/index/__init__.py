"""The SQLite projection of a Bundle. It can be deleted at any time, and nothing here writes a note."""
