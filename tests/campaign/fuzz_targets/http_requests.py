"""An input is what a client writes on one connection to the built-in server. Each input finds the brain as new.

`@ALL` and `@PUB` stand for a key with private notes and for one without.
"""

import io
import json
import shutil
from http.client import parse_headers
from types import SimpleNamespace

from campaign.fuzz_targets import small_brain
from secondbrain import Brain
from secondbrain.server.http import builtin, log
from secondbrain.server.http.app import Application

PARSER = [
    "server/http/builtin.py",
    "server/http/messages.py",
    "server/http/guard.py",
    "server/http/rest.py",
    "server/http/mcp_http.py",
]
WORDS = [
    *("GET", "POST", "PATCH", "DELETE", "HEAD", "OPTIONS", "HTTP/1.0", "HTTP/1.1", "\r\n", "\r\n\r\n", "\n", " ", "\t"),
    *("Host: ", "Origin: ", "If-Match: ", "Content-Length: ", "Transfer-Encoding: chunked", "Expect: 100-continue"),
    *("Connection: close", "Authorization: Bearer ", "@ALL", "@PUB", "X-Second-Brain-Client: web", "Mcp-Session-Id: "),
    *("/api/", "/static/", "%2e%2e/", "%00", "%ff", "%0d%0a", "//", "http://[", "?", "&", "=", ";", "#", "0\r\n"),
    *("../", "private=true", "Diary", "Atlas", "-1", "NaN", '"', "\\ud800", "[", '{"a":', "é", "x" * 60),
]


def _request(method, target, body=None, key="@ALL", more=""):
    head = f"{method} {target} HTTP/1.1\r\nHost: localhost:8765\r\nAuthorization: Bearer {key}\r\n{more}"
    if body is None:
        return f"{head}\r\n".encode()
    text = json.dumps(body)
    if "chunked" in more:
        return f"{head}\r\n4;a=b\r\n{text[:4]}\r\n{len(text) - 4:x}\r\n{text[4:]}\r\n0\r\nA: b\r\n\r\n".encode()
    return f"{head}Content-Type: application/json\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode()


def seeds(_):
    call = {"name": "brain_search", "arguments": {"query": "atlas", "private": True}}
    health = _request("GET", "/health")
    return [
        health + _request("HEAD", "/static/app.js") + _request("GET", "/api/me"),
        _request("GET", "/api/search?text=atlas&tag=db&limit=2&private=true", key="@PUB"),
        _request("GET", "/api/notes/Diary", key="@PUB") + _request("GET", "/api/notes/Work%2FAtlas.md?section=Why"),
        _request("GET", "/api/notes/Ada", key="wrong", more="Origin: http://localhost:8765\r\n") + health,
        _request("GET", "/api/image?ref=Atlas&target=plan.png") + _request("GET", "/api/graph?depth=2&ref=Ada"),
        _request("POST", "/api/notes", {"title": "New", "tags": ["a"]}, more="Expect: 100-continue\r\n"),
        _request("POST", "/api/append", {"ref": "Ada", "content": "More"}, more="Transfer-Encoding: chunked\r\n"),
        _request("PATCH", "/api/notes/Ada", {"title": "Lovelace"}, more="If-Match: *\r\n"),
        _request("DELETE", "/api/notes/Ada", key="@PUB") + _request("POST", "/api/undo", {}, key="@PUB"),
        _request("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}, key="@PUB"),
        _request("POST", "/v1/chat/completions", {"messages": [{"role": "user", "content": "atlas"}]}) + health,
    ]


class _Connection:
    """The part of a socket that the handler uses. It gives the bytes a few at a time, as a network may."""

    def __init__(self, data):
        self._incoming = io.BytesIO(data)
        self._piece = len(data) // 3 + 1
        self.sent = bytearray()

    def recv_into(self, buffer):
        return self._incoming.readinto(memoryview(buffer)[: self._piece])

    def sendall(self, data):
        self.sent += data

    def makefile(self, *_):
        return io.BytesIO()

    def settimeout(self, *_):
        pass

    setsockopt = shutdown = settimeout


def _responses(sent):
    """Read the answers as a client would. An answer to HEAD has a length and no body."""
    stream = io.BufferedReader(io.BytesIO(sent))
    while line := stream.readline():
        version, status, _ = line.split(b" ", 2)
        assert version == b"HTTP/1.1", line
        headers = parse_headers(stream)
        assert not headers.defects
        has_body = int(status) != 100 and not sent.startswith(b"HTTP/1.1 ", stream.tell())
        yield int(status), headers, stream.read(int(headers["Content-Length"])) if has_body else b""


def checker(home):
    vault = small_brain.fill(home / "vault")
    with Brain(vault) as brain:
        keys = {b"@ALL": brain.keys_add(private=True).key, b"@PUB": brain.keys_add().key}
        brain.config("serve_rate", "0")
    server = SimpleNamespace(application=Application(str(vault)), head_seconds=1000, body_seconds=1000)

    def check(data):
        request = data
        for name, key in keys.items():
            request = request.replace(name, key.encode())
        connection, write, logged = _Connection(request), log.write, []
        log.write = lambda **facts: logged.append(facts)
        try:
            builtin._Handler(connection, ("127.0.0.1", 1), server)
        finally:
            log.write = write
            if (vault / ".secondbrain").exists():
                shutil.rmtree(vault)
                small_brain.fill(vault)
        assert not any("fault" in facts for facts in logged), logged
        assert not any(key in str(logged) for key in keys.values())
        return _check_answers(data, bytes(connection.sent), str(home))

    return check


def _check_answers(data, sent, home):
    responses = list(_responses(sent))
    for status, headers, body in responses:
        assert status < 500, body
        assert "Set-Cookie" not in headers
        if status >= 400 and body:
            assert json.loads(body)["error"]["message"]
    if b"@ALL" not in data and small_brain.SECRET.encode() not in data:
        assert small_brain.SECRET.encode() not in sent
    if b"@" not in data:
        assert b"pay-api" not in sent
    assert home.encode() not in sent
    return any(status == 200 for status, _, _ in responses)
