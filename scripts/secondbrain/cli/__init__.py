"""The terminal."""

from secondbrain.core import quick_imports

quick_imports.install()  # here, because loading `main` is already a quarter of the start-up
