"""An embedding model behind an endpoint: how it wants to be asked, and whether its answer is sound."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

from secondbrain.core.config import Config
from secondbrain.core.hashing import content_hash
from secondbrain.core.model_client import Endpoint, StatusError

Vector = list[float]  # of length 1

_FOR_SEARCH = "Represent this sentence for searching relevant passages: "
_INSTRUCTION = "Instruct: Given a question, retrieve passages that answer it\nQuery: "
# What each family was trained to find before a question and before a passage. The first that fits its name counts.
_PREFIXES = (
    (r"qwen3-embed|gte-qwen|e5-.*instruct|e5-mistral", _INSTRUCTION, ""),
    (r"\be5\b", "query: ", "passage: "),
    (r"nomic-embed-text", "search_query: ", "search_document: "),
    (r"embeddinggemma", "task: search result | query: ", "title: none | text: "),
    (r"arctic-embed(2|.*v2)", "query: ", ""),
    (r"arctic-embed|mxbai-embed-large|bge-(small|base|large)(?!-zh)", _FOR_SEARCH, ""),
)
_ABOUT_THE_INPUT = (400, 413, 422, 500)  # llama.cpp answers 500 to a text that is too long
_MOST_DIMENSIONS = 16_384
_SHORTEST = 100


class Model:
    def __init__(self, endpoint: Endpoint, config: Config) -> None:
        self.endpoint = endpoint
        name = endpoint.model.lower().replace("_", "-")
        usual = next((pair for family, *pair in _PREFIXES if re.search(family, name)), ["", ""])
        given = (config.get(f"embedding_{side}_prefix") for side in ("query", "passage"))
        self._query_prefix, self._passage_prefix = (
            known if own is None else str(own) for own, known in zip(given, usual, strict=True)
        )
        self.key = content_hash(ascii([endpoint.model, self._passage_prefix]).encode())[:8]

    def question(self, text: str, seconds: float) -> Vector:
        return self._ask([self._query_prefix + text], "query", seconds)[0]

    def passages(self, texts: Sequence[str], seconds: float) -> list[Vector]:
        return self._ask([self._passage_prefix + text for text in texts], "document", seconds)

    def embed_splitting_on_error(self, texts: Sequence[str], seconds: float) -> list[Vector | StatusError]:
        """What is refused as too much is sent again in halves, and one text by its first half. Else the refusal."""
        try:
            return [*self.passages(texts, seconds)]
        except StatusError as error:
            if error.status not in _ABOUT_THE_INPUT:
                raise
            if half := len(texts) // 2:
                return self.embed_splitting_on_error(texts[:half], seconds) + self.embed_splitting_on_error(
                    texts[half:], seconds
                )
            self.passages(["A test."], seconds)  # raises if the fault is not in this text
            return (
                self.embed_splitting_on_error([texts[0][: len(texts[0]) // 2]], seconds)
                if len(texts[0]) > _SHORTEST
                else [error]
            )

    def _ask(self, texts: list[str], side: str, seconds: float) -> list[Vector]:
        endpoint = self.endpoint
        body = {"model": endpoint.model, "input": [text.encode(errors="replace").decode() for text in texts]}
        if endpoint.host in ("api.voyageai.com", "ai.mongodb.com"):  # it adds the prefix itself; others refuse this
            body["input_type"] = side
        reply = endpoint.post("/embeddings", body, seconds)
        try:
            items = {item.get("index", place): item["embedding"] for place, item in enumerate(reply["data"])}
            vectors = [_unit(items[place]) for place in range(len(texts))]
            if len(reply["data"]) == len(texts) and len(set(map(len, vectors))) == 1:
                return vectors
        except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError):
            pass
        raise endpoint.error("did not answer with one vector for each text", "Check embedding_url and embedding_model.")


def _unit(numbers: Any) -> Vector:
    length = math.hypot(*numbers)
    if not (0 < length < math.inf and 1 < len(numbers) <= _MOST_DIMENSIONS):
        raise ValueError
    return [number / length for number in numbers]
