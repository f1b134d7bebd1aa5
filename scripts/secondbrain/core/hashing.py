"""The hash by which one version of a file is told from another."""

import sys

try:  # hashlib loads OpenSSL, which takes as long as hashing a thousand notes
    _sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:
    from hashlib import sha256 as _sha256


def content_hash(data: bytes) -> str:
    """Return the SHA-256 of the bytes, in hexadecimal."""
    return str(_sha256(data).hexdigest())
