import pytest

from http_client import Client, served
from secondbrain import Brain


@pytest.fixture
def server(vault, monkeypatch):
    monkeypatch.setenv("USER", "sam")
    monkeypatch.setenv("SECONDBRAIN_SERVE_RATE", "0")
    with served(vault) as running:
        yield running


@pytest.fixture
def client_for(server):
    """Makes a key, as `brain keys add` would, and a client that sends it."""

    def make(user=None, **rights):
        return Client(server.server_address[1], Brain().keys_add(user, **rights).key)

    return make


@pytest.fixture
def owner(client_for):
    return client_for(private=True)
