"""A threaded HTTP/1.1 server for the application, with bounds on what a slow or greedy client can hold."""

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


class _Timed(io.RawIOBase):
    """Reads a socket until a deadline. A timeout on each read would let a client drip bytes for ever."""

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
        self._handler, self._file = handler, handler.rfile
        self.is_chunked = "Transfer-Encoding" in handler.headers
        self.is_read = not self.is_chunked and handler.headers.get("Content-Length", "0") == "0"

    def read(self, most: int) -> bytes:
        if self.is_read:
            return b""
        self._handler.await_body()
        if not self.is_chunked:
            data = self._file.read(most)
            self.is_read = len(data) == most
            return data
        chunks = bytearray()
        while size := self._chunk_size():
            chunks += self._file.read(min(size, most - len(chunks)))
            if len(chunks) == most:
                return bytes(chunks)
            if self._file.read(2) != b"\r\n":
                raise OSError("a chunk is cut short")
        while self._file.readline(1000).strip():  # trailers
            pass
        self.is_read = True
        return bytes(chunks)

    def _chunk_size(self) -> int:
        if not (found := re.fullmatch(rb"([0-9a-fA-F]{1,15})(?:;.*)?\r\n", self._file.readline(1000))):
            raise OSError("a chunk has no size")
        return int(found[1], 16)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    default_request_version = "HTTP/1.0"  # so that even the answer to nonsense has a status
    disable_nagle_algorithm = True
    server: Server

    def setup(self) -> None:
        super().setup()
        self.rfile.close()
        self._timed = _Timed(self.connection)
        self.rfile = io.BufferedReader(self._timed)

    def handle_one_request(self) -> None:
        self._timed.deadline = time.monotonic() + self.server.head_seconds
        self._expects_leave = False
        super().handle_one_request()

    def handle_expect_100(self) -> bool:
        self._expects_leave = True
        return True

    def await_body(self) -> None:
        self._timed.deadline = time.monotonic() + self.server.body_seconds
        if self._expects_leave:
            super().handle_expect_100()

    def __getattr__(self, name: str) -> Callable[[], None]:
        """The application judges every method."""
        if name.startswith("do_"):
            return self._serve
        raise AttributeError(name)

    def _environ(self, body: _Body) -> dict[str, Any]:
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
        body, encodings = _Body(self), self.headers.get_all("Transfer-Encoding", [])
        try:
            if encodings and (",".join(encodings).lower() != "chunked" or "Content-Length" in self.headers):
                raise ValueError("a proxy might see the body end elsewhere")
            environ = self._environ(body)
        except ValueError:
            self.send_error(400)
            return

        def start(status: str, headers: list[tuple[str, str]]) -> None:
            self.close_connection |= not body.is_read or "Content-Length" not in dict(headers)
            self._start(int(status[:3]), headers)

        parts = self.server.application(environ, start)
        try:
            for part in parts:
                self.wfile.write(part)
        finally:
            getattr(parts, "close", lambda: None)()
        if not body.is_read:
            self._drain()

    def _start(self, status: int, headers: list[tuple[str, str]]) -> None:
        self.connection.settimeout(self.server.body_seconds)
        self.send_response(status)
        for header in headers + [("Connection", "close")] * self.close_connection:
            self.send_header(*header)
        self.end_headers()

    def _drain(self) -> None:
        """To close with bytes unread resets the connection, and the client may never see why it was refused."""
        self._timed.deadline = time.monotonic() + 2
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)
            while self._timed.read(2**16):
                pass

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """For what is not HTTP. The library's own message would quote the request."""
        status, self.close_connection = code if code < 500 else 400, True
        is_large = status in (414, 431)
        said = "The address or the headers are too long. Send less." if is_large else "The request is not HTTP/1.1."
        body = json_response({"error": {"code": "too_large" if is_large else "usage", "message": said}}).body
        assert isinstance(body, bytes)
        log.write(status=status)
        self._start(status, [("Content-Type", JSON), ("Content-Length", str(len(body)))])
        self.wfile.write(body)
        self._drain()

    def version_string(self) -> str:
        return "second-brain"

    def log_message(self, format: str, *args: Any) -> None:
        """The application writes the log, without the query."""


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True  # to stop in the middle of a write is as safe as a crash
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port
    request_queue_size = 128
    head_seconds = 15.0  # for a request's line and headers; also how long an idle connection is kept
    body_seconds = 60.0  # for its body, and for taking each part of the answer
    most_connections = 128

    def __init__(self, host: str, port: int, application: Wsgi) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.application = application
        self._places = threading.Semaphore(self.most_connections)
        super().__init__((host, port), _Handler)

    def process_request(self, request: Any, client_address: Any) -> None:
        if self._places.acquire(blocking=False):
            try:
                return super().process_request(request, client_address)
            except RuntimeError:  # no thread can be started
                self._places.release()
        with suppress(OSError):
            request.sendall(_BUSY)
        return self.shutdown_request(request)

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            super().process_request_thread(request, client_address)
        finally:
            self._places.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if (error := sys.exc_info()[1]) and not isinstance(error, OSError):  # that is a client which has gone
            log.write(fault=log.trace(error))
