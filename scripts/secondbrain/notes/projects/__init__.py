"""Work out which project a folder or a name means, and keep track of each project's former names."""
