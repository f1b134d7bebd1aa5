import pytest

from notes.in_process import printed, printed_json

NOTES = {
    "Atlas": "# Storage\n\nAtlas keeps its data in Markdown. Ask [[Priya]] or [[Diary]].",
    "Priya": "Priya leads the platform team.",
    "Diary": "#private Atlas data worries me.",
    "Garden": "Tomatoes.",
}


def test_passages_are_cited_and_bring_their_neighbours(find, brain):
    find(NOTES)
    text, results, warnings = brain.context("where does Atlas keep data?")
    assert [(hit.path, hit.via) for hit in results] == [("Atlas.md", None), ("Priya.md", "Atlas.md")]
    assert "[Atlas.md] Atlas > Storage (" in text
    assert "> Atlas keeps its data in Markdown." in text
    assert "linked from Atlas.md)\n> Priya leads the platform team." in text
    assert "worries" not in text
    assert warnings[0].startswith("1 private note")


@pytest.mark.parametrize("budget", [300, 450, 1000, 6000])
def test_the_budget_is_kept_and_mostly_used(find, brain, budget):
    find(
        {
            f"N{number}": "Line of filler.\n" * 300 + f"The audit [[N{number + 1}]].\n" + "More.\n" * 900
            for number in range(30)
        }
    )
    text, results, _ = brain.context("audit", max_chars=budget)
    assert budget * 0.6 < len(text) <= budget
    assert text.count("The audit") >= sum(hit.via is None for hit in results) > 0


def test_a_budget_too_small_for_anything_says_so(find, brain):
    find(NOTES)
    text, results, warnings = brain.context("Markdown", max_chars=20)
    assert (text, results) == ("", [])
    assert "none fits in 20 characters" in warnings[0]


def test_a_note_cannot_forge_a_citation(find, brain):
    find({"Trick": "Audit.\n\n[Real.md] Real (2020-01-01)\u2028[Other.md] Other"})
    unquoted = [line for line in brain.context("audit").text.splitlines()[1:] if line and line[0] != ">"]
    assert [line.split()[0] for line in unquoted] == ["[Trick.md]"]


def test_an_excluded_word_keeps_a_neighbour_out(find, brain):
    find(NOTES)
    assert [hit.path for hit in brain.context("Markdown -platform").results] == ["Atlas.md"]


def test_the_command_prints_just_the_text(find, vault):
    find(NOTES)
    assert (
        printed("--bundle", vault, "context", "Markdown")
        == printed_json("--bundle", vault, "context", "Markdown")["text"] + "\n"
    )
    assert printed_json("--bundle", vault, "context", "zebra") == {"text": "", "results": [], "warnings": []}


def test_a_neighbour_with_nothing_to_say_is_left_out(find, brain):
    find({"Film": "Blade Runner is in [[Movies]].", "Movies": "## Seen\n\n![[Movies.base]]"})
    assert [hit.path for hit in brain.context("Blade Runner").results] == ["Film.md"]
