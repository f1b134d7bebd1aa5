"""The hash by which one version of a file is told from another."""

import sys

# hashlib loads OpenSSL, which takes as long as Python's own code needs for this much, and then hashes far faster.
_OPENSSL_PAYS_AFTER_BYTES = 200_000
_hashed_bytes = 0

try:
    _sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:
    from hashlib import sha256 as _sha256


def content_hash(data: bytes) -> str:
    """Return the SHA-256 of the bytes, in hexadecimal."""
    global _hashed_bytes
    _hashed_bytes += len(data)
    if _hashed_bytes > _OPENSSL_PAYS_AFTER_BYTES:
        import hashlib

        return hashlib.sha256(data).hexdigest()
    return str(_sha256(data).hexdigest())
