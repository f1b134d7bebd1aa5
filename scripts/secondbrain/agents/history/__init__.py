"""The work history: what was said to and by agents, kept in a Bundle of its own."""
