"""Download one address that the user typed, within limits of size, time and redirects."""

from __future__ import annotations

import ipaddress
import queue
import socket
import string
import threading
import time
import zlib
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any, NamedTuple
from urllib import request
from urllib.parse import quote, unquote, urljoin, urlsplit, urlunsplit

from secondbrain.core.errors import BrainError, InvalidError, LimitError, RemoteError
from secondbrain.core.network import explain_failure

from .addresses import cite

MAX_BYTES = 64 * 2**20
TIMEOUT_SECONDS = 60.0
MAX_REDIRECTS = 5
_INTERNAL_REDIRECT = "it redirects to this machine or its network; if that is meant, give that address"
_HEADERS = {"User-Agent": "second-brain", "Accept": "*/*", "Accept-Encoding": "gzip"}


class Download(NamedTuple):
    """A response's body, with the file name and type that the server gave it."""

    data: bytes
    name: str
    media_type: str
    charset: str
    secrets: list[str]  # in the address, and in those that it led to


def check_url(url: str) -> str:
    """Refuse anything but a plain http or https address. Return it without its fragment, which no server sees."""
    try:
        parts = urlsplit(url.strip())
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        is_web = False
    if not is_web:
        raise InvalidError("Only http and https addresses are fetched. Give one, or the path of a file.")
    if "@" in parts.netloc:
        raise InvalidError("The address holds a user or a password, which its note would show. Download the file.")
    return urlunsplit((parts.scheme, parts.netloc.lower(), parts.path or "/", parts.query, ""))


def fetch(url: str) -> Download:
    """Download an address, or raise an error whose message is the reason to skip it.

    The work runs in a thread, because a socket timeout limits neither a DNS lookup nor headers that arrive a byte at a
    time.
    """
    outcome: queue.SimpleQueue[Download | BrainError] = queue.SimpleQueue()

    def work() -> None:
        try:
            outcome.put(_follow_redirects(url, time.monotonic() + TIMEOUT_SECONDS))
        except BrainError as error:
            outcome.put(error)
        except (OSError, HTTPException, ValueError, zlib.error) as error:
            cause = getattr(error, "reason", error)
            explanation, advice = explain_failure(cause if isinstance(cause, BaseException) else error)
            failure = RemoteError(
                f"it cannot be fetched: {explanation}. {advice or 'Check the address, and try again.'}"
            )
            outcome.put(_make_timeout_error() if isinstance(cause, TimeoutError) else failure)

    try:
        threading.Thread(target=work, daemon=True).start()
    except RuntimeError:  # the system allows no more threads, so the sockets' timeouts must do
        work()
    try:
        result = outcome.get(timeout=TIMEOUT_SECONDS)
    except queue.Empty:
        raise _make_timeout_error() from None
    if isinstance(result, BrainError):
        raise result
    return result


def _make_timeout_error() -> LimitError:
    return LimitError(f"it did not arrive in {TIMEOUT_SECONDS:g} seconds; download it, and ingest the file")


def _follow_redirects(url: str, deadline: float) -> Download:
    secrets: list[str] = []
    handler = _PeerCheckingHandler()
    for _ in range(MAX_REDIRECTS + 1):
        cited = cite(url)
        secrets += cited.secrets
        with _open(url, handler) as reply:
            if reply.status == 200:
                name = reply.headers.get_filename() or unquote(urlsplit(cited.address).path.rstrip("/"))
                kind, charset = reply.headers.get_content_type(), reply.headers.get_content_charset("")
                return Download(_read_body(reply, deadline), name.rpartition("/")[2], kind, charset, secrets)
            if reply.status not in (301, 302, 303, 307, 308) or not (location := reply.headers.get("Location")):
                raise RemoteError(f"the server answered {reply.status}; if a browser can open it, save it from there")
        url = _resolve_redirect(url, quote(location, string.punctuation, "latin-1"))
    raise LimitError(f"it redirects more than {MAX_REDIRECTS} times; give the address that it ends at")


def _resolve_redirect(url: str, location: str) -> str:
    """Resolve a redirect, and refuse one that leads from the internet to this machine or its network."""
    try:
        target = check_url(urljoin(url, location))
    except InvalidError:
        raise InvalidError("it redirects to what is not a plain http or https address") from None
    here, there = urlsplit(url).hostname or "", urlsplit(target).hostname or ""
    if here != there and is_internal(there) and not is_internal(here):
        raise InvalidError(_INTERNAL_REDIRECT)
    return target


def is_internal(host: str) -> bool:
    """Tell whether a host name resolves to any address that is not public."""
    try:
        found = socket.getaddrinfo(host, None)
    except socket.gaierror:  # only a proxy may know the name
        return False
    return not all(is_public(str(entry[4][0])) for entry in found)


def is_public(address: str) -> bool:
    return ipaddress.ip_address(address.partition("%")[0]).is_global


class _PeerCheckingHandler(request.HTTPHandler, request.HTTPSHandler):
    """Refuse a connection to an internal address once one has gone to a public address.

    DNS may give `is_internal` one answer and the connection another (DNS rebinding), so this checks the socket's peer.
    """

    has_reached_public = False

    def do_open(self, http_class: Any, req: request.Request, **options: Any) -> HTTPResponse:
        def connect(host: str, **given: Any) -> HTTPConnection:
            connection: HTTPConnection = http_class(host, **given)
            if host == urlsplit(req.full_url).netloc:  # and not a proxy, which looks names up by itself
                connection.connect()
                self._check(connection)
            return connection

        return super().do_open(connect, req, **options)

    def _check(self, connection: HTTPConnection) -> None:
        if is_public(connection.sock.getpeername()[0]):
            self.has_reached_public = True
        elif self.has_reached_public:
            connection.close()
            raise InvalidError(_INTERNAL_REDIRECT)


def _open(url: str, handler: request.BaseHandler) -> HTTPResponse:
    """Send one request. The default opener is not used, as it follows redirects and also speaks ftp and file."""
    parts, opener = urlsplit(url), request.OpenerDirector()
    opener.add_handler(handler)
    if parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        opener.add_handler(request.ProxyHandler())
    address = urlunsplit(parts._replace(netloc=parts.netloc.encode("idna").decode()))
    reply = opener.open(request.Request(quote(address, string.punctuation), headers=_HEADERS), timeout=TIMEOUT_SECONDS)
    if not isinstance(reply, HTTPResponse):
        raise RemoteError("the proxy is of a kind that is not supported; download it, and ingest the file")
    return reply


def _read_body(reply: HTTPResponse, deadline: float) -> bytes:
    """Read and decompress a response's body, within the limits of size and time."""
    too_large = LimitError(f"it is over {MAX_BYTES // 2**20} MB; download it, and ingest the file")
    data = bytearray()
    while len(data) + (reply.length or 0) <= MAX_BYTES and (piece := reply.read1(2**16)):
        data += piece
        if time.monotonic() > deadline:
            raise _make_timeout_error()
    if len(data) + (reply.length or 0) > MAX_BYTES:
        raise too_large
    is_whole = not reply.length
    compression = reply.headers.get("Content-Encoding", "identity").strip().lower()
    if compression in ("gzip", "x-gzip", "deflate"):
        decompressor = zlib.decompressobj(zlib.MAX_WBITS | 32)
        data = bytearray(decompressor.decompress(data, MAX_BYTES + 1))
        if len(data) > MAX_BYTES:
            raise too_large
        is_whole = decompressor.eof
    elif compression in ("br", "zstd", "compress"):
        raise RemoteError(f"the server packed it with {compression}, unasked; download it, and ingest the file")
    if not is_whole:
        raise RemoteError("the download broke off; try again")
    return bytes(data)
