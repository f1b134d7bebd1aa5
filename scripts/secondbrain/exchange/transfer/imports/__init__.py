"""Import and merge-brain: read a source, decide what becomes of each file, and commit that."""
