"""A passage with its citation, as a model is given it."""

from __future__ import annotations

from collections.abc import Sequence

from secondbrain.core.records import Hit

from .engine import Match, Search

_TITLE_CHARACTERS = 200
_PASSAGE_CHARACTERS = 700


def quoted(text: str) -> str:
    """Every line, so that none can pass for a citation or for the end of the notes."""
    return "".join(f"> {line}".rstrip() + "\n" for line in text.splitlines())


def cited(hit: Hit, text: str, heading: str | None = None) -> str:
    facts = [hit.created_at[:10], *hit.flags]
    if hit.via:
        facts.append(f"{'linked from' if hit.direction == 'out' else 'links to'} {hit.via}")
    title = f"{hit.title} > {heading}" if heading not in (None, hit.title) else hit.title
    citation = " ".join(f"[{hit.path}] {title[:_TITLE_CHARACTERS]} ({', '.join(facts)})".split())
    return f"{citation}\n{quoted(text)}"


def citations(search: Search, matches: Sequence[Match]) -> list[str]:
    """The best passage of each match, cited."""
    passages = (search.passage(match, _PASSAGE_CHARACTERS) for match in matches)
    return [cited(hit, one.text, one.heading) for hit, one in zip(search.hits(matches), passages, strict=True)]
