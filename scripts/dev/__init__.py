"""Tools for working on second-brain. None of them is needed to use it."""
