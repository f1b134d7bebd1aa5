"""Find keys, tokens and passwords in text."""
