import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from exchange.ingest.documents import docx, paragraph
from secondbrain import InvalidError
from secondbrain.exchange.ingest import addresses, fetch
from support import holds, paths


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


def test_a_page_is_fetched_cited_and_updated(brain, site):
    headers = {"Content-Type": "text/html; charset=koi8-r", "Content-Encoding": "gzip"}
    site.pages["/caf%C3%A9"] = 301, {"Location": "new"}, b""
    for words, counts in (("Один", (1, 0, 0)), ("Один", (0, 0, 1)), ("Два", (0, 1, 0))):
        site.pages["/new"] = 200, headers, gzip.compress(f"<title>Post</title><p>{words}".encode("koi8-r"))
        assert brain.ingest(f"{site.url}/café#part")[:3] == counts
    assert (brain.show("Post").content, brain.show("Post").sources) == ("Два", [{"resource": f"{site.url}/café"}])
    site.asked.clear()
    assert ([row.state for row in brain.ingest_status().results], site.asked) == (["fetched"], [])


def test_a_document_that_is_served_as_bytes_is_told_by_its_content(brain, site):
    site.pages["/get"] = 200, {"Content-Type": "application/octet-stream"}, docx(paragraph("Minutes"))
    brain.ingest(f"{site.url}/get")
    assert brain.show("get").content == "Minutes"


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((404, {}, b"Gone"), "answered 404"),
        ((200, {}, b"a" * 2000), "is over"),
        ((200, {"Content-Length": "2000"}, b""), "is over"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"a" * 2000)), "is over"),
        ((200, {"Content-Length": "9"}, b"cut"), "broke off"),
        ((302, {"Location": "/"}, b""), "more than 5"),
    ],
)
def test_a_download_keeps_to_its_limits(site, refusal, monkeypatch, page, cause):
    monkeypatch.setattr(fetch, "BYTES", 1000)
    site.pages["/"] = page
    assert cause in refusal(site.url)
    assert len(site.asked) <= 6


def test_a_silent_server_is_given_up(site, refusal, monkeypatch):
    monkeypatch.setattr(fetch, "SECONDS", 0.1)
    site.pages["/"] = None, {}, b""
    assert "did not arrive" in refusal(site.url)


def test_only_plain_web_addresses_are_taken_even_by_redirect(brain, site, save, refusal):
    for address in (save("a.txt", "Text").as_uri(), site.url.replace("http", "ftp"), site.url.replace("//", "//a:b@")):
        with pytest.raises(InvalidError):
            brain.ingest(address)
        site.pages["/"] = 302, {"Location": address}, b""
        assert "redirects to what is not" in refusal(site.url)
    assert site.asked == ["/"] * 3


def test_a_public_host_cannot_redirect_to_this_machine(site, refusal, monkeypatch):
    is_inner = fetch.is_inner
    monkeypatch.setattr(fetch, "is_inner", lambda host: host != "127.0.0.1" and is_inner(host))
    site.pages["/"] = 302, {"Location": f"http://localhost:{site.server_port}/inner"}, b""
    assert "this machine" in refusal(site.url)
    assert site.asked == ["/"]


TEXT = {"Content-Type": "text/plain"}
TOKEN = "zq8x1lmw4trb7kc2vn9hs5jd"


@pytest.mark.parametrize(
    "address",
    [
        "/plan.txt?token={}",
        "/plan?lang=en&access_token={}",
        "/plan?X-Amz-Credential={0}&X-Amz-Date=20260101T000000Z&X-Amz-Signature={0}",
        "/plan?sv=2022-11-02&se=2026-01-01&sig={}",
        "/plan;jsessionid={}",
        "/plan?{}",
        "/plan?t={}",
        "/plan?next=%2Fa%3Fkey%3D{}",
        "/plan#access_token={}",
    ],
)
def test_a_token_in_an_address_is_sent_but_not_kept(brain, home, vault, site, address):
    path = address.format(TOKEN)
    site.pages[path.partition("#")[0]] = 200, TEXT, b"The plan"
    reports = [brain.ingest(site.url + path), brain.ingest(site.url + path), brain.ingest(f"{site.url}/gone{path}")]
    assert [report[:4] for report in reports] == [(1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
    assert brain.show("plan").sources[0]["resource"].startswith(f"{site.url}/plan")
    assert TOKEN not in str([reports, brain.ingest_status(site.url + path)])
    assert not holds(vault, TOKEN)
    assert not holds(home, TOKEN)


@pytest.mark.parametrize("address", ["/plan.txt?token={}", "/plan?Expires={0}&Signature={0}", "/plan?api_key={}"])
def test_a_new_token_for_the_same_page_updates_its_note(brain, site, address):
    for token, words in (("111", b"Old"), ("222", b"New")):
        site.pages[address.format(token)] = 200, TEXT, words
        brain.ingest(site.url + address.format(token))
    assert [brain.show(path).content for path in paths(brain.list())] == ["New"]


@pytest.mark.parametrize("address", ["/get?token={}", "/get?id={}&api_key=1", "/get?key={}", "/a.txt?v={}&token=1"])
def test_two_pages_stay_two_even_if_only_a_token_tells_them_apart(brain, site, address):
    for value in ("one", "two", f"1{TOKEN}", f"2{TOKEN}"):
        site.pages[address.format(value)] = 200, TEXT, f"Page {value[:3]}".encode()
        assert brain.ingest(site.url + address.format(value)).added == 1


def test_a_page_that_only_its_token_names_is_known_by_its_content_when_the_token_is_new(brain, site):
    for token, words in (("a", b"Same"), ("b", b"Same"), ("b", b"Changed")):
        site.pages[f"/get?token={token}"] = 200, TEXT, words
        brain.ingest(f"{site.url}/get?token={token}")
    assert [brain.show(path).content for path in paths(brain.list())] == ["Changed"]


def test_the_token_of_a_redirect_is_not_kept_where_the_page_repeats_it(brain, vault, site):
    site.pages["/a"] = 302, {"Location": f"/b?token={TOKEN}"}, b""
    site.pages[f"/b?token={TOKEN}"] = 200, {"Content-Type": "text/html"}, f"<title>{TOKEN}</title>At {TOKEN}".encode()
    assert brain.ingest(f"{site.url}/a").added == 1
    assert not holds(vault, TOKEN)


def test_a_note_that_cites_a_token_loses_it_when_it_is_ingested_again(brain, site, monkeypatch):
    site.pages[f"/plan.txt?token={TOKEN}"] = 200, TEXT, b"The plan"
    address = f"{site.url}/plan.txt?token={TOKEN}"
    with monkeypatch.context() as as_in_the_first_release:
        as_in_the_first_release.setattr(addresses, "cite", lambda url: addresses.Citation(url, []))
        brain.ingest(address)
    assert [brain.ingest(address)[:3] for _ in range(2)] == [(0, 1, 0), (0, 0, 1)]
    assert brain.show("plan").sources == [{"resource": f"{site.url}/plan.txt"}]


def test_nor_can_a_host_whose_name_leads_outside_once_and_then_here(site, refusal, monkeypatch):
    answers = iter([True, False])
    monkeypatch.setattr(fetch, "is_public", lambda address: next(answers))
    site.pages["/"] = 302, {"Location": "/inner"}, b""
    assert "this machine" in refusal(site.url)
    assert site.asked == ["/"]
