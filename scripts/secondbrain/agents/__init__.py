"""Record what agents say, and give them memories and prompts."""
