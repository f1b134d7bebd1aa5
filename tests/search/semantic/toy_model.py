"""A model that knows a few synonyms. A text is the sum of a random direction for each word, and one that all share."""

import random
import re
from functools import cache

from fake_models import Reply

QUESTION = "travelling velocipede"  # no note has either word
_SYNONYMS = {"travelling": "commute", "velocipede": "bicycle", "physician": "doctor", "ailment": "illness"}


@cache
def _direction(word, dimensions):
    pick = random.Random(word)
    return [pick.gauss(0, 1) for _ in range(dimensions)]


def vector(text, dimensions=192, salt=""):
    words = {_SYNONYMS.get(word, word) for word in re.findall(r"\w{4,}", text.lower())}
    directions = [_direction(salt + word, dimensions) for word in ["", *sorted(words)]]
    return [round(sum(numbers), 3) for numbers in zip(*directions, strict=True)]


def embeddings(request, **options):
    """The last text first, as only `index` says which is which."""
    data = [{"index": at, "embedding": vector(text, **options)} for at, text in enumerate(request.json["input"])]
    return Reply({"data": data[::-1]})


def sent(server):
    return [text for request in server.requests for text in request.json["input"]]
