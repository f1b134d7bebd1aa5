import pytest

from fake_models import fake_models
from search.semantic.toy_model import embeddings
from secondbrain.search.semantic import indexer


@pytest.fixture
def server(monkeypatch):
    with fake_models(embeddings) as running:
        monkeypatch.setenv("SECONDBRAIN_EMBEDDING_URL", running.url)
        monkeypatch.setenv("SECONDBRAIN_EMBEDDING_MODEL", "toy")
        monkeypatch.setenv("SECONDBRAIN_EMBEDDING_TIMEOUT", "60")
        yield running


@pytest.fixture
def started(monkeypatch):
    """The background processes that were asked for. None is started."""
    calls = []
    monkeypatch.setattr(indexer, "fill_in_background", lambda *arguments: calls.append(arguments))
    return calls


@pytest.fixture
def far_away(server, monkeypatch, started):
    """The fake is on loopback, but by its model's name is taken to pass the text on to another machine."""
    monkeypatch.setenv("SECONDBRAIN_EMBEDDING_MODEL", "toy:cloud")


@pytest.fixture
def embedded(brain, server):
    brain.add("Mornings", "I commute by bicycle.", tags=["habit"])
    brain.add("Garden", "The tomatoes need water.")
    brain.add("Retainer", "The Acme retainer renews in May.")
    brain.embed()
    server.requests.clear()
    return brain
