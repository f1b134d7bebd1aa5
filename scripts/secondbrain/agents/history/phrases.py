"""Find the conversations that hold a phrase, letter for letter."""

import re
from itertools import islice
from sqlite3 import Connection

from secondbrain.core.errors import InvalidError
from secondbrain.core.query import Query
from secondbrain.core.records import Hit, Page
from secondbrain.storage.index import select, words

_AROUND = 120  # characters of a snippet, on each side of the phrase
_QUOTATION = r"(?<=\n)>"


def exact(db: Connection, query: Query) -> Page[Hit]:
    """The latest first. The texts are read, as the word index knows only stems, and no punctuation."""
    parts = words.tidy(query.text).split()
    if not parts:
        raise InvalidError("The phrase is empty. Give the words to look for.")
    # In a note, a backslash keeps `#word` from being a tag, `[[word]]` a link and `key:: word` a property.
    spelt = ("".join((r"\\?" if char in "#[:>" else "") + re.escape(char) for char in part) for part in parts)
    phrase = re.compile(r"\s(?:>?\s)*".join(spelt), re.IGNORECASE)
    where, window = select.filter_for(query), query.window(10)
    rows = db.execute(
        f"""SELECT id FROM notes n JOIN texts USING (id) WHERE {where.sql} AND text LIKE '%' || :word || '%'
            ORDER BY {select.SORTS["updated"]}""",
        where.values | {"word": max(re.findall("[A-Za-z0-9]*", " ".join(parts)), key=len)},
    ).fetchall()
    bodies = ((number, _body(db, number)) for (number,) in rows)
    holding = ((number, match) for number, body in bodies if (match := phrase.search(body)))
    found = list(islice(holding, window.start, window.stop + 1))
    shown = found[: window.stop - window.start]
    hits = select.hits(db, [number for number, _ in shown])
    results = [_with_snippet(hit, match) for hit, (_, match) in zip(hits, shown, strict=True)]
    return Page(results, window.stop if len(found) > len(shown) else None)


def _body(db: Connection, number: int) -> str:
    return str(db.execute("SELECT substr(text, body_at + 1) FROM texts WHERE id = ?", (number,)).fetchone()[0])


def _with_snippet(hit: Hit, match: re.Match[str]) -> Hit:
    body, start, end = match.string, *match.span()
    pieces = body[max(start - _AROUND, 0) : start], match[0], body[end : end + _AROUND]
    before, phrase, after = (re.sub(r"\s+", " ", re.sub(_QUOTATION, "", piece)) for piece in pieces)
    before = "…" + before.split(" ", 1)[-1] if start > _AROUND else before.lstrip()
    after = after.rsplit(" ", 1)[0] + "…" if end + _AROUND < len(body) else after.rstrip()
    phrase = phrase[: 2 * _AROUND]
    return hit._replace(snippet=before + phrase + after, score=1.0, highlights=[(len(before), len(before + phrase))])
