"""What a host runs around each prompt and each turn."""
