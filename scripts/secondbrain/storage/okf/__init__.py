"""Parse, edit and merge notes in the OKF Markdown format. Nothing in this package reads or writes a file."""
