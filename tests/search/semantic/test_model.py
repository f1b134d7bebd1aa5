"""An endpoint that is slow, gone, busy or wrong."""

import json
from functools import partial

import pytest

from fake_models import Reply, fake_models
from search.semantic.toy_model import QUESTION, embeddings, sent, vector
from secondbrain import RemoteError
from secondbrain.core import model_client
from support import cli, paths, write

SOUND = vector("sound")
MALFORMED = [
    b"<html>",
    b"",
    [],
    {"error": "no"},
    {"data": []},
    {"data": None},
    {"data": [SOUND]},
    {"data": [{"embedding": SOUND}] * 2},
    {"data": [{"index": 1, "embedding": SOUND}]},
    {"data": [{"index": [], "embedding": SOUND}]},
    *({"data": [{"embedding": bad}]} for bad in ("AAAA", None, [], [0, 0], [SOUND], ["1", "2"], [1, 10**400])),
    b'{"data": [{"embedding": [NaN, 1]}]}',
]


def falls_back(brain, saying):
    page = brain.search("tomatoes")
    return paths(page) == ["Garden.md"] and len(page.warnings) == 1 and saying in page.warnings[0]


def test_a_malformed_reply_is_a_warning_to_search_and_an_error_to_embed(embedded, server):
    for body in MALFORMED:
        server.answer = lambda _, body=body: Reply(body)
        assert falls_back(embedded, "did not answer with"), body
        with pytest.raises(RemoteError, match="did not answer with"):
            embedded.embed()
    server.answer = embeddings
    assert embedded.embed().embedded == 0


def test_wrong_dimensions_are_named_and_never_stored(embedded, server):
    server.answer = partial(embeddings, dimensions=8)
    assert falls_back(embedded, "gave 8 dimensions, where the stored vectors have 192")
    embedded.add("Odd", "Odd one.")
    server.answer = lambda request: embeddings(request, dimensions=8 if b"Odd" in request.body else 192)
    with pytest.raises(RemoteError, match="gave 8 dimensions"):
        embedded.embed()
    assert embedded.embed(dry_run=True).passages == 3


@pytest.mark.parametrize("trickles", [False, True])
def test_a_slow_endpoint_is_given_up_on(embedded, server, monkeypatch, started, trickles):
    def trickle():
        while not server.closing.wait(0.01):
            yield b" "

    monkeypatch.setenv("SECONDBRAIN_EMBEDDING_TIMEOUT", "0.02")
    server.answer = lambda _: Reply(trickle() if trickles else server.closing.wait())
    assert falls_back(embedded, "did not answer in time")
    with pytest.raises(RemoteError, match="did not answer in time"):
        embedded.embed()


def test_a_dead_endpoint_leaves_search_and_the_hook_their_words(embedded, vault, monkeypatch):
    with fake_models(embeddings) as gone:
        monkeypatch.setenv("SECONDBRAIN_EMBEDDING_URL", gone.url)
    assert falls_back(embedded, "cannot be reached")
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "When does the Acme retainer renew?"})
    done = cli("hook", "recall", "--bundle", vault, stdin=event.encode(), env={"SECONDBRAIN_RECALL_TIMEOUT": "60"})
    assert ("renews in May" in done.stdout, "cannot be reached" in done.stderr) == (True, True)


def test_embed_waits_out_a_rate_limit_and_search_does_not(embedded, server, monkeypatch):
    waits, limited = [], Reply({"error": {"message": "Slow down"}}, 429, (("Retry-After", "90"),))
    embedded.add("Clinic", "My doctor treats the illness.")
    monkeypatch.setattr(model_client.time, "sleep", waits.append)
    server.answer = lambda request: limited if len(waits) < 2 else embeddings(request)
    assert falls_back(embedded, "429: Slow down")
    assert (embedded.embed().embedded, waits) == (1, [90, 90])


def test_a_batch_or_a_text_that_is_too_much_is_halved(brain, vault, server):
    def choosy(request):
        texts = request.json["input"]
        is_too_much = len(texts) > 5 or any(len(text) > 400 or "poison" in text for text in texts)
        return Reply({"error": "too large"}, 400) if is_too_much else embeddings(request)

    for number in range(12):
        write(vault, f"{number}.md", f"Entry {number}")
    write(vault, "Long.md", "I commute by bicycle. " * 50)
    write(vault, "Bad.md", "poison")
    server.answer = choosy
    report = brain.embed()
    assert (report.notes, len(report.warnings), "Bad.md" in report.warnings[0]) == (13, 1, True)
    server.requests.clear()
    assert (paths(brain.search(QUESTION))[0], sent(server)) == ("Long.md", [QUESTION])


def test_half_a_setting_is_a_warning(embedded, monkeypatch):
    monkeypatch.delenv("SECONDBRAIN_EMBEDDING_MODEL")
    assert falls_back(embedded, "brain config embedding_model")
