"""Keep and query the SQLite index of a Bundle. It can be deleted at any time, and nothing here writes a note.

`schema` describes the tables. `freshness` finds changed files, and `refresh` and `rows` index them. A `rowid` is a
note's id in the table `notes`, which holds only within one index.
"""
