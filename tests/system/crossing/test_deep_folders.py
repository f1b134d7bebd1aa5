"""Folders nested past the limit, and past what Python can recurse into, cost a warning."""

import subprocess
import sys

import pytest

from secondbrain import Brain

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the path is too long for other systems")
LIMIT = "over the limit of 200 folders"


@pytest.fixture(params=[201, pytest.param(1200, marks=pytest.mark.slow)])
def deep(devices, request):
    a, _ = devices
    a.add("Plan", "Text.")
    a.write("d/" * 200 + "Last.md", "quince\n")
    folder = a.vault / ("d/" * request.param)
    subprocess.run(["mkdir", "-p", folder], check=True)
    (folder / "Deep.md").write_text("quince [[Plan]]\n")
    yield a
    subprocess.run(["rm", "-rf", a.vault / "d"], check=True)


def test_a_note_that_is_too_deep_is_one_warning_and_stops_nothing(deep):
    page = deep.search("quince")
    assert ([hit.title for hit in page.results], [LIMIT in warning for warning in page.warnings]) == (["Last"], [True])
    assert deep.rename("Plan", "Budget").path == "Budget.md"
    assert deep.conflicts().results == []
    assert "Deep.md was not sent" in str(deep.sync().warnings)


def test_an_export_and_an_import_leave_it_out_and_say_so(deep, tmp_path):
    for form in ("markdown", "okf", "json"):
        report = deep.export(tmp_path / form, form)
        assert (report.notes, LIMIT in str(report.warnings)) == (2, True), form
    with Brain(tmp_path / "other") as other:
        report = other.import_(deep.vault)
    assert (report.added, [LIMIT in reason for _, reason in report.skipped_files]) == (2, [True])
