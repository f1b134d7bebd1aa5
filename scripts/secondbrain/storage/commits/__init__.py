"""The coordinator: the only code that writes notes."""
