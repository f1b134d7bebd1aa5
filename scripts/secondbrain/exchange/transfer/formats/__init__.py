"""Write notes as JSON and CSV, and read those formats and other memory tools' files."""
