"""Keep the default run short. A test of sync starts about a hundred git processes for each of its cases."""

import pytest


def first_by_default(first, *others):
    """Return the cases for `parametrize` or a fixture's `params`. All but the first run only with --full."""
    rows = (case if isinstance(case, tuple) else (case,) for case in others)
    return [first, *(pytest.param(*row, marks=pytest.mark.slow) for row in rows)]
