"""Turn documents, pictures, recordings and web pages into notes that cite their source."""
