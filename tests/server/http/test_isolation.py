"""What a key must not reach leaves no mark on any answer: every route is asked before it exists, and again after."""

import json
from contextlib import suppress

import pytest

from fake_models import chat_reply, fake_models
from search.semantic.toy_model import QUESTION, embeddings, sent
from secondbrain import Brain, RefusedError
from secondbrain.server.http import rest
from secondbrain.server.mcp.tools import TOOLS
from support import holds, tree, write

NAMES = ["Zebra", "Zebras", "Gone zebra", "Atlas", "Handmade.0123abcd.conflict.md"]
ASKING = {
    "text": "zebra ledger",
    "query": "zebra ledger",
    "subject": "Ada",
    "name": "ask",
    "content": "zebra ledger [[Zebra]]",
}


@pytest.fixture(autouse=True)
def chat(monkeypatch):
    with fake_models(lambda request: chat_reply(json.dumps(request.json["messages"]))) as fake:
        monkeypatch.setenv("SECONDBRAIN_CHAT_URL", fake.url)
        monkeypatch.setenv("SECONDBRAIN_CHAT_MODEL", "echo")
        yield fake


def calls(params, extra):
    """One set of arguments for each name that a note might be known by."""
    given = {name: ASKING[name] for name in params if name in ASKING and name not in extra}
    given |= {name: True for name in params if name in ("private", "archived")}
    return [given | {"ref": name} for name in NAMES] if "ref" in params else [given]


def everything(client):
    seen = {}
    for path, commands in rest.build_routes().values():
        if (command := commands.get("GET")) and path not in (rest.NOTE, "/api/reindex"):
            optional = [param.name for param in command.params if param.name == "subject" and not param.required]
            for given in calls([param.name for param in command.params], optional):
                seen[f"{path} {given}"] = client.get(path, **given).json
    next(answer for name, answer in seen.items() if name.startswith("/api/stats")).pop("requests")
    for name, tool in TOOLS.items():
        for given in calls(tool.params, ["subject"])[:1] if tool.command.read_only else ():
            seen[f"{name} {given}"] = client.rpc("tools/call", name=name, arguments=given).json
    for name in NAMES:
        seen[f"resource {name}"] = client.rpc("resources/read", uri=f"brain://note/{name}").json
    for method in ("resources/list", "tools/list", "prompts/list"):
        seen[method] = client.rpc(method).json
    seen["prompt"] = client.rpc("prompts/get", name="ask", arguments={"input": ASKING["content"]}).json
    seen["workflow"] = client.post("/api/workflow", name="ask", content=ASKING["content"], private=True).json
    seen["trash"] = client.get("/api/list", deleted=True, private=True).json
    seen["chat"] = client.post("/v1/chat/completions", messages=[{"role": "user", "content": "zebra"}]).json
    return seen


def fill(brain, **marks):
    brain.add("Zebra", "The zebra ledger. [[Atlas]]", collection="Therapy", subject="Ada", **marks)
    brain.update("Zebra", affect={"emotion": "fear"})
    brain.supersede("Zebra", "The new zebra ledger, see [[Atlas]].")
    brain.add("Gone zebra", "zebra", **marks)
    brain.delete("Gone zebra")
    brain.add("Purged", "zebra", **marks)
    brain.delete("Purged", hard=True)


@pytest.mark.parametrize(
    "encrypted", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["in the clear", "encrypted"]
)
def test_a_key_without_private_notes_learns_nothing_of_them(client_for, brain, vault, home, encrypted):
    if encrypted:
        pytest.importorskip("cryptography")
        brain.crypto_init()
    brain.add("Atlas", "A ledger.")
    reader = client_for(read_only=True)
    before = everything(reader)
    fill(brain, tags=["private"])
    write(vault, "Handmade.md", "zebra #psych [[Atlas]]\n")
    write(vault, "Handmade.0123abcd.conflict.md", "An older zebra, without the mark.\n")
    write(vault, "Broken.md", "---\ntags: [private\n---\nzebra\n")
    with suppress(OSError):  # not every system takes a name that is not UTF-8
        write(vault, "Zebra \udcff.md", "#private\n")
    write(home, ".secondbrain/history/Monday.md", "zebra ledger #private\n")
    assert everything(reader) == before
    assert "new zebra ledger" in client_for(private=True).get("/api/recall-subject", subject="Ada").text
    assert all("A ledger." in str(before[route]) for route in ("prompt", "workflow"))


def test_a_note_that_turns_private_by_hand_takes_its_commits_and_conflicts_along(client_for, brain, vault):
    brain.add("Zebra", "Stripes.")
    write(vault, "Zebra.0123abcd.conflict.md", "Spots.\n")
    client = client_for()
    assert all("Zebra" in client.get(path).text for path in ("/api/log", "/api/conflicts", "/api/list"))
    write(vault, "Zebra.md", (vault / "Zebra.md").read_text() + "#private\n")
    assert [client.get(path).json["results"] for path in ("/api/log", "/api/conflicts", "/api/list")] == [[]] * 3
    assert client.get("/api/show", ref="Zebra.0123abcd.conflict.md").status == 404


def test_a_key_without_private_notes_changes_none(client_for, brain, vault):
    brain.add("Atlas", "A ledger.")
    secret = brain.add("Zebra", "The zebra likes [[Atlas]].", tags=["private"])
    commit, client, held = brain.log().results[0].id, client_for(), tree(vault)["Zebra.md"]
    for ref in ("Zebra", secret.id, secret.path):
        for path, body in {
            "update": {"content": "x"},
            "append": {"content": "x"},
            "supersede": {"content": "x"},
            "rename": {"title": "x"},
            "delete": {"hard": True},
            "archive": {},
            "verify": {},
        }.items():
            assert client.post(f"/api/{path}", ref=ref, **body).failure == (404, "not_found")
        assert client.post("/api/relate", source="Atlas", target=ref).failure == (404, "not_found")
        assert client.post("/api/add", title="New", supersedes=ref).failure == (404, "not_found")
    assert client.post("/api/undo", commit=commit).failure == (404, "not_found")
    renamed = client.post("/api/rename", ref="Atlas", title="Globe").json
    assert renamed["warnings"] == []
    assert client.post("/api/archive", older_than_days=0, private=True, tag="private").json["notes"] == 0
    twin = client.post("/api/add", title="Zebra", content=secret.content).json
    assert (twin["similar"], twin["id"] == secret.id) == ([], False)
    assert [client.post("/api/undo", commit=one["commit"]).json["action"] for one in (twin, renamed)] == [
        "add",
        "rename",
    ]
    assert client.post("/api/undo").status == 404
    assert client.post("/api/undo", commit=brain.log().results[-1].id).json["paths"] == ["Atlas.md"]
    assert tree(vault) == {"Zebra.md": held}


def test_a_key_without_private_notes_makes_none_and_deletes_nothing_for_good(client_for, vault):
    write(vault, "Atlas.md", "A ledger.\n")
    client = client_for()
    assert client.post("/api/add", title="Mood", type="Episode").failure == (403, "forbidden")
    assert client.post("/api/append", ref="Atlas", content="#private").failure == (403, "forbidden")
    assert client.post("/api/delete", ref="Atlas", hard=True).failure == (403, "forbidden")
    assert tree(vault) == {"Atlas.md": b"A ledger.\n"}


def test_a_key_without_private_notes_supersedes_only_what_it_sees(client_for, brain, vault):
    secret, client = brain.add("Zebra", "Stripes.", tags=["private"]), client_for()
    write(vault, "Atlas.md", "A ledger.\n")
    write(vault, "Heir.md", "---\nsb_supersedes: '[[Long gone]]'\n---\n")
    for name in (secret.id, "[[Zebra]]", "[[No such note]]"):
        assert client.post("/api/add", title="New", set={"sb_supersedes": name}).failure == (403, "forbidden")
        assert client.tool("brain_update", ref="Atlas", set={"sb_supersedes": name})["error"]["code"] == "forbidden"
    assert brain.show("Zebra").flags == ["private"]
    assert client.post("/api/supersede", ref="Atlas", content="A new ledger.").status == 200
    assert client.post("/api/append", ref="Heir", content="More.").status == 200


def test_what_chat_keeps_does_not_tell_which_names_are_private(client_for, brain):
    brain.add("Zebra", "Stripes.", tags=["private"])
    client = client_for()

    def is_kept(word, name, with_tool):
        said = [{"role": "user", "content": word}, {"role": "tool", "content": name}]
        client.post("/v1/chat/completions", messages=said if with_tool else [said[0] | {"content": f"{word} {name}"}])
        return bool(client.get("/api/history/search", text=word, exact=True).paths)

    assert [is_kept("walrus", "Zebra.md", False), is_kept("heron", "Other.md", False)] == [True, True]
    assert [is_kept("badger", "Zebra.md", True), is_kept("lemur", "Other.md", True)] == [False, False]


def test_search_by_meaning_gives_nothing_away(client_for, brain, monkeypatch):
    with fake_models(embeddings) as model:
        for name, value in {"URL": model.url, "MODEL": "toy", "TIMEOUT": "60"}.items():
            monkeypatch.setenv(f"SECONDBRAIN_EMBEDDING_{name}", value)
        brain.add("Mornings", "I commute by bicycle.")
        brain.embed()
        reader = client_for(read_only=True)
        before = reader.get("/api/search", text=QUESTION, private=True)
        brain.add("Zebra", "The zebra and its commute by bicycle.", tags=["private"])
        brain.embed(full=True)  # so that the key's vectors are copied anew, from a cache with the private note's
        model.requests.clear()
        assert reader.get("/api/search", text=QUESTION, private=True).json == before.json
        assert (before.paths, sent(model)) == (["Mornings.md"], [QUESTION])
        assert client_for("ada", private=True).get("/api/search", text=QUESTION, private=True).paths == []


def test_a_public_note_may_take_an_encrypted_notes_title_and_both_can_be_read(client_for, brain):
    pytest.importorskip("cryptography")
    brain.crypto_init()
    secret = brain.add("Zebra", "Secret.", tags=["private"])
    twin = client_for().post("/api/add", title="Zebra", content="Public.").json
    assert twin["path"] == "Zebra.md"
    assert [brain.show(note_id).content for note_id in (secret.id, twin["id"])] == ["Secret.", "Public."]


def test_a_hard_delete_reaches_the_public_index_at_once(client_for, brain, home):
    brain.add("Zebra", "Stripes.")
    assert client_for().get("/api/list").paths == ["Zebra.md"]
    brain.delete("Zebra", hard=True)
    assert not holds(home, "stripes")


def test_no_one_can_fill_the_public_index_with_private_notes(client_for, home, vault):
    client_for().get("/api/list")
    [index] = home.rglob("*.public.db")
    with pytest.raises(RefusedError, match="free of private notes"):
        Brain(vault, index).list()


def test_two_users_learn_and_change_nothing_of_each_other(client_for, home, vault, monkeypatch):
    monkeypatch.setenv("SECONDBRAIN_BUNDLE", str(vault))
    monkeypatch.setenv("SECONDBRAIN_DB", str(home / "server.db"))
    writers = {user: client_for(user, private=True) for user in ("ada", "bob", None)}
    reader = client_for("bob", private=True, read_only=True)
    writers["bob"].post("/api/add", title="Atlas", content="A ledger.")
    before = everything(reader)
    for user in ("ada", None):
        note = writers[user].post("/api/add", title="Zebra", content="The zebra ledger. [[Atlas]]", subject="Ada").json
        writers[user].post("/v1/chat/completions", messages=[{"role": "user", "content": "a zebra ledger"}])
        assert len(writers[user].get("/api/history/search", text="zebra").paths) == 1
        commit = writers[user].get("/api/log").json["results"][0]["id"]
        assert writers["bob"].post("/api/undo", commit=commit).status == 404
        for ref in (note["id"], "../../ada/okf/Zebra.md", str(vault / "Zebra.md")):
            assert writers["bob"].post("/api/delete", ref=ref, hard=True).status == 404
    assert everything(reader) == before
    assert not holds(home / ".secondbrain/users/bob", "zebra")
    assert writers["ada"].get("/api/show", ref="Atlas").status == 404


def test_each_user_encrypts_with_a_key_of_their_own(client_for, home, monkeypatch):
    pytest.importorskip("cryptography")
    ada, own = client_for("ada", private=True), home / ".secondbrain/users/ada"
    with monkeypatch.context() as patch:
        patch.setenv("SECONDBRAIN_HOME", str(own))
        with Brain() as hers:
            key = hers.crypto_init().key
    monkeypatch.setenv("SECONDBRAIN_KEY_FILE", str(home / "server.key"))
    with Brain() as servers:
        servers.crypto_init()
    ada.post("/api/add", title="Zebra", content="Stripes.", tags=["private"])
    [envelope] = (own / "okf/private").iterdir()
    assert key in envelope.read_text()
    assert ada.get("/api/show", ref="Zebra").json["content"] == "Stripes."
