"""Set up agent hosts to use the brain, and take that away again."""
