"""Follow links between notes, and record relations."""
