"""Comments are found but never shown, and the data that programs keep in a note is neither."""

import random

import pytest

from secondbrain import RELEVANT
from secondbrain.storage.okf.markdown import blank_out_code
from secondbrain.storage.okf.visible_text import split_visible_text
from support import paths, write

ASIDES = [
    "%%zebra%%",
    "%%\n# zebra\n\n```\nzebra\n```\n%%",
    "<!-- zebra -->",
    "<!--\nzebra\n\nzebra\n-->",
    "%%\nzebra",
    "- #+BEGIN_COMMENT\n  zebra\n  #+END_COMMENT",
    "[//]: # (zebra)",
    "```dataview\nLIST FROM zebra\n```",
    "- {{query (and zebra)}}",
]
DATA = [
    '%% kanban:settings\n```\n{"zebra": true}\n```\n%%',
    "- a\n  card-last-score:: zebra",
    "- a\n  :LOGBOOK:\n  CLOCK: [zebra]\n  :END:",
    "A line ^zebra-1",
    "<!--SR:!zebra,3,250-->",
    f"![](data:image/png;base64,{'zebra/' * 20})",
    "==⚠  Switch to EXCALIDRAW VIEW in the zebra menu ⚠==\n\n%%\n## Drawing\n```compressed-json\nzebra\n```\n%%",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("hidden", ASIDES + DATA)
def test_what_a_reader_does_not_see_is_not_given_to_a_model(brain, vault, hidden, newline):
    write(vault, "Note.md", f"The quince is ripe.\n\n{hidden}\n".replace("\n", newline))
    context = brain.context("quince zebra").text
    assert "quince is ripe" in context
    assert "zebra" not in f"{context}{brain.list()}{brain.search('zebra')}"
    assert paths(brain.search("zebra")) == (["Note.md"] if hidden in ASIDES else [])
    assert paths(brain.search("zebra", min_score=RELEVANT)) == []
    assert "zebra" in brain.show("Note").content


@pytest.mark.parametrize(
    "text", ["`%%zebra%%`", "```mermaid\n%% zebra\n%% b\n```", "100%% zebra", "kind:: zebra", "id:: zebra", "2 ^zebra"]
)
def test_look_alikes_are_prose(brain, vault, text):
    write(vault, "Note.md", text)
    assert "zebra" in brain.search("zebra").results[0].snippet


def test_the_words_in_a_drawing_are_its_prose_even_inside_its_comment(brain, vault):
    data = '%%\n# Excalidraw Data\n## Text Elements\nLoad balancer ^aB3xK9pQ\n\n## Drawing\n```json\n{"x": 1}\n```\n%%'
    write(vault, "Net.excalidraw.md", f"---\nexcalidraw-plugin: parsed\n---\n{data}\n")
    assert brain.search("balancer").results[0].snippet == "Load balancer"


def test_a_comment_is_cut_and_the_rest_kept_wherever_it_stands():
    rng = random.Random(1)
    for _ in range(300):
        words = rng.choices(["kept ", "\n", "\n\n", "- ", "# ", "`code` ", "50% "], k=12)
        commented = [word + rng.choice(["", "", "%%a\n\nb%%", "<!-- %% -->", "%% <!-- %%"]) for word in words]
        body = "".join(commented)
        assert "".join(split_visible_text(body, blank_out_code(body)).text.split()) == "".join("".join(words).split())
