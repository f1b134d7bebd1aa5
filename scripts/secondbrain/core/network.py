"""Say why a connection failed, and what to do about it."""

from __future__ import annotations

import socket
import ssl

from .named_tuple import NamedTuple


class Failure(NamedTuple):
    """The cause of a failed connection, and the next step."""

    cause: str
    advice: str  # a sentence; empty if only the caller knows the next step


def explain_failure(error: BaseException) -> Failure:
    if isinstance(error, ssl.SSLCertVerificationError):
        return Failure(
            f"its certificate is not trusted: {str(error.verify_message).rstrip('.')}",
            "Check the address and this machine's clock. If your organisation or you issued the certificate, "
            "name the file of its authority in SSL_CERT_FILE.",
        )
    if isinstance(error, ssl.SSLError):
        return Failure("it did not agree on TLS", "If the server speaks plain HTTP, write http:// in its address.")
    if isinstance(error, socket.gaierror):
        return Failure("its name is not known", "Check the address and your network connection.")
    return Failure(getattr(error, "strerror", None) or type(error).__name__, "")
