"""What search, context and the hook find by meaning, and who may see what."""

import json
import random
from pathlib import Path

import pytest

from agents.history.samples import ClaudeCode, repository
from search.semantic.toy_model import QUESTION, embeddings, sent
from secondbrain import RELEVANT, Brain
from secondbrain.agents.hooks.event import Event
from secondbrain.agents.hooks.recall import Recall
from secondbrain.core.config import Config
from secondbrain.storage.index.sketches import rank_positions
from secondbrain.storage.vectors import cache, packing
from support import cli, paths, write

TWIN = "I commute by bicycle."


def offered(vault, prompt):
    return Recall(Config(bundle=str(vault)), Event("UserPromptSubmit", "", "", "", "", {"prompt": prompt})).context()


def test_a_note_is_found_by_meaning_on_every_surface(embedded, vault):
    assert paths(embedded.search(QUESTION, min_score=RELEVANT)) == ["Mornings.md"]
    assert paths(embedded.recall(QUESTION))[0] == "Mornings.md"
    assert f"> {TWIN}" in embedded.context(QUESTION).text
    assert f"> {TWIN}" in offered(vault, QUESTION)
    call = {"name": "brain_search", "arguments": {"query": QUESTION}}
    opening = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}) + "\n"
        for method, params in (("initialize", opening), ("tools/call", call))
    ]
    assert TWIN in cli("--bundle", vault, "mcp", stdin="".join(messages).encode()).stdout


@pytest.mark.parametrize("prompt", ["fix the failing unit test", "explain quantum tunnelling", "do it"])
def test_the_hook_is_silent_on_other_things(embedded, vault, prompt):
    assert offered(vault, prompt) == ""


def test_with_no_weight_nothing_is_sent(embedded, server, monkeypatch):
    monkeypatch.setenv("SECONDBRAIN_EMBEDDING_WEIGHT", "0")
    assert (paths(embedded.search(QUESTION)), server.requests) == ([], [])


def test_a_title_stays_first_and_a_relevant_word_stays_relevant(embedded):
    assert embedded.search("Garden").results[0].score == 1
    embedded.add("Build", "It fails with E05.")  # too short a word for the toy model
    assert "Build.md" in paths(embedded.search("E05", min_score=RELEVANT))


@pytest.mark.parametrize(
    ("head", "hides", "shows"),
    [
        ("tags: [private]", {}, {"private": True}),
        ("sb_archived: true", {}, {"archived": True}),
        ("sb_valid_to: 2020-01-01", {}, {"as_of": "2019-01-01"}),
        ("sb_project: atlas", {"project": "."}, {"project": "atlas"}),
        ("type: Habit", {"type": "Note"}, {"type": "Habit"}),
        ("tags: [sport]", {"tag": "habit"}, {"tag": "sport"}),
        ("created: 2001-01-01", {"since": "2002-01-01"}, {"until": "2002-01-01"}),
    ],
)
def test_filters_hold_for_a_note_that_only_meaning_finds(embedded, vault, head, hides, shows):
    write(vault, "Twin.md", f"---\n{head}\n---\n{TWIN}")
    embedded.embed()
    assert "Twin.md" not in paths(embedded.search(QUESTION, **hides))
    assert "Twin.md" in paths(embedded.search(QUESTION, **shows))


def test_phrases_exclusions_and_the_trash_hold_too(embedded):
    embedded.add("Twin", f"{TWIN} Red wine.")
    assert paths(embedded.search(f'{QUESTION} "red wine"')) == ["Twin.md"]
    assert "Twin.md" not in paths(embedded.search(f"{QUESTION} -wine"))
    embedded.delete("Mornings")
    assert paths(embedded.search(QUESTION, min_score=0.3)) == ["Twin.md"]


@pytest.mark.slow
def test_a_narrow_filter_reaches_past_many_nearer_notes_and_pages_do_not_overlap(brain, vault, server):
    for number in range(200):
        write(vault, f"{number}.md", TWIN if number % 2 else f"{TWIN} Helmet.")
    for number in range(400):
        write(vault, f"e{number}.md", "Entry")
    write(vault, "Far/Away.md", f"{TWIN} Rain often spoils that.")
    brain.embed()
    assert paths(brain.search(QUESTION, collection="Far")) == ["Far/Away.md"]
    hits, offset = [], 0
    while offset is not None:
        page = brain.search(f"{QUESTION} helmet", offset=offset, limit=40)
        hits, offset = hits + page.results, page.next_offset
    assert len({hit.path for hit in hits}) == len(hits) >= 100
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_the_snippet_is_the_passage_that_was_near(embedded):
    embedded.add("Year", f"# Spring\n\n{'Seeds sprout slowly. ' * 40}\n\n# Health\n\nMy doctor treats the illness.")
    hit = embedded.search("physician ailment").results[0]
    assert (hit.heading, "My doctor" in hit.snippet, "Seeds" in hit.snippet) == ("Health", True, False)


@pytest.mark.parametrize("dimensions", [20, 384, 1536])
def test_the_scan_ranks_a_near_vector_first(dimensions):
    pick = random.Random(1)
    vectors = [[pick.gauss(0, 1) for _ in range(dimensions)] for _ in range(49)]
    scores = packing.score_sketches(vectors[7], b"".join(map(packing.make_sketch, vectors)))
    order = list(rank_positions(scores))
    assert (order[0], sorted(order)) == (7, list(range(49)))


@pytest.mark.usefixtures("far_away")
def test_private_notes_and_questions_leave_only_by_consent(embedded, server):
    embedded.add("Clinic", "My doctor treats the illness.", tags=["private"])
    embedded.search("anything")
    report, page = embedded.embed(), embedded.search("doctor", private=True)
    assert (report.held_back, paths(page), "doctor" in str(sent(server))) == (1, ["Clinic.md"], False)
    assert all("brain config send_private true" in result.warnings[-1] for result in (report, page))
    embedded.config("send_private", "true")
    assert paths(embedded.search("physician ailment", private=True))[0] == "Clinic.md"


@pytest.mark.usefixtures("far_away")
def test_a_note_made_private_during_a_run_is_not_sent(brain, vault, server):
    def marking(request, answer=server.answer):
        write(vault, "Clinic.md", "My doctor. #private")
        return answer(request)

    write(vault, "Clinic.md", "My doctor.")
    server.answer = marking
    assert (brain.embed().held_back, "doctor" in str(sent(server))) == (1, False)


@pytest.mark.usefixtures("far_away")
# With 40 notes ahead of it, the note is in the next batch. With 70, it is among those that are read later.
@pytest.mark.parametrize("ahead", [40, pytest.param(70, marks=pytest.mark.slow)])
@pytest.mark.parametrize("change", ["private", "sealed", "purged", "trashed"])
def test_a_note_withdrawn_while_others_are_being_sent_is_not_sent(brain, vault, server, ahead, change):
    def withdrawing(request):
        if b"Entry" in request.body:
            server.answer = embeddings
            with Brain(vault) as other:
                if change in ("private", "sealed"):
                    other.update("Zurich", tags=["private"])
                else:
                    other.delete("Zurich", hard=change == "purged")
                other.search("anything")  # which brings the cache in line with the index
        return embeddings(request)

    if change == "sealed":
        pytest.importorskip("cryptography")
        brain.crypto_init()
    for number in range(ahead):
        write(vault, f"{number}.md", f"Entry {number}")
    brain.reindex()
    brain.add("Zurich", "My doctor.")
    server.answer = withdrawing
    assert (brain.embed().embedded, "doctor" in str(sent(server))) == (ahead, False)


@pytest.mark.usefixtures("far_away")
def test_a_note_that_a_wider_rule_makes_private_is_held_back(brain, server, monkeypatch):
    brain.add("Clinic", "My doctor.", tags=["health"])
    brain.embed(dry_run=True)
    monkeypatch.setattr("secondbrain.storage.okf.privacy._has_private_tag", lambda text: "health" in text)
    brain.reindex(full=True)
    assert (brain.embed().held_back, "doctor" in str(sent(server))) == (1, False)


@pytest.mark.usefixtures("far_away")
def test_a_prompt_leaves_only_by_consent(embedded, server, vault):
    assert "renews in May" in offered(vault, "When does the Acme retainer renew?")
    assert server.requests == []
    embedded.config("send_prompts", "true")
    assert TWIN in offered(vault, QUESTION)


@pytest.mark.usefixtures("far_away")
def test_a_prompt_leaves_without_its_private_parts(embedded, server, vault):
    embedded.config("send_prompts", "true")
    filler = "and so on " * 150
    offered(vault, "Which retainer? password: hunter2hunter2")
    assert "retainer" in str(sent(server))
    offered(vault, f"Which retainer? {filler} <private>{filler} walrus</private>")
    assert not any(word in str(sent(server)) for word in ("walrus", "hunter2"))
    server.requests.clear()
    offered(vault, f"Which retainer? {filler} #private {filler}")
    assert server.requests == []


@pytest.mark.usefixtures("far_away")
def test_conversations_and_questions_about_them_leave_only_by_consent(server, tmp_path):
    ClaudeCode(repository(tmp_path / "clone")).turn(TWIN, "Noted.").capture()
    (conversation,) = Path(Config().history.bundle).glob("*/**/*.md")
    for folder in (Config().history.bundle, conversation.parent):
        with Brain(folder) as by_its_folder:
            assert by_its_folder.embed().embedded == 0
    with Brain() as brain:
        assert "send_history" in brain.embed().warnings[0]
        page = brain.history_search("bicycle")
        assert (len(page.results), "send_history" in page.warnings[0], "bicycle" in str(sent(server))) == (
            1,
            True,
            False,
        )
        brain.config("send_history", "true")
        assert brain.embed().passages > 0
        assert "bicycle" in brain.history_search(QUESTION).results[0].snippet
        brain.history_forget(conversation="talk-1")
    with cache.open_cache(*cache.list_caches(Config().history.db), 1) as left:
        assert left.size() == (0, 0)
