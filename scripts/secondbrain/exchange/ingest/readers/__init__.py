"""Each format as Markdown: bytes in, text out."""
