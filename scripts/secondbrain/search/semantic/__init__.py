"""Search by meaning, with vectors from an embedding endpoint. A search loads none of this until one is set."""
