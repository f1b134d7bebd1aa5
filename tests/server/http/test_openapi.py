"""Requests made from the OpenAPI document, valid and not, get no 5xx, and answers that fit the document."""

import os
import re
import subprocess
import sys

import pytest

from dev.environment import cache_folder
from support import write

EXAMPLES = os.environ.get("SCHEMA_EXAMPLES", "2")  # for each operation
# Hypothesis keeps its tables of Unicode here. To make them takes a third of a short run.
TABLES = cache_folder() / "hypothesis"
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Mostly a name is that of a real note, so that a request gets further than "not found".
SETTINGS = """
[dictionaries.notes]
values = ["Atlas", "Storage", "Diary"]
[parameters]
"ref" = { dictionary = "notes", probability = 0.7 }
"body.ref" = { dictionary = "notes", probability = 0.7 }
"body.target" = { dictionary = "notes", probability = 0.7 }
"""


@pytest.mark.slow
def test_no_generated_request_is_a_fault_of_the_server(owner, brain, tmp_path, monkeypatch):
    pytest.importorskip("schemathesis")
    brain.add("Atlas", "A ledger. See [[Storage]].\n\n## Tasks\n- Ship it", tags=["work"], subject="Ada")
    brain.add("Storage", "Postgres.", collection="Decisions")
    brain.add("Diary", "Tired of [[Atlas]].", tags=["private"], affect={"emotion": "dread"})
    write(tmp_path, "schemathesis.toml", SETTINGS)
    monkeypatch.setenv("HYPOTHESIS_STORAGE_DIRECTORY", str(TABLES))
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{owner.url}/api/openapi.json", "--checks", CHECKS]
    command += ["--header", f"X-API-Key: {owner.key}", "--phases", "fuzzing", "--max-examples", EXAMPLES]
    command += ["--seed", "1", "--generation-database", "none", "--no-color", "--suppress-health-check", "all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr
    operations = sum(map(len, owner.get("/api/openapi.json").json["paths"].values()))
    assert re.search(rf"Tested: {operations}\b", done.stdout)
