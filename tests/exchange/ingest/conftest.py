import shutil
from functools import partial

import pytest

from support import write


@pytest.fixture
def save(tmp_path):
    """Writes a source, outside the Bundle."""
    return partial(write, tmp_path / "papers")


@pytest.fixture
def text_of(brain, save):
    def ingest(name, content, **options):
        report = brain.ingest(save(name, content), **options)
        assert report.added == 1, report
        return brain.show(name.rpartition(".")[0] or name).content

    return ingest


@pytest.fixture
def refusal(brain, vault):
    """Why a source is skipped. It must leave nothing behind."""

    def ingest(source, **options):
        [skipped] = brain.ingest(source, **options).skipped_files
        assert list(vault.iterdir()) == []
        return skipped.reason

    return ingest


@pytest.fixture
def poppler():
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
