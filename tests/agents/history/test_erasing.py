"""A note that is deleted for good is forgotten in the history too."""

import shutil
import time

import pytest

from agents.history.samples import HOSTS, ClaudeCode, Codex, notes, said
from agents.in_process import cli
from secondbrain.agents.history.fact_matching import Facts, extract_statements
from support import tree, write

LOCKER = "Locker", "The gym locker code is 4417."


def holding(home, word):
    return [name for name, data in tree(home / ".secondbrain", state=True).items() if word in data]


@pytest.mark.parametrize("host", HOSTS)
def test_the_fact_goes_for_good_and_the_rest_of_the_conversation_stays(host, clone, home, memory):
    memory.add(*LOCKER)
    talk = host(clone).turn("My locker code is 4417. Now fix the build.", "Saved 4417.\n\nThe build is fixed.")
    talk.turn("Is the code tidy?", "Yes.").capture()
    (warning,) = memory.delete("Locker", hard=True).warnings
    assert warning == "What it said is forgotten in the work history too, in 1 conversation."
    left = ["[forgotten] Now fix the build.", "[forgotten]\n\nThe build is fixed.", "Is the code tidy?", "Yes."]
    for lost in ("bookmarks", "history"):
        assert (said(), holding(home, b"is 4417"), holding(home, b"locker")) == (left, [], [])
        shutil.rmtree(home / ".secondbrain" / lost)
        memory.history_index()
    assert said() == left


def test_the_turn_that_deletes_it_does_not_save_it_but_a_later_one_may(clone, memory):
    memory.add(*LOCKER)
    talk = ClaudeCode(clone, start=int(time.time()) - 60)
    talk.user("Forget that my locker code is 4417.")
    assert cli("delete", "Locker", "--hard").stderr == ""
    talk.agent("I no longer know 4417.")
    talk.seconds += 120
    talk.turn("On second thought, my locker code is 4417.", "Fine.").capture()
    assert said() == ["[forgotten]", "[forgotten]", "On second thought, my locker code is 4417.", "Fine."]


def test_an_answer_that_was_drawn_from_the_note_goes(clone, memory):
    memory.add(*LOCKER)
    Codex(clone).turn("Read it out.", "It is 4417.", "brain_show", {"ref": "Locker"}, "ok").capture()
    memory.delete("Locker", hard=True)
    assert said() == ["Read it out.", "[forgotten]"]


@pytest.mark.parametrize(("answer", "left"), [("It is 4417.", ["[forgotten]"] * 2), ("No idea.", None)])
def test_a_question_goes_only_with_an_answer_that_gives_the_fact(answer, left, clone, memory):
    memory.add(*LOCKER)
    Codex(clone).turn("What is my locker code?", answer).capture()
    memory.delete("Locker", hard=True)
    assert said() == (left or ["What is my locker code?", answer])


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "call", [("brain_add", {"title": "State library"}), ("Bash", {"command": 'brain add "State library" ...'})]
)
def test_the_turn_in_which_it_was_saved_goes_though_it_has_few_of_its_words(host, call, clone, memory):
    memory.add("State library", "Shopfront keeps client state in Zustand, as it needs less boilerplate.")
    host(clone).turn("zustand", "Moved the cart to Zustand. Tests pass.", *call, "ok").capture()
    memory.delete("State library", hard=True)
    assert said() == ["[forgotten]", "[forgotten] Tests pass."]


def test_a_note_that_was_never_said_changes_nothing(clone, memory):
    memory.add(*LOCKER)
    Codex(clone).turn("Is the gym open?", "The code of conduct says so.").capture()
    before = notes()
    assert memory.delete("Locker", hard=True).warnings == []
    assert notes() == before


def test_a_conversation_that_was_edited_by_hand_keeps_the_edit(clone, home, memory):
    memory.add(*LOCKER)
    Codex(clone).turn("My locker code is 4417.", "Noted.").capture()
    ((path, text),) = notes().items()
    write(home / ".secondbrain/history", path, text.replace("**Agent:**\n> Noted.", "My own remark."))
    memory.delete("Locker", hard=True)
    memory.history_index()
    assert notes()[path].endswith("> [forgotten]\n\nMy own remark.\n")


MINUTES = "\n".join(
    [
        "- Run the tests",
        "- Tag the release",
        "- Priya leaves Initech for Globex in March",
        "- The auditors want signed invoices before the quarter closes",
    ]
)


@pytest.mark.parametrize(
    ("title", "body", "sentence", "tells"),
    [
        (*LOCKER, "remember: locker is 4417", True),
        (*LOCKER, "The office door code is 9921.", False),
        ("Allergy", "The user is allergic to penicillin and carries an EpiPen.", "I'm allergic to penicillin.", True),
        ("Allergy", "Penicillin", "I have a penicillin allergy, by the way.", True),
        ("Ferry", "The staging ferry reboots on Thursdays.", "Our staging ferry is rebooted each Thursday!", True),
        ("Ferry", "The staging ferry reboots on Thursdays.", "The staging ferry is painted blue.", False),
        ("Dev port", "The dev server runs on port 3000.", "The metrics server runs on port 9090.", False),
        ("Dev port", "The dev server runs on port 3000.", "Our server runs on port 3000.", True),
        ("Monday", "I could not fix the failing test.", "Fix the failing test in the parser.", True),
        ("Monday", "Too sad to fix the failing test.", "Fix the failing test in the parser.", False),
        ("Storage", "Atlas uses Postgres.", "Atlas uses Redis.", False),
        ("Minutes", MINUTES, "Did you hear that Priya leaves Initech for Globex?", True),
        ("Shipping", "Orders of 50 euros ship free. Lena decided so.", "free shipping from 50 euros, says Lena", True),
        ("Minutes", MINUTES, "Run the tests.", False),
        ("Dana moved to Lisbon", "", "Dana has moved to Lisbon.", True),
        ("住所", "田中さんは京都に引っ越しました。", "実は田中さんは京都に引っ越したそうです。", True),
        ("Arzt", "Ich habe am Montag einen Termin beim Onkologen.", "Termin beim Onkologen ist am Montag.", True),
        ("Arzt", "Ich habe am Montag einen Termin beim Onkologen.", "Ich habe am Montag einen Fehler.", False),
    ],
)
def test_a_sentence_tells_a_note_in_other_words_too(title, body, sentence, tells):
    assert (Facts(extract_statements(title, body)).erase_from([sentence]) == ["[forgotten]"]) == tells
