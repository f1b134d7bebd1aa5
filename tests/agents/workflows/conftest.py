from datetime import date, timedelta

import pytest

from support import write


def _in(days):
    return date.today() + timedelta(days)


@pytest.fixture
def stocked(brain, vault):
    """A small brain. Each note that no workflow may gather says `unseen`."""
    notes = {
        "Atlas storage": ("sb_project: atlas", "Atlas keeps invoices in Postgres, for its row locks."),
        "Garden": ("", "Plant the tulips in October."),
        "Atlas launch": (
            f"type: Project\nstatus: active\ndue: {_in(10)}",
            f"- [ ] Write the post 📅 {_in(-2)}\n- [ ] Tell the press ⏫\n- [x] Book a room\n- [ ] Order cake",
        ),
        "Old site": ("type: Project\nstatus: shipped", "- [ ] Leftover"),
        "Run a marathon": ("type: Goal", "By the autumn."),
        "Spring post": ("type: Example", "Short words. Big news."),
        "Mail to a client": ("type: Example\ntags: [email]", "Hi there,\n\nAll is well.\n\nCheers"),
        "Lead with the result": ("type: Pattern", "Reports that open with the result get answers."),
        "The Friday deploy": ("type: Experience", "We deployed on a Friday and lost the weekend."),
        "No emoji": ("tags: [preference]", "Never use emoji."),
        "Priya": ("type: Person", "Priya approves the invoices."),
    }
    hidden = ("sb_private: true", "sb_archived: true", "sb_valid_to: 2020-01-01", "sb_project: other")
    for kind in ("Note", "Example", "Pattern", "Project", "Experience", "Person", "Goal"):
        for number, mark in enumerate(hidden):
            head = f"type: {kind}\nstatus: active\ntags: [preference, email]\n{mark}"
            notes[f"unseen {kind} {number}"] = head, "Atlas invoices, unseen.\n\n- [ ] An unseen task"
    for title, (head, body) in notes.items():
        write(vault, f"{title}.md", f"---\n{head}\n---\n{body}\n")
    return brain
