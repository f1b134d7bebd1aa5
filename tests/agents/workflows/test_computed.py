from datetime import date

import pytest

from secondbrain.agents.workflows.readability import count_syllables, measure, split_sentences
from secondbrain.agents.workflows.tasks import read_tasks
from secondbrain.storage.okf.document import Document

MARCH = date(2027, 3, 14)


def tasks(text, path="a.md"):
    return list(read_tasks(Document(path, text.encode(), 0)))


def test_the_figures_follow_the_formulas():
    found = measure("The cat sat on the mat.")
    assert (found.words, found.sentences) == (6, 1)
    assert (found.ease, found.grade) == pytest.approx((116.145, -1.45))
    assert measure("Кошка сидела на ковре.")[:4] == (4, 1, None, None)
    assert measure("```\ncode\n```")[:4] == (0, 0, None, None)


def test_syllables():
    words = {"the": 1, "make": 1, "table": 2, "wanted": 2, "jumped": 1, "boxes": 2, "files": 1, "readability": 5}
    assert {word: count_syllables(word) for word in words} == words


def test_sentences_end_where_a_reader_would_end_them():
    text = '# Title\n\nDr. Li paid 3.50, e.g. in cash. "Why?" See\n[this](http://a.b/c).\n\n- One\n- Two\n\n| a | b |\n'
    assert split_sentences(text) == ["Dr. Li paid 3.50, e.g. in cash.", '"Why?"', "See [this].", "One", "Two"]


@pytest.mark.parametrize(
    ("sentence", "verb"),
    [
        ("It was quickly fixed.", "was quickly fixed"),
        ("They weren't told.", "weren't told"),
        ("She fixed it.", None),
        ("I am tired.", None),
        ("It is red.", None),
    ],
)
def test_passives(sentence, verb):
    assert measure(sentence).passive == ([(verb, sentence)] if verb else [])


@pytest.mark.parametrize(
    "written",
    [
        *("📅 2027-03-14", "⏳ 2027-01-01 📅 2027-03-14", "[due:: 2027-03-14]", "due:2027-03-14", "@due(2027-03-14)"),
        *("Due [[2027-03-14]]", "by 14 March 2027", "deadline Mar 14th, 2027", "due 14.03.2027", "due 3/14/2027"),
    ],
)
def test_due_dates_as_people_write_them(written):
    assert [task.due for task in tasks(f"- [ ] Pay {written}\r\n")] == [MARCH]


@pytest.mark.parametrize(
    "written",
    [
        *("due 03/04/2027", "📅 2027-02-30", "due 3 March", "due tomorrow", "📅 soon"),
        *("due Saturday", "by Friday", "due Jan 5", "by 5 May", "deadline 3/4", "by the end of the month"),
    ],
)
def test_an_unclear_date_is_not_guessed(written):
    assert [task.describe_due(MARCH) for task in tasks(f"- [ ] Pay {written}")] == ["due date unclear"]


def test_only_open_boxes_outside_code_and_templates_count():
    text = "* [ ] `a` due diligence\n  1. [/] b [priority:: low]\n- [x] c\n- [-] d\n- [ ] \n"
    text += "\n```\n- [ ] e\n```\n> - [ ] f 🔺"
    assert [(task.text[:3], task.priority, task.describe_due(MARCH)) for task in tasks(text)] == [
        *(("`a`", "", "no due date"), ("b [", "low", "no due date"), ("f 🔺", "highest", "no due date"))
    ]
    assert tasks(text, "90 Templates/Day.md") == tasks(f'---\nstatus: ["[[Done]]"]\n---\n{text}') == []


def test_no_break_spaces_are_spaces():
    assert [task.due for task in tasks("- [ ] Pay by 14 March 2027".replace(" ", "\xa0"))] == [MARCH]


def test_a_note_that_is_due_is_a_task():
    [task] = tasks("---\ndeadline: [[2027-03-14]]\npriority: High\n---\n")
    assert (task.text, task.priority, task.describe_due(MARCH)) == ("a", "high", "due 2027-03-14, today")


def test_by_is_not_always_a_date():
    found = tasks("- [ ] Read the book by Mark\n- [ ] Cut costs by 20%")
    assert [task.describe_due(MARCH) for task in found] == ["no due date"] * 2


def test_a_quoted_sentence_keeps_its_words():
    assert split_sentences("The X1 was built with `make`.") == ["The X1 was built with …."]
