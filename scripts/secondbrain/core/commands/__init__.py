"""Define commands and their parameters, and word their results for a terminal."""
