"""Convert each format of source to Markdown."""
