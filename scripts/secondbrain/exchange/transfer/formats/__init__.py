"""Notes as JSON and CSV, and other memory tools' files as notes."""
