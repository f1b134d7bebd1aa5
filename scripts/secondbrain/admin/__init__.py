"""Set up, configure and check an installation."""
