"""The Toolshed: other programs' tools, kept as notes so that an agent can look up the few that it needs."""
