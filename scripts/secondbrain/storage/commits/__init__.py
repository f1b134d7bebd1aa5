"""Commit changes to the notes durably, and undo them. No other code writes a note.

Start at `coordinator`. An operation makes a `Plan`, `writer` checks it, `journal` and `applying` put the files in
place, and `retention` keeps the journal as an undo record. A "purge" is a hard delete, and to "seal" is to encrypt.
"""
