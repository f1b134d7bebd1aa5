"""A server on loopback, and a client for it, for the tests of the HTTP surface."""

import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode

from secondbrain.server.http.app import Application
from secondbrain.server.http.builtin import Server

STATELESS = "2026-07-28"


class Answer(NamedTuple):
    status: int
    headers: object
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def failure(self):
        return self.status, self.json["error"]["code"]

    @property
    def paths(self):
        return [hit["path"] for hit in self.json["results"]]


class Client(NamedTuple):
    port: int
    key: str = ""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def send(self, method, path, body=None, headers=None):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            data = json.dumps(body).encode() if isinstance(body, dict | list) else body
            connection.request(method, path, data, self.headers | (headers or {}))
            reply = connection.getresponse()
            return Answer(reply.status, reply.headers, reply.read().decode())

    def get(self, path, /, **query):
        return self.send("GET", f"{path}?{urlencode(query, doseq=True)}")

    def post(self, path, /, **body):
        return self.send("POST", path, body)

    def rpc(self, method, /, **params):
        return self.send("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})

    def tool(self, name, /, **arguments):
        return json.loads(self.rpc("tools/call", name=name, arguments=arguments).json["result"]["content"][0]["text"])


@contextmanager
def running(application):
    with Server("127.0.0.1", 0, application) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def served(bundle):
    with running(Application(bundle and str(bundle), is_alone=True)) as server:
        yield server
