"""Notes as resources."""

import json
import re

from support import write


def listed(server):
    page = server.result("resources/list")
    while True:
        assert len(json.dumps(page, separators=(",", ":"))) < 8000
        yield from page["resources"]
        if "nextCursor" not in page:
            return
        page = server.result("resources/list", cursor=page["nextCursor"])


def text_of(server, uri):
    [content] = server.result("resources/read", uri=uri)["contents"]
    assert (content["uri"], content["mimeType"]) == (uri, "text/markdown")
    return content["text"]


def test_the_pages_list_each_public_note_once(server, vault):
    for number in range(250):
        write(vault, f"{number}.md", "#private" if number % 10 == 0 else "")
    assert sorted(int(resource["name"]) for resource in listed(server)) == [n for n in range(250) if n % 10]


def test_the_list_stops_at_a_thousand(server, vault):
    for number in range(1010):
        write(vault, f"{number}.md", "")
    assert len({resource["uri"] for resource in listed(server)}) == 1000


def test_a_note_is_read_by_its_listed_uri_or_by_the_template(server, vault):
    write(vault, "Fees/100% #1 Привет.md", "---\naliases: [Fee table]\n---\nLow.")
    [resource] = listed(server)
    [template] = server.result("resources/templates/list")["resourceTemplates"]
    assert text_of(server, resource["uri"]) == "Low."
    assert text_of(server, template["uriTemplate"].format(ref="Fee%20table")) == "Low."


def test_a_long_note_names_the_uri_of_its_next_part(server, vault):
    write(vault, "Long.md", content := "预算 and more. " * 2000)
    uri, whole = "brain://note/Long", ""
    while uri:
        text = text_of(server, uri)
        assert len(text.encode()) < 8000
        part, uri = re.fullmatch(r"(?s)(.*?)(?:\n\n\[There is more. Read on at (\S+)\])?", text).groups()
        whole += part
    assert whole == content


def test_private_notes_and_files_outside_the_bundle_are_not_resources(server, vault):
    write(vault, "Diary.md", "#private Asthma.")
    outside = write(vault.parent, "Outside.md", "Asthma.")
    for uri in ("brain://note/Diary", "brain://note/..%2FOutside.md", f"brain://note/{outside}", outside.as_uri()):
        assert server.request("resources/read", uri=uri)["error"]["code"] == -32002
