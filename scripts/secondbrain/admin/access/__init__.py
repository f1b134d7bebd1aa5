"""Who may use the server, and whose brain each key opens."""
