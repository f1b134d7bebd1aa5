"""Read the text inside archives, Office documents and PDFs, for the gate to search."""
