"""Folders nested past the limit, and past what Python can recurse into, cost a warning."""

import subprocess
import sys

import pytest

from secondbrain import Brain

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the path is too long for other systems")
LIMIT = "over the limit of 200 folders"


@pytest.fixture
def deep(devices):
    a, _ = devices
    a.add("Plan", "Text.")
    a.write("d/" * 200 + "Last.md", "quince\n")
    subprocess.run(["mkdir", "-p", folder := a.vault / ("d/" * 1200)], check=True)
    (folder / "Deep.md").write_text("quince [[Plan]]\n")
    yield a
    subprocess.run(["rm", "-rf", a.vault / "d"], check=True)


def test_a_note_that_is_too_deep_is_one_warning_and_stops_nothing(deep):
    page = deep.search("quince")
    assert ([hit.title for hit in page.results], [LIMIT in warning for warning in page.warnings]) == (["Last"], [True])
    assert deep.rename("Plan", "Budget").path == "Budget.md"
    assert deep.conflicts().results == []
    assert "Deep.md was not sent" in str(deep.sync().warnings)


@pytest.mark.parametrize("form", ["markdown", "okf", "json"])
def test_an_export_leaves_it_out_and_says_so(deep, tmp_path, form):
    report = deep.export(tmp_path / "out", form)
    assert (report.notes, LIMIT in str(report.warnings)) == (2, True)


def test_an_import_skips_it(deep, tmp_path):
    with Brain(tmp_path / "other") as other:
        report = other.import_(deep.vault)
    assert (report.added, [LIMIT in reason for _, reason in report.skipped_files]) == (2, [True])
