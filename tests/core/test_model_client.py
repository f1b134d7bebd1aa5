import socket

import pytest

from fake_models import Reply, chat_reply, fake_models
from secondbrain import InvalidError, RemoteError
from secondbrain.core.config import Config
from secondbrain.core.model_client import Endpoint, endpoint, reply_to, require_endpoint
from support import cli, cli_json

HELLO = [{"role": "user", "content": "hello"}]


def chat(server):
    return Endpoint("chat", server.url, "small", "sk-zebra")


def test_nothing_is_set_until_the_user_sets_it(monkeypatch):
    assert endpoint(Config(), "chat") is None
    with pytest.raises(InvalidError, match="SECONDBRAIN_CHAT_URL"):
        require_endpoint(Config(), "chat")
    monkeypatch.setenv("SECONDBRAIN_CHAT_URL", "https://models.example/v1/chat/completions/")
    with pytest.raises(InvalidError, match="chat_model"):
        endpoint(Config(), "chat")
    monkeypatch.setenv("SECONDBRAIN_CHAT_MODEL", "small")
    assert endpoint(Config(), "chat").url == "https://models.example/v1"


@pytest.mark.parametrize(
    "url", ["localhost:11434", "file:///etc/passwd", "http://", "http://a:b/", "http://me:zebra@a/"]
)
def test_an_address_must_be_http(url):
    error = cli_json("config", "chat_url", url)["error"]
    assert (error["code"], "zebra" in error["message"]) == ("invalid", False)


def test_a_key_is_never_shown():
    assert "zebra" not in cli("config", "chat_key", "sk-zebra").stdout + cli("config").stdout
    assert "zebra" not in cli("config", "chat_key", "sk-zebra\nsecond line").stderr
    assert Config().get("chat_key") == "sk-zebra"


def test_only_loopback_is_this_machine():
    here = ["localhost", "LOCALHOST", "127.0.0.1", "127.8.0.1", "[::1]"]
    elsewhere = ["127.0.0.1.example", "localhost.example", "127.0.0.1.5", "127.0.0.256", "10.0.0.2"]
    assert [host for host in here + elsewhere if Endpoint("chat", f"http://{host}:1/v1", "", "").is_local] == here


@pytest.mark.parametrize("model", ["gpt-oss:120b-cloud", "gemma4:cloud"])
def test_a_model_that_ollama_runs_in_its_cloud_is_not_on_this_machine(model):
    passed_on = Endpoint("chat", "http://localhost:11434/v1", model, "")
    assert (passed_on.is_local, passed_on.host) == (False, "ollama.com (through localhost:11434)")


def test_a_rate_limit_with_no_stated_end_is_given_two_minutes(monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    with fake_models(lambda _: Reply({}, 429)) as server, pytest.raises(RemoteError, match="Try again later"):
        reply_to(chat(server), HELLO, 300)
    assert (round(sum(waits) / 60), waits) == (2, sorted(waits))


def test_a_rate_limit_is_waited_out():
    replies = iter([Reply({}, 429, [("Retry-After", "0")]), chat_reply("hi")])
    with fake_models(lambda _: next(replies)) as server:
        assert reply_to(chat(server), HELLO, 30) == "hi"
    assert [request.path for request in server.requests] == ["/v1/chat/completions"] * 2
    assert server.requests[1].headers["Authorization"] == "Bearer sk-zebra"
    assert server.requests[1].json == {"model": "small", "messages": HELLO}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply({}, 429, [("Retry-After", "3600")]), "answered 429"),
        (Reply({"error": {"message": "Wrong key sk-zebra"}}, 401), "answered 401: Wrong key …. Check chat_key"),
        (Reply({"error": {"message": "No credit", "code": "insufficient_quota"}}, 429), "429: No credit"),
        (Reply(b" " * 2**20 for _ in range(65)), "over 64 MB"),
        (Reply(b"", 307, [("Location", "/elsewhere")]), "answered 307"),
        (Reply(b"<html>"), "did not answer with JSON"),
        (Reply({"choices": []}), "no message"),
        (Reply([1]), "no message"),
    ],
)
def test_a_bad_reply_is_an_error_with_advice_and_is_not_asked_for_again(reply, message):
    with fake_models(lambda _: reply) as server, pytest.raises(RemoteError, match=message):
        reply_to(chat(server), HELLO, 30)
    assert len(server.requests) == 1


def test_a_server_that_drips_is_given_up_but_a_stream_may_go_on():
    def drip():
        for _ in range(20):
            server.closing.wait(0.05)
            yield b" "

    with fake_models(lambda _: Reply(drip())) as server:
        with pytest.raises(RemoteError, match="in time"):
            chat(server).post("/x", {}, 0.3)
        assert b"".join(chat(server).stream("/x", {}, 0.9)) == b" " * 20


def test_a_server_that_is_not_running_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(RemoteError, match=r"127\.0\.0\.1:\d+ cannot be reached"):
            Endpoint("chat", f"http://127.0.0.1:{unused.getsockname()[1]}", "small", "").post("/x", {}, 5)
