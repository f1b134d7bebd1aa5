"""Search by meaning: notes as vectors from an embedding endpoint. Nothing here is loaded until one is set."""
