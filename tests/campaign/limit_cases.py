"""Each stated limit, and the shapes in which it is tried.

A shape is called with a Trial and a size. It returns whether the input was taken, and what `brain` said.
"""

import io
import json
import os
import zipfile
import zlib
from contextlib import suppress
from functools import partial
from http.client import HTTPConnection
from itertools import count, islice
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from campaign.capped import MB
from exchange.ingest.documents import PICTURE, docx, paragraph
from fake_models import Reply, chat_reply, fake_models


class Limit(NamedTuple):
    name: str
    most: int
    far: int
    words: str  # by which a refusal or a warning names it
    shapes: dict


def filled(unit, size, head="", tail=""):
    """Exactly `size` bytes: as many whole units as fit, each with its own number in place of `@`, then spaces."""
    room = size - len((head + tail).encode())
    if "@" in unit:
        body = bytearray()
        for number in count():
            if len(body) + len(piece := unit.replace("@", f"{number:x}").encode()) > room:
                break
            body += piece
    else:
        body = unit.encode() * (room // len(unit.encode()))
    return b"".join([head.encode(), body, b" " * (room - len(body)), tail.encode()])


def sparse(path, size):
    os.truncate(path, size)
    return path


def _succeeded(said):
    return said.startswith("{") and not said.startswith('{"error"'), said


def _indexed(trial, content):
    trial.file("vault/Note.md", content), trial.file("vault/Other.md", "bystander")
    del content
    said = trial.brain("reindex")
    assert "Other.md" in trial.brain("search", "bystander"), "another note cannot be found"
    if is_taken := json.loads(said)["notes"] == 2:
        assert "Note.md" in trial.brain("search", "needle"), "the note cannot be found"
    return is_taken, said


def body_of(unit):
    return lambda trial, size: _indexed(trial, filled(unit, size, "needle\n\n"))


def frontmatter_of(unit, opening="", closing=""):
    return lambda trial, size: _indexed(trial, b"---\n%s---\nneedle" % filled(unit, size, opening, closing + "\n"))


def nested(make):
    return lambda trial, depth: _indexed(trial, f"---\n{make(depth)}\n---\nneedle")


def _huge_file(trial, size):
    sparse(trial.file("vault/Note.md", b"x" * 10 * MB), size)
    said = trial.brain("reindex")
    return json.loads(said)["notes"] == 1, said


def _appended(trial, size):
    trial.file("vault/Note.md", "a\n")
    return _succeeded(trial.brain("append", "Note", "-", stdin=trial.file("text", b"b" * (size - 4))))


def _encrypted(trial, size):
    trial.brain("crypto", "init")
    trial.file("vault/Note.md", filled("word ", size, "needle #private\n"))
    said = trial.brain("crypto", "seal")
    if is_taken := json.loads(said)["sealed"] == 1:
        assert "Note.md" in trial.brain("search", "needle", "--private"), "the note cannot be found"
    return is_taken, said if is_taken else trial.brain("stats")


def _section(trial, size):
    trial.file("vault/Note.md", filled("# a\n", size, tail="\n# Last\nneedle"))
    said = trial.brain("show", "Note.md", "--section", "Last")
    return "needle" in said, said


def _relinked(trial, size):
    trial.file("vault/Note.md", "[[a]]" * size), trial.file("vault/a.md", "text")
    said = trial.brain("rename", "a.md", "b")
    return (trial.vault / "Note.md").read_text() == "[[b]]" * size, said


def _imported(trial, size):
    trial.file("source/Note.md", filled("word ", size))
    said = trial.brain("import", "source")
    return json.loads(said)["added"] == 1, said


def _set_nested(trial, depth):
    return _succeeded(trial.brain("add", "Note", "text", "--set", f"key={'[0,' * depth}0{']' * depth}"))


def _text(unit, size):
    return "".join(islice((char for number in count() for char in unit.replace("@", f"{number:x}")), size - 1)) + "z"


def query_of(unit, command="search"):
    def ask(trial, size):
        trial.file("vault/Note.md", "a word 東京 aB\n" * 1000)
        return _succeeded(trial.brain(command, _text(unit, size)))

    return ask


def _hook(trial, size):
    """It trims where others refuse, so it has no refusal to look for."""
    trial.file("vault/Note.md", "a word")
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "1", "cwd": ".", "prompt": _text("word w@ ", size)}
    return True, trial.brain("hook", "recall", stdin=trial.file("event", json.dumps(event)))


_PING = '{"jsonrpc": "2.0", "id": "next", "method": "ping"}'


def _message(unit, size):
    return filled(unit, size, '{"jsonrpc": "2.0", "id": 1, "method": "ping", "params": {"pad": [', "0]}}")


def _over_mcp(trial, message):
    trial.file("lines", b"%s\n%s\n" % (message, _PING.encode()))
    del message
    answers = trial.brain("mcp", stdin=trial.folder / "lines").splitlines()
    [answer] = [line for line in answers if '"next"' not in line]
    assert len(answers) == 2, "the server did not read on"
    return '"result"' in answer, answer


def mcp_of(unit):
    return lambda trial, size: _over_mcp(trial, _message(unit, size))


def _batch(trial, size):
    return _over_mcp(trial, f"[{','.join(_PING.replace('next', str(number)) for number in range(size))}]".encode())


def http_of(unit):
    def post(trial, size):
        body = trial.file("body", _message(unit, size))
        with trial.started("serve", "--port", "0", "--login") as server:
            try:
                started = json.loads(server.stdout.readline())
                key = next(iter(parse_qs(urlsplit(started["login"]).fragment).values()))[0]
                headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
                ask = partial(_post, urlsplit(started["url"]).port, headers)
                with body.open("rb") as file:
                    status, said = ask(file, size)
                assert ask(_PING, len(_PING))[0] == 200, "the server did not serve on"
            finally:
                server.terminate()
        return status == 200, said

    return post


def _post(port, headers, body, size):
    connection = HTTPConnection("127.0.0.1", port, timeout=600, blocksize=MB)
    with suppress(ConnectionError):  # a server may answer without reading on
        connection.request("POST", "/mcp", body, headers | {"Content-Length": str(size)})
    with connection.getresponse() as reply:
        return reply.status, reply.read().decode()


def _tools(trial, size):
    trial.file("tools.json", filled("0,", size, '{"tools": [{"name": "a", "description": "b"}], "pad": [', "0]}"))
    return _succeeded(trial.brain("toolshed", "index", "tools.json", "--server", "shop"))


def input_of(unit, workflow):
    def run(trial, size):
        return _succeeded(trial.brain("workflow", workflow, "-", stdin=trial.file("input", _text(unit, size))))

    return run


def _workflow(trial, steps):
    trial.file("vault/Workflows/mine.md", f"---\ntype: Workflow\ngather: [{', '.join(steps)}]\n---\nSay it.")
    return _succeeded(trial.brain("workflow", "mine", "word"))


def _ingested(trial, *arguments):
    said = trial.brain("ingest", *arguments)
    return json.loads(said).get("added", 0) > 0, said


def _source_text(trial, size):
    return _ingested(trial, trial.file("long.txt", filled("the cat sat on the mat\n", size)))


def _docx(trial, size):
    padding = size - zipfile.ZipFile(io.BytesIO(docx(paragraph("word")))).getinfo("word/document.xml").file_size
    return _ingested(trial, trial.file("packed.docx", docx(paragraph("word") + " " * padding)))


def _source_file(trial, size):
    """What lies before a ZIP archive is no part of it."""
    archive = docx(paragraph("word"))
    with sparse(trial.file("padded.docx", archive), size - len(archive)).open("ab") as file:
        file.write(archive)
    return _ingested(trial, "padded.docx")


def _attachment(trial, size):
    _, said = _ingested(trial, sparse(trial.file("a.png", PICTURE), size), "--description", "A zebra")
    return any(trial.vault.rglob("*.png")), said


def _picture(trial, size):
    with fake_models(lambda request: chat_reply("A zebra")) as server:
        trial.env |= {"SECONDBRAIN_CHAT_URL": server.url, "SECONDBRAIN_CHAT_MODEL": "fake"}
        return _ingested(trial, sparse(trial.file("a.png", PICTURE), size))


def _download(trial, size):
    packer, (whole, rest) = zlib.compressobj(1, wbits=31), divmod(size - 11, MB)
    pieces = [b"<p>word</p>", *[b" " * MB] * whole, b" " * rest]
    packed = b"".join(map(packer.compress, pieces)) + packer.flush()
    headers = (("Content-Type", "text/html"), ("Content-Encoding", "gzip"))
    with fake_models(lambda request: Reply(packed, headers=headers)) as server:
        return _ingested(trial, server.url)


def _redirects(trial, hops):
    def answer(request):
        if left := int(request.path.rpartition("/")[2]):
            return Reply(b"", 302, (("Location", f"/{left - 1}"),))
        return Reply(b"word", headers=(("Content-Type", "text/plain"),))

    with fake_models(answer) as server:
        return _ingested(trial, f"{server.url}/{hops}")


def _imported_attachment(trial, size):
    trial.file("source/Note.md", "![[a.png]]"), sparse(trial.file("source/a.png", PICTURE), size)
    said = trial.brain("import", "source")
    return (trial.vault / "a.png").exists(), said


BODIES = {
    "one word": "x",
    "distinct words": "w@ ",
    "empty lines": "\r\n",
    "headings": "# a\n",
    "distinct headings": "# @\n",
    "underlined headings": "a\n=\n\n",
    "links": "[[a]]",
    "distinct links": "[[@]]",
    "Markdown links": "[](a)",
    "distinct Markdown links": "[](@)",
    "open links": "[a](",
    "tags": "#a ",
    "distinct tags": "#t@ ",
    "inline code": "`a` ",
    "fences": "```\n",
    "indented code": "a\n\n\tb\n\n",
    "camel case": "aB ",
    "Japanese": "東京",
    "combining marks": "\u0301",
}
NOTES = {name: body_of(unit) for name, unit in BODIES.items()}
WRITES = {
    "appended": _appended,
    "encrypted": _encrypted,
    "imported": _imported,
    "a section": _section,
}
FRONTMATTERS = {
    "keys": frontmatter_of("k@: v\n"),
    "one key again and again": frontmatter_of("k: v\n"),
    "a flow list": frontmatter_of("a,", "k: [", "]"),
    "aliases": frontmatter_of("- a@\n", "aliases:\n"),
    "relations": frontmatter_of("- {to: '[[@]]'}\n", "sb_relations:\n"),
    "an open quote": frontmatter_of("a\n", 'k: "'),
    "a title": frontmatter_of("a ", "title: "),
}
NESTINGS = {
    "flow lists": nested(lambda depth: f"k: {'[' * depth}{']' * depth}"),
    "flow mappings": nested(lambda depth: f"k: {'{a: ' * depth}b{'}' * depth}"),
    "block lists": nested(lambda depth: f"k:\n{'- ' * depth}a"),
    "--set": _set_nested,
}
_QUERIES = {
    "words": "w@ ",
    "one word": "x",
    "quotes": '"a',
    "operators": "-(a* OR ",
    "Japanese": "東京",
    "dates": "1 May ",
}
QUERIES = {name: query_of(unit) for name, unit in _QUERIES.items()} | {"context": query_of("a word w@ ", "context")}
_PADS = {"spaces": " ", "numbers": "0,", "empty objects": "{},"}
INPUTS = {f"{name}: {unit!r}": input_of(unit, name) for name in ("ask", "clarity") for unit in ("a. ", "x", "[[")}

LIMITS = [
    Limit("note", 10 * MB, 30 * MB, "10 MB", NOTES | WRITES),
    Limit("note, on disk", 10 * MB, 50_000 * MB, "10 MB", {"a sparse file": _huge_file}),
    Limit("links in a note", 100_000, 2_000_000, "100,000 links", {"renamed": _relinked}),
    Limit("frontmatter", 256 * 1024, 9 * MB, "256 kB", FRONTMATTERS),
    Limit("nesting", 32, 30_000, "32 ", NESTINGS),
    Limit("query", 10_000, 40_000, "10,000 characters", QUERIES),
    Limit("prompt of a hook", 10_000, 4 * MB, "", {"words": _hook}),
    Limit("MCP message", 16 * MB, 200 * MB, "16 MB", {name: mcp_of(unit) for name, unit in _PADS.items()}),
    Limit("MCP batch", 1000, 100_000, "1,000", {"pings": _batch}),
    Limit("HTTP body", 16 * MB, 200 * MB, "16 MB", {name: http_of(unit) for name, unit in _PADS.items()}),
    Limit("list of tools", 16 * MB, 200 * MB, "16 MB", {"numbers": _tools}),
    Limit("workflow input", 100_000, 5 * MB, "100,000 characters", INPUTS),
    Limit("workflow steps", 8, 10_000, "8 ", {"notes": lambda trial, size: _workflow(trial, ["notes"] * size)}),
    Limit(
        "step's limit", 50, 10**30, "50", {"notes": lambda t, size: _workflow(t, [f"{{from: notes, limit: {size}}}"])}
    ),
    Limit("ingested text", 64 * MB, 200 * MB, "64 MB", {"lines": _source_text, "XML in a DOCX": _docx}),
    Limit("ingested file", 256 * MB, 50_000 * MB, "256 MB", {"a padded DOCX": _source_file}),
    Limit("ingested attachment", 64 * MB, 1000 * MB, "64 MB", {"a picture": _attachment}),
    Limit("picture for a model", 20 * MB, 200 * MB, "20 MB", {"a picture": _picture}),
    Limit("download", 64 * MB, 1000 * MB, "64 MB", {"gzip": _download}),
    Limit("redirects", 5, 1000, "5 times", {"a chain": _redirects}),
    Limit("imported attachment", 256 * MB, 50_000 * MB, "256 MB", {"a picture": _imported_attachment}),
]
