"""The docs are current, and their links lead somewhere. `test_examples.py` runs their examples."""

import re

import pytest

from dev.write_reference import REFERENCE, regenerate
from support import ROOT
from system.manual.pages import PAGES, name_of, outside_blocks


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", outside_blocks(page)))
    return [target for target in targets if ":" not in target]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", outside_blocks(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_the_command_reference_is_current():
    page = REFERENCE.read_text(encoding="utf-8")
    assert page == regenerate(page), "It is stale. Regenerate it with: python3 scripts/dev/write_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_relative_links_lead_to_a_file_and_a_heading(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "index.md"
    listed = {(index.parent / link).resolve() for link in links(index)}
    pages = [page for page in PAGES if name_of(page).startswith("docs/") or page.parent == ROOT / "references"]
    assert [name_of(page) for page in pages if page not in listed] == ["docs/index.md"]


@pytest.mark.parametrize("name", ["architecture", "internals", "contributing"])
def test_the_source_paths_on_a_developers_page_exist(name):
    text = outside_blocks(ROOT / "docs" / "development" / f"{name}.md")
    paths = re.findall(r"`(\w+/(?:[\w/]*/|[\w/]+\.(?:py|js))?)`", text)
    assert paths
    bases = (ROOT, ROOT / "scripts" / "secondbrain", ROOT / "tests" / "compat")
    assert [path for path in paths if not any((base / path).exists() for base in bases)] == []
