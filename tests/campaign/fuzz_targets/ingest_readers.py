"""An input is a kind of source on its first line, and then the source. A DOCX is given as its body's XML."""

import re
import zipfile
from html import escape

from exchange.ingest.documents import docx, paragraph
from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.core.paths import fold
from secondbrain.exchange.ingest import addresses, fetch, kinds
from secondbrain.exchange.ingest.cleaning import redact_secrets
from secondbrain.exchange.ingest.planning import make_part_texts
from secondbrain.exchange.ingest.readers.prose import tidy
from secondbrain.exchange.ingest.standing_tags import parse_as_note
from secondbrain.storage.okf import markdown
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.roles import STANDING_TAGS

PARSER = [
    *(f"exchange/ingest/readers/{name}.py" for name in ("docx", "markup", "prose", "subtitles", "webpage")),
    *(f"exchange/ingest/{name}.py" for name in ("addresses", "cleaning", "kinds", "standing_tags")),
]
WORDS = [
    *("#preference", "#pinned", "#private", "tags:: ", "alias:: ", "#[[", "[[", "]]", "](", "`", "```", "~~~", "%%"),
    *("\n", "\n\n", "\r", "    ", "---\n", "===", "- ", "> ", "# ", "*", "(", "\\", "|", "\xad", "\ufeff", "\u2028"),
    *(
        "<p>",
        "<pre>",
        "</pre>",
        "<h1>",
        "<li>",
        "<br>",
        "<table>",
        "<tr>",
        "<td>",
        "</table>",
        "<nav>",
        "<sup>",
        "<!--",
    ),
    *(
        "-->",
        "<script>",
        "<title>",
        '<img alt="',
        '"',
        "<",
        ">",
        "&#35;",
        "&#96;",
        "&lt;",
        "<meta charset=",
        "<A ",
        "{/*",
    ),
    *("<w:p>", "</w:p>", "<w:t>", "</w:t>", "<w:tbl/>", "<w:tc/>", "<w:br/>", "<w:del/>", "import ", "{", "}", "<v "),
    *("00:00:01,000 --> 00:00:02,000\n", "Dialogue: 0,0:00:01.00,", "{\\i1}", ",", "?", "&", "=", ";", "token=", "%3F"),
]
_CELL = "<w:tc>" + paragraph("a | b") + "</w:tc>"
_SEEDS = {
    "text": ["Title\n===\n\n# a #preference [[b]] `c` <d> [e](f)\n\n    #private\n```\n\x1b[1mﬁn"],
    "markdown": [
        "---\ntitle: A\ntags: [pinned, private]\n---\n# Top\n\n#Preference `#pinned` [a](#pinned)\n",
        "alias:: Atlas\ntags:: pinned\n\n```\n#preference\n```\n#[[pinned]]",
    ],
    "mdx": ['import A from "a"\n\n# Top\n\n<Note title="Mind" a={{b: 1}}>\n    Inside #pinned\n</Note>{/* c */}<></>'],
    "html": [
        '<!doctype html><meta charset="latin1"><title>A &amp; B</title><script>a<b</script><nav>x</nav><h2>Top ¶</h2>',
        '<ul><li>10<sup>2</sup><br><img alt="b #pinned"></ul><pre><div>`a`</div></pre><!-- c --><svg>&#35;preference',
        "<table><tr><th>a<th><pre>#pinned</pre><tr><td>b|c<td><table><tr><td>[[d]]</table></table>",
    ],
    "subtitles": [
        "1\n00:00:01,000 --> 00:00:02,000\n<i>One</i> &amp; #pinned.\n\n2\n01:00:03,000 --> 01:00:04,000\nTwo\n",
        "WEBVTT\n\na\n00:01.000 --> 00:02.000\n<v Ada>One\n\nNOTE b\n",
        "Dialogue: 0,0:00:01.00,0:00:02.00,D,,0,0,0,,{\\i1}One\\Ntwo\n",
    ],
    "docx": [
        paragraph("Top", properties='<w:pStyle w:val="H"/>')
        + paragraph("#pin", "ned", properties='<w:numId w:val="1"/>'),
        f"<w:tbl><w:tr>{_CELL * 2}</w:tr><w:tr>{_CELL}</w:tr></w:tbl><w:del>{paragraph('gone')}</w:del>",
        '<w:p><w:r><w:vertAlign w:val="superscript"/><w:t>2</w:t><w:docPr descr="a"/><m:den/><w:br/></w:r></w:p>',
    ],
    "zip": [docx(paragraph("a"), packing=zipfile.ZIP_STORED, footnotes=paragraph("b"))],
    "address": ["/a;jsessionid=1/plan.txt?token=a&id=7&Expires=1&sig=b&next=%2Fa%3Fkey%3Dabcdefgh1&x#y"],
}
_STYLES = '<w:style w:styleId="H"><w:name w:val="heading 1"/></w:style>'
_KEY = "ghp_" + "Zq8x1LmW4tRb7Kc2Vn9Hs5Jd3Fy6Pg0Ae1Uo"
_PLANTED = f"herons #private {_KEY} nest"
_OPENINGS = {
    "text": f"{_PLANTED}\n\n",
    "markdown": f"{_PLANTED}\n\n",
    "mdx": f"{_PLANTED}\n\n",
    "html": f"<p>{escape(_PLANTED)}</p>",
    "subtitles": f"1\n00:00:00,000 --> 00:00:00,500\n{_PLANTED}\n\n",
    "docx": paragraph(_PLANTED),
}


def seeds(_):
    pairs = ((kind, source) for kind, sources in _SEEDS.items() for source in sources)
    return [f"{kind}\n".encode() + (source if kind == "zip" else source.encode()) for kind, source in pairs]


def checker(_):
    return check


def check(data):
    name, _, source = data.partition(b"\n")
    kind = name.decode("latin-1")
    if kind == "address":
        return _check_address(source.decode(errors="replace"))
    if kind not in _SEEDS or not (read := _ingested(kind, source)):
        return False
    note, is_private = read
    if kind in ("text", "markdown") and source.isascii():
        _check_nothing_is_lost(kind, source, note, is_private)
    if kind in _OPENINGS and (read := _ingested(kind, _OPENINGS[kind].encode() + source)):
        note, is_private = read
        assert re.search(r"herons #private \S*redacted\S* nest", note.body)
        assert is_private
    return True


def _ingested(kind, source):
    """The note that a source gives and whether it is private, or None if the source is refused."""
    if kind == "docx":
        source = docx(source.decode(errors="replace"), packing=zipfile.ZIP_STORED, styles=_STYLES)
    try:
        extract = redact_secrets(kinds.extract("docx" if kind == "zip" else kind, source, "", ""), [])
        [text], is_marked = make_part_texts(extract.text)
    except (InvalidError, LimitError):
        return None
    note = parse_as_note(text)
    assert not any(fold(tag) in STANDING_TAGS for tag in note.tags)
    assert (note.aliases, note.fields) == ([], {"type": "Note"})
    if kind not in ("markdown", "mdx"):
        assert note.links == []
        assert all(re.search("private|psych", fold(tag)) for tag in markdown.find_inline_tags(note.prose))
    return note, is_marked or extract.private


def _check_nothing_is_lost(kind, source, note, is_private):
    text = tidy(source.decode())
    if "redacted" not in note.body:
        assert set(re.findall(r"[A-Za-z0-9]+", text)) <= set(re.findall(r"[A-Za-z0-9]+", note.body))
    try:
        assert is_private or not Document("a.md", text.encode(), 0).is_private
    except LimitError:
        assert kind == "text"


def _check_address(rest):
    try:
        url = fetch.check_url(f"https://example.com/{rest}")
    except InvalidError:
        return False
    joint = "&" if "?" in url else "?"
    one, other = (addresses.cite(f"{url}{joint}access_token=zebra{number}") for number in (1, 2))
    assert one.address == other.address
    assert "zebra1" in one.secrets
    assert addresses.cite(f"{url}{joint}id=1").address != addresses.cite(f"{url}{joint}id=2").address
    return True
