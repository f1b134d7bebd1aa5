"""Move notes into and out of a Bundle."""
