"""A stand-in for an OpenAI-compatible server, on loopback. A test says how it answers."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Reply(NamedTuple):
    """`body` is bytes, an iterator of bytes that are sent as they come, or else JSON."""

    body: object
    status: int = 200
    headers: tuple = ()


def chat_reply(text):
    return Reply(
        {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]}
    )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(self.path, dict(self.headers), self.rfile.read(int(self.headers["Content-Length"] or 0)))
        self.server.requests.append(request)
        body, status, headers = self.server.answer(request)
        try:
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            whole = (
                body if isinstance(body, bytes) else None if hasattr(body, "__next__") else json.dumps(body).encode()
            )
            for chunk in body if whole is None else [whole]:
                self.wfile.write(chunk)
        except ConnectionError:  # the client has given up, which some tests want
            return

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass


@contextmanager
def fake_models(answer):
    """`answer` turns a Request into a Reply, and may wait on `server.closing`. The server has `url` and `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests, server.closing = answer, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
