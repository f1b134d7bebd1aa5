"""The docs are current, and their links lead somewhere. `manual/` runs their examples."""

import re

import pytest

from dev.write_reference import REFERENCE, regenerated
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
    assert page == regenerated(page), "It is stale. Regenerate it with: python3 scripts/dev/write_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_relative_links_lead_to_a_file_and_a_heading(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    pages = {name_of(page) for page in PAGES if page.parent.parent == ROOT}
    assert pages <= set(links(ROOT / "README.md"))
