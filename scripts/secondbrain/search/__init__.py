"""Find and rank the notes that answer a question, by their words and by their meaning."""
