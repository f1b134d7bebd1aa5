import gzip

import pytest

from exchange.ingest.documents import docx, paragraph
from secondbrain import InvalidError
from secondbrain.exchange.ingest import fetch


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
    monkeypatch.setattr(fetch, "MAX_BYTES", 1000)
    site.pages["/"] = page
    assert cause in refusal(site.url)
    assert len(site.asked) <= 6


def test_a_silent_server_is_given_up(site, refusal, monkeypatch):
    monkeypatch.setattr(fetch, "TIMEOUT_SECONDS", 0.1)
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
    is_internal = fetch.is_internal
    monkeypatch.setattr(fetch, "is_internal", lambda host: host != "127.0.0.1" and is_internal(host))
    site.pages["/"] = 302, {"Location": f"http://localhost:{site.server_port}/inner"}, b""
    assert "this machine" in refusal(site.url)
    assert site.asked == ["/"]


def test_a_host_whose_name_leads_outside_once_and_then_here_is_refused(site, refusal, monkeypatch):
    answers = iter([True, False])
    monkeypatch.setattr(fetch, "is_public", lambda address: next(answers))
    site.pages["/"] = 302, {"Location": "/inner"}, b""
    assert "this machine" in refusal(site.url)
    assert site.asked == ["/"]
