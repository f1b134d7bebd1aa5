"""A verification covers the text that was verified."""

import pytest

from secondbrain import Brain, RefusedError
from support import write

WITHOUT_HASH = "verified: {by: human:ada, at: 2020-02-01T10:00:00Z}\n"
OURS = "sb_created: 2020-01-01T00:00:00Z\ngenerated: {by: a/1, at: 2020-01-01T00:00:00Z}\n"
BODY = "Ada works at [[Acme]].\n\nSee [it](Acme.md) and [[Fact]].\n"


def is_reviewed(brain, ref="Fact"):
    note = brain.show(ref)
    [hit] = [hit for hit in brain.list(archived=True, private=True).results if hit.path == note.path]
    assert hit.flags == note.flags
    return "human-reviewed" in note.flags


@pytest.fixture(params=["hashed", "ours from 0.1.0", "from another program"])
def fact(request, vault):
    head = {"hashed": OURS, "ours from 0.1.0": OURS + WITHOUT_HASH}.get(request.param, WITHOUT_HASH)
    write(vault, "Acme.md", "A firm.")
    file = write(vault, "Fact.md", f'---\nemployer: "[[Acme]]"\n{head}---\n{BODY}')
    if request.param == "hashed":
        with Brain(vault, actor="human:ada") as person:
            person.verify("Fact")
    return file


@pytest.mark.parametrize(
    "change",
    [{"content": BODY.replace("[[Acme]]", "[[Initech]]")}, {"set": {"employer": "none"}}, {"description": "Fired."}],
    ids=["link", "property", "description"],
)
def test_an_agents_edit_ends_a_verification_and_an_undo_brings_it_back(brain, fact, change):
    assert "human-reviewed" not in brain.update("Fact", **change).flags
    assert not is_reviewed(brain)
    brain.undo()
    assert is_reviewed(brain)


def test_a_later_rename_or_an_agents_check_does_not_revive_it(brain, fact):
    brain.append("Fact", "She left.")
    brain.rename("Acme", "Acme Ltd")
    assert brain.verify("Fact").flags == ["machine-confirmed"]


def test_filing_a_note_and_mending_its_links_keep_a_verification(brain, fact):
    brain.rename("Acme", "Acme Ltd")
    brain.update("Fact", collection="People", add_tags="work", stale_after="2999-01-01")
    brain.relate("Fact", "Acme Ltd")
    brain.rename("Fact", "Job")
    brain.archive("Job")
    brain.delete("Job")
    assert brain.restore("Job").content == "Ada works at [[Acme Ltd]].\n\nSee [it](../Acme%20Ltd.md) and [[Job]]."
    assert is_reviewed(brain, "Job")


@pytest.mark.parametrize("fact", ["hashed"], indirect=True)
def test_an_editor_ends_it_by_changing_words_but_not_line_ends(brain, fact):
    fact.write_bytes(b"\xef\xbb\xbf" + fact.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert is_reviewed(brain)
    fact.write_bytes(fact.read_bytes().replace(b"works", b"worked"))
    assert not is_reviewed(brain)


@pytest.mark.parametrize(
    ("verified", "counts"),
    [("2020-03-01T12:00:00", True), ("2020-03-01T11:59:59", False), ("2020-03-01", True), ("2020-02-29", False)],
)
def test_one_without_a_hash_counts_unless_the_note_changed_later(brain, vault, verified, counts):
    head = f"generated: {{by: a/1, at: 2020-03-01T12:00:00}}\nverified: {{by: human:ada, at: {verified}}}"
    write(vault, "Fact.md", f"---\n{head}\n---\nText.")
    assert is_reviewed(brain) == counts


def test_verifying_raises_the_tier_and_changes_nothing_else(brain, vault):
    note = brain.add("Fact", "text", stale_after="2020-01-01")
    checked = brain.verify("Fact")
    assert (checked.flags, "still stale" in checked.warnings[0]) == (["stale", "machine-confirmed"], True)
    with Brain(vault, actor="human:ada") as person:
        person.verify("Fact")
        reviewed = person.verify("Fact", stale_after="in 6 months")
    assert [event["by"] for event in reviewed.metadata["verified"]] == ["process:python", "human:ada"]
    assert (reviewed.flags, reviewed.metadata["generated"]) == (["human-reviewed"], note.metadata["generated"])
    write(vault, "Own.md", "---\nverified: true\n---\n")
    with pytest.raises(RefusedError, match="for something else"):
        brain.verify("Own")
