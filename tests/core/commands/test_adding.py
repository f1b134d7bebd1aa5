"""The example in docs/development/architecture.md, tried on a copy of the package."""

import json
import re
import shutil
import subprocess
import sys

from support import ROOT

ROUTES = """
import json
from secondbrain.server.http import openapi, rest
print(json.dumps(openapi.build_document(rest.build_routes().values())["paths"]))
"""


def test_a_command_added_in_one_file_reaches_the_terminal_and_the_server(tmp_path, brain):
    copy = tmp_path / "secondbrain"
    shutil.copytree(ROOT / "scripts" / "secondbrain", copy)
    manual = (ROOT / "docs" / "development" / "architecture.md").read_text(encoding="utf-8")
    with (copy / "notes" / "links" / "commands.py").open("a", encoding="utf-8") as area:
        area.write(re.search(r"(?s)## Adding a command.*?```python\n(.*?)```", manual)[1])
    brain.add("Atlas", "See [[Plan]].")
    brain.add("Plan", "Ship it.")

    def python(*words):
        return subprocess.run([sys.executable, *words], cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    def run(*words):
        return python("-m", "secondbrain", "--bundle", brain.bundle, *words)

    assert run("backlinks", "Plan") == "Atlas  Atlas.md\n"
    assert json.loads(run("backlinks", "Atlas", "--json"))["results"] == []
    assert "List the notes that link to one" in run("--help")
    assert run("completion", "words", "--", "backl") == "backlinks\n"
    route = json.loads(python("-c", ROUTES))["/api/backlinks"]["get"]
    assert [parameter["name"] for parameter in route["parameters"]] == ["ref"]
    assert "schemas/Hit" in json.dumps(route["responses"]["200"])
