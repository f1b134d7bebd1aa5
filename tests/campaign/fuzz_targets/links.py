"""An input is a note, whose links are found, resolved and rewritten, and whose sections are looked up."""

from contextlib import suppress

from secondbrain.core.errors import AmbiguousError, InvalidError, LimitError, RefusedError
from secondbrain.storage.okf import edit, links, markdown, resolve, roles
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.relink import rewrite_links

PARSER = [
    "storage/okf/links.py",
    "storage/okf/markdown.py",
    "storage/okf/relink.py",
    "storage/okf/resolve.py",
    "storage/okf/closing_blocks.py",
    "storage/okf/sections.py",
]
WORDS = [
    *("[[", "]]", "![[", "[", "](", ")", "(", "<", ">", "]: ", "|", "\\|", "#", "#^", "\\", ' "t"', "'", "%20", "%C3"),
    *("`", "``", "```\n", "~~~\n", "\n\n", "\n    ", "\t", "\n> ", "\n- ", "\n1. ", "\n# ", "\n===\n", "\n---\n", " "),
    *("../", "./", "/", ".md", "https://", "Atlas", "é", "\xa0", "\r\n", " #tag", "- [ ] ", "[[Atlas]]", "[a](b)"),
    *("sb_relations:", "sb_supersedes: ", "resource: ", "sources:", "to: ", "id: ", "strength: ", "{", "}", ", "),
    *("%%", "\n%% a:b\n", "<!--", "-->", "\n[^1]: ", "[^1]", "\n***\n", "\n[//begin]: #\n", "\n[//end]: #"),
]
_NOTES = [
    "See[^1] [r]\n\n## Done\n\n- a\n\n***\n\n[^1]: b\n    c\n[r]: Ada.md\n\n%% kanban:settings\n```\n{}\n```\n%%\n",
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
    assert rewrite_links(note, lambda link: None).data == data
    if found:
        _check_rewriting(note, found, _TARGETS[len(found) % 2])
    return bool(found)


def _check_sections(note):
    headings = markdown.list_headings(note.body, note.prose)
    assert all(0 <= heading.start < heading.end <= len(note.body) for heading in headings)
    for heading in headings[-1:]:
        with suppress(AmbiguousError):
            start, end = markdown.find_section(note.body, heading.title)
            assert heading.end == start <= end
            if _is_text(note):
                _check_editing(note, heading.title)


def _check_editing(note, section):
    """An append takes nothing away, and no edit of a section touches the note above it."""
    start, _ = edit.find_section_span(note, section)
    assert edit.with_content(note, "Zq", section).text.plain.startswith(note.text.plain[:start])
    longer = edit.append_content(note, "Zq", section).text.plain
    assert longer.count("Zq") == note.text.plain.count("Zq") + 1
    assert "".join(longer.replace("Zq", "").split()) == "".join(note.text.plain.replace("Zq", "").split())


def _is_text(note):
    """A file with NULs or unreadable bytes may refuse an edit that would damage it. One that it takes must be right."""
    return not note.text.problem and "\0" not in note.text.plain


def _check_rewriting(note, found, name):
    """Point the links to one note at another, as a rename does. No link is lost, and no other changes."""
    old, new = found[0].target, f"{name}.md"
    if not (moved := _repointed(note, old, new)):
        return
    expected = [(new if link.target == old else link.target, link.form, link.relation) for link in found]
    assert [(link.target, link.form, link.relation) for link in moved.links] == expected
    assert moved.fields.keys() == note.fields.keys()
    in_body = links.list_links_in(note.body, note.prose)
    is_plain = old.isalnum() and all(note.body[link.start : link.end] == link.target for link in in_body)
    if is_plain and all(link.target != new for link in found):
        back = _repointed(moved, new, old)
        assert back is None or back.body == note.body


def _repointed(note, old, new):
    try:
        return rewrite_links(note, lambda link: new if link.target == old else None)
    except LimitError:  # a longer name may take a large note past a limit
        return None
    except (RefusedError, InvalidError):
        if _is_text(note):
            raise
        return None
