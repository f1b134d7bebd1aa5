"""Documents, pictures, recordings and web pages, as notes that cite their source."""
