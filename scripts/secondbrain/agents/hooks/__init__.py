"""The hooks that a host runs: recall before each prompt, and capture after each turn."""
