"""No credential reaches an endpoint, and no answer that was cut short is taken for whole."""

import ssl
import subprocess

import pytest

from fake_models import Reply, chat_reply, fake_models
from search.semantic.toy_model import embeddings
from secondbrain import RemoteError
from secondbrain.core.model_client import Endpoint, reply_to
from support import tree, write

TOKEN = "ghp_" + "Ab3" * 12
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
MARKER = "-----{} " + "private key".upper() + "-----"


def use(monkeypatch, kind, server):
    monkeypatch.setenv(f"SECONDBRAIN_{kind}_URL", server.url)
    monkeypatch.setenv(f"SECONDBRAIN_{kind}_MODEL", "toy")
    monkeypatch.setenv("SECONDBRAIN_EMBEDDING_TIMEOUT", "60")


def test_notes_and_questions_are_embedded_without_their_credentials(brain, vault, monkeypatch):
    long_key = "\n".join([MARKER.format("BEGIN"), *[KEY_LINE] * 50, MARKER.format("END")])
    write(vault, "Deploy.md", f"We deploy by bicycle with {TOKEN}.\n\n{long_key}\n")
    with fake_models(embeddings) as server:
        use(monkeypatch, "EMBEDDING", server)
        brain.embed()
        assert brain.search(f"does {TOKEN} deploy?").results
    sent = b"".join(request.body for request in server.requests).decode()
    assert "by bicycle" in sent
    assert TOKEN not in sent
    assert KEY_LINE not in sent


def test_a_workflow_is_run_without_the_credentials_of_its_notes(brain, vault, monkeypatch):
    write(vault, "Deploy.md", f"We deploy on Fridays with {TOKEN}.")
    with fake_models(lambda request: chat_reply("On Fridays.")) as server:
        use(monkeypatch, "CHAT", server)
        brain.workflow("ask", "When do we deploy?", run=True)
    assert "on Fridays with [redacted]" in server.requests[0].body.decode()


@pytest.mark.parametrize("reason", ["length", "content_filter", "MAX_TOKENS"])
@pytest.mark.parametrize("workflow", ["ask", "learn"])
def test_an_answer_that_was_cut_short_is_neither_given_nor_saved(brain, vault, monkeypatch, reason, workflow):
    lesson = '[{"title": "Deploy early", "type": "Pattern", "content": "Deploy on"}]'
    reply = Reply({"choices": [{"message": {"content": lesson}, "finish_reason": reason}]})
    with fake_models(lambda request: reply) as server:
        use(monkeypatch, "CHAT", server)
        with pytest.raises(RemoteError, match="cut its answer short"):
            brain.workflow(workflow, "We deployed on a Friday.", run=True)
    assert tree(vault) == {}


def test_a_certificate_that_fails_is_named_as_the_cause(tmp_path):
    pem = tmp_path / "server.pem"
    make = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost"]
    try:
        subprocess.run([*make, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    except FileNotFoundError:
        pytest.skip("openssl")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with fake_models(lambda request: chat_reply("Hello.")) as server:
        accept = server.get_request

        def accept_with_tls():
            connection, address = accept()
            return context.wrap_socket(connection, server_side=True), address

        server.get_request = accept_with_tls
        with pytest.raises(RemoteError, match=r"certificate is not trusted: self.signed.*SSL_CERT_FILE"):
            reply_to(Endpoint("chat", server.url.replace("http:", "https:"), "toy", ""), [], 60)
