"""An input is a note, whose links are found, resolved and rewritten, and whose sections are looked up."""

import re
from contextlib import suppress

from campaign.fuzz_targets.frontmatter import is_guessed_anew
from secondbrain.errors import AmbiguousError, InvalidError, LimitError, RefusedError
from secondbrain.okf import links, markdown, resolve, roles
from secondbrain.okf.document import Document
from secondbrain.okf.relink import relinked

PARSER = ["okf/links.py", "okf/markdown.py", "okf/relink.py", "okf/resolve.py"]
WORDS = [
    *("[[", "]]", "![[", "[", "](", ")", "(", "<", ">", "]: ", "|", "\\|", "#", "#^", "\\", ' "t"', "'", "%20", "%C3"),
    *("`", "``", "```\n", "~~~\n", "\n\n", "\n    ", "\t", "\n> ", "\n- ", "\n1. ", "\n# ", "\n===\n", "\n---\n", " "),
    *("../", "./", "/", ".md", "https://", "Atlas", "é", "\xa0", "\r\n", " #tag", "- [ ] ", "[[Atlas]]", "[a](b)"),
    *("sb_relations:", "sb_supersedes: ", "resource: ", "sources:", "to: ", "id: ", "strength: ", "{", "}", ", "),
]
_NOTES = [
    "# Top\n\n[[Atlas]] ![[Work/Atlas#Part|label]] | [[Ada\\|x]] | \\[[no]] #tag/a\n\nSub\n---\n\n- [ ] task\n",
    '[a](Atlas.md) [b](../My%20Note.md#part "t") [c](</Work/My Note.md>) [d](https://x.test)\n\n[ref]: ./Ada.md\n',
    "```\n[[code]]\n```\n\n> ~~~\n> [[code]]\n\n    [[code]]\n\n- item\n\n    [[Atlas]] `[[code]]` ``a`b``\n",
    "---\nup: [[Atlas]]\nauthor: '[[Ada''s]]' # why\nsee: [\"[a](Atlas.md)\"]\nresource: Work/Atlas.md\n---\n",
    '---\nsb_supersedes: ab12\nsb_relations:\n  - { to: "[[Atlas]]", id: ab12, type: part_of, strength: 0.5 }\n---\n',
]
_PATHS = ("Atlas.md", "Work/Atlas.md", "Work/My Note.md", "Work/Deep/Ada.md")
_NAMES = [name for path in _PATHS for name in resolve.names_of(path, "Title", ["Alias"])]
_TARGETS = ("Moved", "Work/Ada's (new) 100% é")


def seeds(_):
    return [note.encode() for note in _NOTES]


def checker(_):
    return check


def check(data):
    try:
        note = Document("Work/a.md", data, 0)
    except (InvalidError, LimitError):
        return False
    assert len(note.prose) == len(note.body)
    roles.has_open_task(note)
    _check_sections(note)
    found = note.links
    for link in found:
        by_id = _PATHS[:2] if link.id else ()
        meant = resolve.resolve(resolve.link_key(link.target), link.form != links.WIKI, note.path, _NAMES, by_id)
        assert meant is None or meant in _PATHS
    assert relinked(note, lambda link: None).data == data
    if found:
        _check_rewriting(note, found, _TARGETS[len(found) % 2])
    return bool(found)


def _check_sections(note):
    headings = markdown.headings(note.body, note.prose)
    assert all(0 <= heading.start < heading.end <= len(note.body) for heading in headings)
    for heading in headings[-1:]:
        with suppress(AmbiguousError):
            start, end = markdown.section(note.body, heading.title)
            assert heading.end == start <= end


def _check_rewriting(note, found, name):
    """Point the links to one note at another, as a rename does. No link is lost, and no other changes."""
    old, new = found[0].target, f"{name}.md"
    try:
        moved = relinked(note, lambda link: new if link.target == old else None)
    except (RefusedError, InvalidError, LimitError):
        return
    if is_guessed_anew(note, moved):
        return
    if len(note.data) + 50 * len(found) > 1000 and re.search(r"\][^\[\]]*\]\(", note.prose):
        return  # a link's opening bracket is sought only so far back, so a longer target can push a stray one out
    expected = [(new if link.target == old else link.target, link.form, link.relation) for link in found]
    assert [(link.target, link.form, link.relation) for link in moved.links] == expected
    assert moved.fields.keys() == note.fields.keys()
    in_body = links.links_in(note.body, note.prose)
    is_plain = old.isalnum() and all(note.body[link.start : link.end] == link.target for link in in_body)
    if is_plain and all(link.target != new for link in found):
        with suppress(RefusedError if moved.text.problem else ()):  # the old name may tip a guessed encoding
            assert relinked(moved, lambda link: old if link.target == new else None).body == note.body
