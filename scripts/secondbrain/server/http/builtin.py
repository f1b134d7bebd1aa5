"""A threaded HTTP/1.1 server for the application. It limits the time and connections that a client can take up."""

from __future__ import annotations

import io
import re
import socket
import socketserver
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import unquote, urlsplit

from . import log
from .messages import JSON, json_response

Wsgi = Callable[[dict[str, Any], Callable[..., object]], Iterable[bytes]]
_BUSY = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class _DeadlineReader(io.RawIOBase):
    """Read a socket until a deadline. A timeout on each read would let a client send a byte at a time for ever."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self.deadline = 0.0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._connection.settimeout(left)
        return self._connection.recv_into(buffer)


class _Body:
    """A request's body, which the application reads in one call, and only once it has accepted the key."""

    def __init__(self, handler: _Handler) -> None:
        self._handler = handler
        self._file = handler.rfile
        self.is_chunked = "Transfer-Encoding" in handler.headers
        self.is_read = not self.is_chunked and handler.headers.get("Content-Length", "0") == "0"

    def read(self, max_bytes: int) -> bytes:
        """Read the body, or its first `max_bytes`."""
        if self.is_read:
            return b""
        self._handler.await_body()
        if not self.is_chunked:
            data = self._file.read(max_bytes)
            self.is_read = len(data) == max_bytes
            return data
        chunks = bytearray()
        while size := self._read_chunk_size():
            chunks += self._file.read(min(size, max_bytes - len(chunks)))
            if len(chunks) == max_bytes:
                return bytes(chunks)
            if self._file.read(2) != b"\r\n":
                raise OSError("a chunk is cut short")
        while self._file.readline(1000).strip():  # trailers
            pass
        self.is_read = True
        return bytes(chunks)

    def _read_chunk_size(self) -> int:
        if not (found := re.fullmatch(rb"([0-9a-fA-F]{1,15})(?:;.*)?\r\n", self._file.readline(1000))):
            raise OSError("a chunk has no size")
        return int(found[1], 16)


class _Handler(BaseHTTPRequestHandler):
    """Pass each request on a connection to the WSGI application."""

    protocol_version = "HTTP/1.1"
    default_request_version = "HTTP/1.0"  # so that even the answer to a malformed request has a status line
    disable_nagle_algorithm = True
    server: Server

    def setup(self) -> None:
        super().setup()
        self.rfile.close()
        self._reader = _DeadlineReader(self.connection)
        self.rfile = io.BufferedReader(self._reader)

    def handle_one_request(self) -> None:
        self._reader.deadline = time.monotonic() + self.server.head_seconds
        self._expects_continue = False
        super().handle_one_request()

    def handle_expect_100(self) -> bool:
        self._expects_continue = True
        return True

    def await_body(self) -> None:
        """Start the deadline for the body, and send "100 Continue" if the client is waiting for that."""
        self._reader.deadline = time.monotonic() + self.server.body_seconds
        if self._expects_continue:
            super().handle_expect_100()

    def __getattr__(self, name: str) -> Callable[[], None]:
        """Send every HTTP method to the application, which decides whether it is allowed."""
        if name.startswith("do_"):
            return self._serve
        raise AttributeError(name)

    def _build_environ(self, body: _Body) -> dict[str, Any]:
        target = urlsplit(self.path)
        environ: dict[str, Any] = {
            f"HTTP_{name.upper().replace('-', '_')}": ",".join(self.headers.get_all(name, ()))
            for name in set(self.headers)
            if "_" not in name  # it could pass for the same name with a dash
        }
        return environ | {
            "REQUEST_METHOD": self.command,
            "PATH_INFO": unquote(target.path, "latin-1"),
            "QUERY_STRING": target.query,
            "CONTENT_LENGTH": environ.pop("HTTP_CONTENT_LENGTH", ""),
            "wsgi.input": body,
            "wsgi.input_terminated": body.is_chunked,
        }

    def _serve(self) -> None:
        body = _Body(self)
        encodings = self.headers.get_all("Transfer-Encoding", [])
        try:
            if encodings and (",".join(encodings).lower() != "chunked" or "Content-Length" in self.headers):
                raise ValueError("a proxy might see the body end elsewhere")
            environ = self._build_environ(body)
        except ValueError:
            self.send_error(400)
            return

        def start(status: str, headers: list[tuple[str, str]]) -> None:
            self.close_connection |= not body.is_read or "Content-Length" not in dict(headers)
            self._send_head(int(status[:3]), headers)

        parts = self.server.application(environ, start)
        try:
            for part in parts:
                self.wfile.write(part)
        finally:
            if hasattr(parts, "close"):
                parts.close()
        if not body.is_read:
            self._drain()

    def _send_head(self, status: int, headers: list[tuple[str, str]]) -> None:
        self.connection.settimeout(self.server.body_seconds)
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()

    def _drain(self) -> None:
        """Read and discard the rest of the request.

        Closing with bytes unread resets the connection, and the client might never see why it was refused.
        """
        self._reader.deadline = time.monotonic() + 2
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)
            while self._reader.read(2**16):
                pass

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """Answer a malformed request in JSON. The library's own message would quote the request."""
        status = code if code < 500 else 400
        self.close_connection = True
        is_large = status in (414, 431)
        text = "The address or the headers are too long. Send less." if is_large else "The request is not HTTP/1.1."
        body = json_response({"error": {"code": "too_large" if is_large else "usage", "message": text}}).body
        assert isinstance(body, bytes)
        log.write(status=status)
        self._send_head(status, [("Content-Type", JSON), ("Content-Length", str(len(body)))])
        self.wfile.write(body)
        self._drain()

    def version_string(self) -> str:
        return "second-brain"

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing here. The application writes the log, and leaves out the query."""


class Server(socketserver.ThreadingTCPServer):
    """Serve each connection in a thread. Past `max_connections`, answer 503."""

    daemon_threads = True  # to stop in the middle of a write is as safe as a crash
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port
    request_queue_size = 128
    head_seconds = 15.0  # for a request's line and headers; also how long an idle connection is kept
    body_seconds = 60.0  # for its body, and for taking each part of the answer
    max_connections = 128

    def __init__(self, host: str, port: int, application: Wsgi) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.application = application
        self._free_slots = threading.Semaphore(self.max_connections)
        super().__init__((host, port), _Handler)

    def process_request(self, request: Any, client_address: Any) -> None:
        if self._free_slots.acquire(blocking=False):
            try:
                return super().process_request(request, client_address)
            except RuntimeError:  # no thread can be started
                self._free_slots.release()
        with suppress(OSError):
            request.sendall(_BUSY)
        return self.shutdown_request(request)

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            super().process_request_thread(request, client_address)
        finally:
            self._free_slots.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        error = sys.exc_info()[1]
        if error and not isinstance(error, OSError):  # an OSError only means that the client has gone
            log.write(fault=log.summarize_traceback(error))
