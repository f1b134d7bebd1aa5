import random

import pytest

from exchange.transfer.okf_rules import concept_problem, problems, split
from secondbrain import Brain, RefusedError
from secondbrain.exchange.transfer.exports.conformance import make_conformant
from secondbrain.storage.okf.document import Document
from support import tree, write


def test_a_bundle_that_we_wrote_conforms_and_needs_no_repair(tmp_path, out):
    with Brain(tmp_path / "new") as brain:
        for title in ("Call: 9/10?", "index", "log", "007", "no", "[x] #1 *a*", "Привет", "- a"):
            brain.add(title, "---\ntext", type=title, tags=[title], description=title, affect={"valence": 1e-7})
        brain.relate("007", "no", type="a: b", strength=1)
        brain.add("Later", "text", supersedes="007", source="https://example.org/?a=1#b", stale_after="2030-01-01")
        brain.delete("- a")
        assert problems(brain.bundle) == {}
        assert brain.export(out, "okf").repaired == []
    assert problems(out) == {}


def test_the_export_of_a_vault_conforms_and_names_each_file_that_it_changed(other, awkward, out):
    write(awkward, "Sound.md", "---\ntype: Note  # as it was\n---\ntext")
    assert len(problems(awkward)) > 8
    with pytest.raises(RefusedError, match=r"convert Latin\.md"):
        other.export(out, "okf")
    other.convert("Latin.md", "cp1252")
    before = tree(awkward)
    report = other.export(out, "okf")
    assert problems(out) == {}
    assert sorted(report.repaired) == sorted(before.keys() - {"Sound.md", "Places/Deep/Er/Привет.md"})
    assert all(any(f"Repaired {path}:" in warning for warning in report.warnings) for path in report.repaired)
    assert tree(out)["Sound.md"] == before["Sound.md"]
    assert split(tree(out)["Templates/Day.md"])[0] == {"type": "Note", "created": "{{date}}", "summary": "risk: high"}
    assert tree(out)["Places/Kyoto.md"].startswith(b'---\ntype: Note\nsb_type: ["[[Cities]]"]\nrating: 7  # of 7\n')
    assert split(tree(out)["Latin.md"])[1] == "Café\n"


def test_links_become_markdown_and_follow_a_note_that_had_a_reserved_name(other, awkward, out):
    links = other.stats().links
    other.convert("Latin.md", "cp1252")
    other.export(out, "okf")
    assert (out / "Home.md").read_text().endswith("See [the city](/Places/Kyoto.md) and [[Nowhere]].")
    assert "[the index](Places/index_.md)" in (out / "log_.md").read_text()
    with Brain(out) as exported:
        assert (exported.stats().notes, exported.stats().links) == (other.stats().notes, links)


def test_each_folder_gets_a_listing_in_which_text_stays_text(brain, out):
    brain.add("a](http://x) #b", "", collection="Top/Deep (1)", type="Idea", description="<b> *x* [[y]] a_b")
    brain.export(out, "okf")
    assert tree(out)["Top/index.md"] == b"# Folders\n\n* [Deep (1)](Deep%20%281%29/index.md)\n"
    assert tree(out)["Top/Deep (1)/index.md"].decode() == (
        "# Idea\n\n* [a&#93;(http://x) \\#b](a%29%28http---x%29%20-b.md) - \\<b\\> \\*x\\* &#91;&#91;y&#93;&#93; a_b\n"
    )
    assert split(tree(out)["index.md"])[0] == {"okf_version": "0.2"}


@pytest.mark.parametrize("head", ["", "---\ntype: Log\n---\n"])
def test_a_log_in_okfs_shape_is_kept_as_it_is(brain, vault, out, head):
    write(vault, "log.md", log := f"{head}# Log\n\n## 2026-02-01\n* Two\n\n## 2026-01-01\n* One\n")
    brain.export(out, "okf")
    assert ((out / "log.md").read_text(), problems(out)) == (log, {})


@pytest.mark.parametrize(
    "entry",
    [
        "sources:\n  - { resource: https://example.org/a, n: -1 }  # why?\n  - resource: https://example.org/?a=[1]",
        'related: ["[[Who?]]", it\'s, 2026-01-02T03:04:05Z]',
        "up: [[Home]]",
        "text: >\n  Folded: yes?\n\n  More",
        'sb_relations: [{"to": "/a.md", "strength": 0.8}]',
    ],
)
def test_frontmatter_that_is_sound_keeps_its_bytes(entry):
    note = Document("a.md", f"---\ntype: Note\n{entry}\n---\n".encode(), 0)
    assert make_conformant(note) == (note, [])


@pytest.mark.parametrize(
    "entry", ["a:\n- |\n  \n b", "a:\n  k: >\n    \n   j", "a:\n  k: 2026-13-45\n  k: b", "a: { k: =, k: b }"]
)
def test_a_wrong_margin_or_a_hidden_value_deep_in_an_entry_is_repaired(entry):
    note = Document("a.md", f"---\ntype: Note\n{entry}\n---\n".encode(), 0)
    assert concept_problem(note.data)
    assert concept_problem(make_conformant(note)[0].data) is None


WORDS = [
    "a",
    "b c",
    "7",
    "no",
    "2026-13-45",
    "2026-01-02",
    "1:30",
    "=",
    "<<",
    "~",
    "0x_",
    "é",
    "\x85",
    "\x07",
    "\u2028",
]
SEPARATORS = [
    ": ",
    ":",
    " ",
    "  ",
    "\t",
    "\n",
    "\n  ",
    "\n- ",
    "\n  - ",
    "\n  k: ",
    "- ",
    "? ",
    "?",
    ", ",
    ",",
    "#",
    " #",
]
MARKS = [
    "[",
    "]",
    "{",
    "}",
    "[[a]]",
    "{{a}}",
    '"',
    "'",
    '"a"',
    "\\",
    "|",
    ">",
    "|-\n  ",
    "&a ",
    "*a",
    "!a ",
    "%",
    "@",
    ".",
]
PIECES = WORDS + SEPARATORS + MARKS


def frontmatter(chance):
    keys = chance.choices(["type", "type", "a", "tags", "b c", '"q"', " a", "<<", "2026-13-45"], k=chance.randint(1, 3))
    return "".join(f"{key}: {''.join(chance.choices(PIECES, k=chance.randint(0, 6)))}\n" for key in keys)


@pytest.mark.parametrize("rounds", [400, pytest.param(4000, marks=pytest.mark.slow)])
def test_any_frontmatter_is_repaired_to_what_a_real_parser_reads(rounds):
    chance = random.Random(1)
    for _ in range(rounds):
        note = Document("a.md", f"---\n{frontmatter(chance)}---\nBody\n".encode(), 0)
        repaired, repairs = make_conformant(note)
        assert concept_problem(repaired.data) is None, note.data
        assert (repaired.body, bool(repairs)) == (note.body, repaired.data != note.data), note.data
