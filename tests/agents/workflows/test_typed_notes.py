"""Projects and patterns are ordinary notes."""

import re
import shlex

from agents.in_process import cli
from secondbrain import Brain
from support import ROOT, paths, write


def test_the_references_example_runs():
    page = (ROOT / "references/writing-notes.md").read_text(encoding="utf-8").partition("## Projects")[2]
    runs = [cli(*shlex.split(line)) for line in re.findall(r"(?m)^brain (.*)", page.partition("\n## ")[0])]
    assert [done.stderr for done in runs if done.returncode] == []
    assert "Atlas launch.md" in runs[1].stdout
    with Brain() as brain:
        assert paths(brain.list(type="Project", status="active")) == []
        assert paths(brain.list(type="Project", status="shipped")) == ["Atlas launch.md"]
        assert [(hit.title, hit.relation) for hit in brain.related("Atlas launch").results] == [
            ("Launch post", "artifact")
        ]
        assert "learned 2 times" in brain.workflow("learn", "Text.").prompt


def test_a_status_is_read_as_vaults_write_it(brain, vault):
    for name, status in (("a", "Active"), ("b", '["[[Active]]"]'), ("c", "inactive")):
        write(vault, f"{name}.md", f"---\nstatus: {status}\n---\nKiwi.")
    assert paths(brain.list(status="active", sort="title")) == paths(brain.search("kiwi", status="ACTIVE"))
    assert paths(brain.list(status="active", sort="title")) == ["a.md", "b.md"]


def test_the_patterns_learned_most_often_come_first_and_a_retry_counts_once(brain):
    for title in ("Twice", "Thrice", "Once"):
        brain.add(title, "Text.", type="Pattern", source="first")
    brain.reinforce("Thrice", "One\nline.", source="a")
    brain.reinforce("Thrice", source="b")
    brain.reinforce("Twice", "Seen.")
    retries = [("Twice", "Seen.", None), ("Thrice", "Other words.", "a"), ("Once", "", "first")]
    for ref, evidence, source in retries:
        assert "not counted again" in brain.reinforce(ref, evidence, source=source).warnings[0]
    result = brain.workflow("coach")
    assert paths(result) == ["Thrice.md", "Twice.md", "Once.md"]
    assert re.findall(r"learned (\d) times", result.prompt) == ["3", "2"]
