"""Build the key that names a conversation in file names and in the capture state."""

from binascii import crc32


def conversation_key(conversation: str) -> str:
    """Hash a host's conversation id, whatever it looks like, to 12 hexadecimal digits."""
    data = conversation.encode(errors="replace")
    return f"{crc32(data):08x}{crc32(data[::-1]) & 0xFFFF:04x}"
