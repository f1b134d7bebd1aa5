"""The note format. Pure: bytes in, values or bytes out."""
