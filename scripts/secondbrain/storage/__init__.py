"""Read, index and durably write the notes of a Bundle."""
