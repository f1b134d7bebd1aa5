"""Store the embeddings of notes beside their index."""
