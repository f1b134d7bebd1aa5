"""Random edits to random notes, saved in every encoding and with every kind of line end."""

import codecs
import random
import re

import pytest
import yaml

from secondbrain.storage.okf import edit
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.text import normalize_line_ends
from storage.okf.generated import frontmatter_text, over_seeds, paragraphs, some_text, some_value

SAVED_AS = {
    "plain": (b"", "utf-8", ["\n"]),
    "mark and CRLF": (codecs.BOM_UTF8, "utf-8", ["\r\n"]),
    "CR": (b"", "utf-8", ["\r"]),
    "mixed": (b"", "utf-8", ["\n", "\r\n"]),
    "UTF-16 LE": (codecs.BOM_UTF16_LE, "utf-16-le", ["\r\n"]),
    "UTF-16 BE": (codecs.BOM_UTF16_BE, "utf-16-be", ["\n"]),
    "Windows-1252": (b"", "cp1252", ["\r\n"]),
}
pytestmark = pytest.mark.parametrize("form", SAVED_AS)


def saved(rng, form, *parts):
    """Return the bytes of each part, as one file would hold them."""
    mark, encoding, ends = SAVED_AS[form]
    first, *rest = (re.sub("\n", lambda _: rng.choice(ends), part).encode(encoding) for part in parts)
    return [mark + first, *rest]


@over_seeds(80)
def test_a_field_edit_changes_only_that_key(form, seed_range):
    for seed in seed_range:
        rng = random.Random(seed)
        head = frontmatter_text(rng)
        text = f"---\n{head}---\nCafé\n"
        entry = rng.choice(Document("a.md", text.encode(), 0).frontmatter.entries)
        existing = (entry.key, entry.start, entry.end)
        head_end = len(f"---\n{head}")
        key, start, end = rng.choice([existing, existing, existing, ("new", head_end, head_end)])
        before, old, after = saved(rng, form, text[:start], text[start:end], text[end:])
        value = some_value(rng)
        if isinstance(entry.value, list) and rng.random() < 0.7:
            value = [*rng.sample(list(map(str, entry.value)), len(entry.value) // 2), "added"]
        if form == "Windows-1252" and not (repr(value) + text[start:end]).isascii():
            continue
        note = edit.with_fields(Document("a.md", before + old + after, 0), {key: value})
        assert note.data.startswith(before), (text, key, value)
        assert note.data[len(before) :].endswith(after), (text, key, value)
        written = note.text.plain[note.frontmatter.start : note.frontmatter.end]
        assert (yaml.load(written, yaml.BaseLoader) or {}) == note.fields, (text, key, value)
        assert (key in note.fields) == (value is not None)


@over_seeds(150)
def test_content_reads_back_as_written(form, seed_range):
    starts = [
        "",
        "Café",
        "Café\n",
        "\né\n\n",
        "---\né: b\n---",
        "---\né: b\n---\n",
        "---\né: b\n---\n\n",
        "---\né: b\n---\nx",
    ]
    for seed in seed_range:
        rng = random.Random(seed)
        old = Document("a.md", saved(rng, form, rng.choice(starts))[0], 0)
        content = rng.choice(["", "\n", "---\nx: y\n---\n"]) * rng.randrange(2) + some_text(rng)
        if (form == "Windows-1252" and not content.isascii()) or ("\r" in content and form != "plain"):
            continue
        note = edit.with_content(old, content)
        assert normalize_line_ends(note.content) == normalize_line_ends(content), (old.data, content)
        assert note.fields == old.fields
        assert edit.new_document("a.md", {"type": "Note"}, content, 0).content == content


@over_seeds(50)
def test_a_section_edit_or_an_append_touches_nothing_else(form, seed_range):
    for seed in seed_range:
        rng = random.Random(seed)
        read = "\ufffd" if form == "Windows-1252" else "é"
        head = f"---\na: é\n---\n# Top\n\n{paragraphs(rng)}\n\n## Mine\n" + rng.choice(["", "\n"])
        tail = rng.choice(["", "\n"]) + rng.choice(["", f"## Next\n{paragraphs(rng)}", "# Other\n"])
        inner, new = paragraphs(rng), paragraphs(rng)
        if form == "Windows-1252":
            new = new.encode("ascii", "replace").decode()
        before, old, after = saved(rng, form, head, inner + "\n", tail)
        note = Document("a.md", before + old + after, 0)

        replaced = edit.with_content(note, new, "Mine")
        assert replaced.text.plain == f"{head}{new}\n{tail}".replace("é", read)
        assert replaced.data.startswith(before)
        assert replaced.data.endswith(after)

        longer = edit.append_content(note, "More.", "Mine")
        assert longer.text.plain == f"{head}{inner}\n\nMore.\n{tail}".replace("é", read)
        assert longer.data.startswith(before + old)
        assert longer.data.endswith(after)
        assert edit.append_content(note, "More.").text.plain.rstrip("\n") == note.text.plain.rstrip("\n") + "\n\nMore."
