"""The Model Context Protocol server: the registry's commands as tools, and notes as resources."""
