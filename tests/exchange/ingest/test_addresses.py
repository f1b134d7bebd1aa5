import pytest

from secondbrain.exchange.ingest import addresses
from support import holds, paths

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
