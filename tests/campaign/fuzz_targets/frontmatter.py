"""An input is a file, which is read as a note, edited and merged."""

import json
import random
import zlib
from contextlib import suppress

from secondbrain.core import clock
from secondbrain.core.errors import InvalidError, LimitError, RefusedError
from secondbrain.storage.okf import edit, envelope, frontmatter, merge, privacy, roles
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.text import Splice, normalize_line_ends
from secondbrain.storage.okf.values import to_json_value

PARSER = [
    "storage/okf/frontmatter.py",
    "storage/okf/yaml_*.py",
    "storage/okf/text.py",
    "storage/okf/values.py",
    "storage/okf/document.py",
    "storage/okf/privacy.py",
]
WORDS = [
    *("---\n", "...\n", ": ", ":\n", "\n  ", "\n- ", "- ", "? ", " #", "\t", "\r\n", "\r", "\xa0", "\ufeff", "\u2028"),
    *("[", "]", "{", "}", ", ", '"', "'", "''", "\\", "\\u00e9", "\\ud83d", "\\U", "\\x", "|\n", ">-\n", "|+2\n"),
    *("&a ", "*a", "!!str ", "<<: ", "{{", "}}", "<%", "[[", "]]", "null", "~", "true", "1e+99", "0.5", "é", "İ", "²"),
    *("tags: ", "tag: ", "type: ", "aliases: ", "sources:", "verified:", "generated: ", "created: ", "date: ", "due: "),
    *("sb_private: ", "sb_affect: ", "sb_valid_to: ", "stale_after: ", "updated: ", "private", "Episode", "valence: "),
    *("2026-03-01", "T09:30:00", "+14:00", "0001-01-01", "9999-12-31", "1 March 2026", "# Citations\n"),
]
_NOTES = [
    "---\ntype: Note\ntitle: A\ntags: [a, b]\ngenerated: { by: human:ada, at: 2026-12-25T09:30:00Z }\n---\n\nText\n",
    "---\n# above\ntags:\n  - a # why\n  - \"b\\n\\u00e9\"\naliases: x, y\n'k': 'it''s'\n---\nCafé #private\n",
    "---\na: |+\n  one\n\nb: >-\n  two\n  three\nc: plain\n  more\nd:\n  e:\n  - f: 1\n    g: [1, {h: ~}]\n...\nx",
    '---\n{"tags": ["psych"], "n": 1.5}\n---\n',
    "---\na: &x 1\nb: *x\nc: {{date}}\nd: e: f\ntype: Episode\n? g\n---\n",
    "---\ncreated: 1 March 2026\nsb_valid_from: [[2026-01-02]]\nsb_valid_to: 2027-01-01 9:30 pm\n---\n",
    "---\nsb_affect: {valence: -0.5, emotion: joy}\nverified:\n- {by: human:a}\nsources: [x, {resource: y}]\n---\n",
    "---\ntags: private\n\n# Citations\n\n- [a](b)\n",
    envelope.Envelope("ab12", "fernet", "cd34", b"gAAAA==").data.decode(),
]
_READINGS = (
    *("id", "title", "type", "tags", "aliases", "is_private", "is_archived", "trust", "created", "updated"),
    *("sources", "links", "content", "is_listing", "problem"),
)


def seeds(_):
    saved = [_NOTES[1].replace("\n", "\r\n").encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")]
    return [*(note.encode() for note in _NOTES), *saved]


def checker(_):
    return check


def check(data):
    envelope.parse(data)
    rng = random.Random(zlib.crc32(data[:16]))  # so that most mutations of an input keep its edits
    try:
        note = Document(rng.choice(["a.md", "a/2026-03-01.md", "index.md", "log.md"]), data, 0)
    except (InvalidError, LimitError):
        privacy.looks_private(data)
        return False
    _check_reading(note)
    one, other = _edit_a_key(note, rng), rng.choice([_edit_a_key, _edit_the_body])(note, rng)
    _check_merging(rng.choice([note, note, None]), one, other)
    return True


def _check_reading(note):
    read = [to_json_value(note.fields), *(getattr(note, name) for name in _READINGS), roles.due_of(note)]
    json.dumps(read, allow_nan=False, ensure_ascii=False).encode()
    assert all(clock.local(time).tzinfo for time in (note.created, note.updated))
    with suppress(RefusedError):  # a wide encoding with no byte-order mark cannot be edited
        assert note.text.splice([]) == note.data
    block = note.frontmatter
    assert all(block.start <= entry.start < entry.end <= block.end for entry in block.entries)
    head = note.text.plain[: block.end]
    assert frontmatter.read_entries(head, block.start) == frontmatter._read_rest(head, block.start, [])


def _edit_a_key(note, rng):
    """The edit is refused, or reads back and leaves alone every byte outside that key."""
    key, line = rng.choice([*note.fields, "new"]), note.body.partition("\n")[0][:200]
    old = note.fields.get(key)
    longer = [*old[rng.randrange(2) :], line] if isinstance(old, list) else [line]
    try:
        value = rng.choice([None, line, longer, longer, {line: [7]}, frontmatter.read_value(line)])
        edited = edit.with_fields(note, {key: value})
    except (RefusedError, InvalidError, LimitError):
        return note
    if type(value) is str or value == [line] or value is None:
        assert edited.fields.get(key) == value
    assert {**edited.fields, key: None} == {**note.fields, key: None}
    assert edited.body == note.body
    if edited is note:
        return note
    spans = [(entry.start, entry.end) for entry in note.frontmatter.entries if entry.key == key]
    start, end = (spans[0][0], spans[-1][1]) if spans else [note.frontmatter.end] * 2
    size = len(note.text.plain)
    mark, before, after = (note.text.splice([Splice(*cut, "")]) for cut in ((0, size), (start, size), (0, end)))
    assert edited.data.startswith(before)
    assert edited.data.endswith(after[len(mark) :])
    return edited


def _edit_the_body(note, rng):
    content = note.text.plain[rng.randrange(8) :][:200]
    try:
        replaced, longer = edit.with_content(note, content), edit.append_content(note, "More.")
    except (RefusedError, InvalidError, LimitError):
        return note
    assert normalize_line_ends(replaced.content) == content
    assert replaced.fields == note.fields == longer.fields
    assert longer.body.startswith(note.body.rstrip("\n"))
    assert longer.body.rstrip("\n").endswith("More.")
    return rng.choice([replaced, longer])


def _check_merging(base, one, other):
    merged, mirrored = merge.merge(base, one, other), merge.merge(base, other, one)
    assert [note and note.data for note in merged] == [note and note.data for note in mirrored]
    if one.is_private and other.is_private:
        assert all(note.is_private for note in merged if note)
