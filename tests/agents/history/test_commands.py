"""`history search` and `history forget`."""

import shutil
import time

import pytest

from agents.history.samples import ATLAS, HOSTS, ClaudeCode, Codex, notes, repository, said
from agents.in_process import cli, cli_json
from secondbrain import AmbiguousError, NotFoundError
from support import tree


@pytest.fixture
def talks(clone, tmp_path):
    other = repository(tmp_path / "other", "https://example.com/acme/borealis")
    ClaudeCode(clone, "old", int(time.time()) - 40 * 86_400).turn("The quokka tests are running.", "Good.").capture()
    Codex(clone, "new", int(time.time()) - 99).turn("Run tests with -k\n#slow.", "Exit code: 137").capture()
    Codex(other, "far", int(time.time()) - 3000).turn("The narwhal tests pass.", "Good.").capture()


def titles(page):
    return [hit.title.split()[1] for hit in page.results]


def test_search_ranks_and_filters_and_stays_apart_from_the_notes(talks, memory):
    memory.add("Wombat", "A wombat tests nothing.")
    assert titles(memory.history_search("which quokka tests run?"))[0] == "quokka"
    assert sorted(titles(memory.history_search("tests", project=ATLAS))) == ["quokka", "tests"]
    assert titles(memory.history_search("tests", source="claude-code")) == ["quokka"]
    assert memory.history_search("wombat").results == memory.search("narwhal").results == []


@pytest.mark.parametrize(
    ("phrase", "found"),
    [("run TESTS", 1), ("running tests", 0), ("-k #slow", 1), ("code: 13", 1), ("code 137", 0), ("%", 0), (":", 3)],
)
def test_an_exact_phrase_is_matched_letter_for_letter(phrase, found, talks, memory):
    assert len(memory.history_search(phrase, exact=True).results) == found


def test_exact_matches_come_latest_first_in_pages(talks, memory):
    first = memory.history_search("tests", exact=True, limit=2)
    rest = memory.history_search("tests", exact=True, offset=first.next_offset)
    assert (titles(first), titles(rest), rest.next_offset) == (["tests", "narwhal"], ["quokka"], None)
    assert [hit.snippet[slice(*hit.highlights[0])] for hit in first.results] == ["tests", "tests"]


def test_a_terminal_is_told_when_every_match_is_weak(talks):
    assert "weak matches" in cli("history", "search", "which whale lives in the Arctic?").stderr
    assert "weak matches" not in cli("history", "search", "narwhal").stderr


def test_an_empty_history_says_how_to_fill_it(home):
    assert "brain history index" in cli("history", "search", "anything").stdout
    assert cli_json("history", "forget", "--project", "atlas")["notes"] == 0
    assert not (home / ".secondbrain/history").exists()


@pytest.mark.parametrize(
    ("selectors", "left"),
    [
        ({"older_than_days": 30}, ["narwhal", "tests"]),
        ({"before": "last week"}, ["narwhal", "tests"]),
        ({"older_than_days": 0}, []),
        ({"project": "atlas"}, ["narwhal"]),
        ({"project": ATLAS, "older_than_days": 30}, ["narwhal", "tests"]),
        ({"project": "borealis", "older_than_days": 30}, ["narwhal", "quokka", "tests"]),
        ({"conversation": "far"}, ["quokka", "tests"]),
    ],
    ids=str,
)
def test_what_fits_every_selector_is_forgotten(selectors, left, talks, memory):
    assert memory.history_forget(**selectors).conversations == 3 - len(left)
    memory.history_index()
    assert sorted(titles(memory.history_search("tests"))) == left


def test_a_search_hit_names_its_conversation(talks, memory):
    (hit,) = memory.history_search("narwhal").results
    assert memory.history_forget(conversation=hit.id).paths == [hit.path]


def test_a_dry_run_and_a_refusal_change_nothing(talks, clone):
    before = notes()
    assert (
        "Would forget 2 notes of 2 conversations."
        in cli("history", "forget", "--project", ".", "--dry-run", cwd=clone).stdout
    )
    assert cli("history", "forget").returncode == 2
    assert cli("history", "forget", "--project", "").returncode == 1
    assert cli("history", "forget", "--older-than-days", "-1").returncode == 1
    assert notes() == before


def test_a_name_that_fits_two_projects_is_refused(talks, memory, tmp_path):
    Codex(repository(tmp_path / "fork", "https://example.com/me/atlas"), "fork").turn("a", "b").capture()
    with pytest.raises(AmbiguousError, match=r"example\.com/me/atlas"):
        memory.history_forget(project="atlas")


@pytest.mark.parametrize("host", HOSTS)
def test_what_is_forgotten_leaves_no_trace_and_does_not_come_back(host, clone, home, memory):
    Codex(clone, "another").turn("kept", "too").capture()
    talk = host(clone).turn("The axolotl is ill.", "Poor axolotl.").capture().turn("An axolotl?", "Yes.").capture()
    memory.history_forget(conversation=talk.conversation)
    for _ in range(2):
        talk.capture()
        memory.history_index()
        assert [name for name, data in tree(home / ".secondbrain", state=True).items() if b"axolotl" in data] == []
        shutil.rmtree(home / ".secondbrain/bookmarks")
    talk.turn("Something new.", "Yes.").capture()
    assert sorted(said()) == ["Something new.", "Yes.", "kept", "too"]


def test_the_old_days_of_a_conversation_go_and_its_recent_ones_stay(clone, memory):
    talk = Codex(clone, start=int(time.time()) - 40 * 86_400).turn("old", "older").capture()
    talk.seconds += 39 * 86_400
    talk.turn("new", "newer").capture()
    memory.history_forget(older_than_days=30)
    talk.turn("newest", "yes").capture()
    assert said() == ["new", "newer", "newest", "yes"]


def test_show_reads_a_hit_by_its_path_or_id_whole_or_in_parts(talks, memory):
    (hit,) = memory.history_search("narwhal").results
    whole = "**User:**\n> The narwhal tests pass.\n\n**Agent:**\n> Good."
    assert memory.history_show(hit.id).content == whole
    first = cli_json("history", "show", hit.path, "--max-chars", 20)
    rest = cli_json("history", "show", hit.path, "--offset", first["next_offset"])
    assert (first["content"] + rest["content"], rest["next_offset"]) == (whole, None)
    printed = cli("history", "show", hit.id).stdout
    assert whole in printed
    assert "sb_msgids" not in printed


def test_show_reads_no_note_and_points_to_the_search_of_the_history(memory, home):
    memory.add("Wombat", "A wombat tests nothing.")
    for ref in ("Wombat", "../okf/Wombat.md"):
        done = cli("history", "show", ref)
        assert (done.returncode, done.stdout) == (1, "")
        assert "brain history search" in done.stderr
    assert not (home / ".secondbrain/history").exists()


def test_a_miss_in_the_history_advises_searching_the_history(talks, memory):
    with pytest.raises(NotFoundError, match="brain history search"):
        memory.history_show("nothing of the kind")
