import shutil
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import write


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, headers, body = self.server.pages.get(self.path, (404, {}, b"Not here"))
        if status is None:
            self.server.closing.wait()
            return
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked, server.closing = {}, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def save(tmp_path):
    """Write a source, outside the Bundle."""
    return partial(write, tmp_path / "papers")


@pytest.fixture
def text_of(brain, save):
    def ingest(name, content, **options):
        report = brain.ingest(save(name, content), **options)
        assert report.added == 1, report
        return brain.show(name.rpartition(".")[0] or name).content

    return ingest


@pytest.fixture
def refusal(brain, vault):
    """Return the reason why a source is skipped, and check that it left nothing behind."""

    def ingest(source, **options):
        [skipped] = brain.ingest(source, **options).skipped_files
        assert list(vault.iterdir()) == []
        return skipped.reason

    return ingest


@pytest.fixture
def poppler():
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
