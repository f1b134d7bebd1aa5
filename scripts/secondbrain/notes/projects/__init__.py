"""Which project a folder or a name means, and what ties the names of one project together."""
