"""Rank texts that are not notes, and so are in no index."""

from __future__ import annotations

import re
from collections.abc import Sequence

from secondbrain.core.stopwords import detect_stopwords
from secondbrain.storage.index import scratch


def ranked(texts: Sequence[tuple[str, str]], words: str) -> list[int]:
    """The places of those that share a word with `words`, the best first. Each is a title and a text."""
    return scratch.ranked(texts, words, ignoring=detect_stopwords(re.findall(r"\w+", words.lower()))[1])
