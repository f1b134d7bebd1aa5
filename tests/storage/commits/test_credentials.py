"""No write brings a credential into a note, but for a person's into a private one."""

import json

import pytest

from fake_models import chat_reply, fake_models
from secondbrain import Brain
from secondbrain.core.errors import RefusedError
from support import tree, write

KEY = "sk_" + "live_" + "4eC39HqLyjWDarjtT1zdp7dc"
OTHER_KEY = "gh" + "p_" + "R8d2kQ7vXm1LpZ4tNw9cYb3HsJf6Ae0UoGi5"
WRITES = {
    "body": lambda brain: brain.add("Billing", f"Use {KEY} here."),
    "title": lambda brain: brain.add(f"Key {KEY}", "text"),
    "description": lambda brain: brain.add("Billing", description=KEY),
    "field": lambda brain: brain.update("Kiwi", set={"remark": KEY}),
    "collection": lambda brain: brain.update("Kiwi", collection=KEY),
    "update": lambda brain: brain.update("Kiwi", content=KEY),
    "rename": lambda brain: brain.rename("Kiwi", KEY),
    "append": lambda brain: brain.append("Kiwi", KEY),
    "supersede": lambda brain: brain.supersede("Kiwi", KEY),
    "reinforce": lambda brain: brain.reinforce("Kiwi", KEY),
}


@pytest.fixture
def agent(vault):
    with Brain(vault, actor="claude-code/2") as opened:
        yield opened


@pytest.mark.parametrize("name", WRITES)
def test_a_credential_is_refused_in_any_part_of_a_note_and_not_echoed(agent, vault, name):
    write(vault, "Kiwi.md", "fruit\n")
    with pytest.raises(RefusedError, match="Nothing was saved") as refusal:
        WRITES[name](agent)
    assert KEY[8:] not in str(refusal.value)
    assert tree(vault, state=True) == {"Kiwi.md": b"fruit\n"}


@pytest.mark.parametrize("has_key", [False, True])
def test_only_a_person_may_keep_one_and_only_in_a_private_note(brain, agent, has_key):
    if has_key:
        pytest.importorskip("cryptography")
        brain.crypto_init()
    with pytest.raises(RefusedError, match="--private"):
        brain.add("Billing", KEY)
    with pytest.raises(RefusedError):
        agent.add("Billing", KEY, tags=["private"])
    brain.add("Billing", KEY, tags=["private"])
    assert agent.append("Billing", "Renewed in May.").commit
    with pytest.raises(RefusedError):
        agent.append("Billing", OTHER_KEY)


def test_a_note_that_holds_one_already_can_be_imported_edited_moved_and_brought_back(agent, tmp_path):
    write(tmp_path / "source", "Billing.md", f"Use {KEY}\n")
    agent.import_(tmp_path / "source")
    agent.append("Billing", "Renewed in May.")
    agent.rename("Billing", "Payments")
    agent.delete("Payments")
    agent.restore("Payments")
    agent.update("Payments", content="It is in the password manager.")
    agent.undo()
    assert KEY in agent.show("Payments").content


def test_a_lesson_that_a_model_wrote_is_refused_though_a_person_ran_the_workflow(brain, vault, monkeypatch):
    answer = json.dumps([{"title": "Billing", "type": "Note", "content": f"Use {KEY} here."}])
    with fake_models(lambda request: chat_reply(answer)) as server:
        monkeypatch.setenv("SECONDBRAIN_CHAT_URL", server.url)
        monkeypatch.setenv("SECONDBRAIN_CHAT_MODEL", "tiny")
        with pytest.raises(RefusedError, match="Nothing was saved"):
            brain.workflow("learn", "Our retro.", run=True)
    assert tree(vault) == {}
