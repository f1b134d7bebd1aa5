"""Our reader and writer against PyYAML, on generated input."""

import json
import random

import pytest
import yaml

from secondbrain.core.errors import BrainError
from secondbrain.storage.okf import edit, frontmatter, markdown, relink, yaml_writer
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.values import to_json_value
from storage.okf.generated import TRICKY, frontmatter_text, mutated, note_text, over_seeds, some_mapping


def ours(text):
    parsed = frontmatter.parse(f"---\n{text}---\n")
    assert not parsed.problem, text
    return {entry.key: entry.value for entry in parsed.entries}


def theirs(text):
    return yaml.load(text, yaml.BaseLoader)


@over_seeds(400)
def test_hand_written_yaml_reads_as_pyyaml_reads_it(seed_range):
    for seed in seed_range:
        text = frontmatter_text(random.Random(seed))
        assert ours(text) == theirs(text), text


@pytest.mark.parametrize("style", [None, '"', "'", "|", ">"])
@pytest.mark.parametrize("flow", [False, None, True])
@over_seeds(30)
def test_what_pyyaml_dumps_reads_as_pyyaml_reads_it(style, flow, seed_range):
    for seed in seed_range:
        rng = random.Random(seed)
        layout = {"width": rng.choice([12, 80]), "indent": rng.choice([2, 4]), "allow_unicode": rng.random() < 0.5}
        value = theirs(yaml.safe_dump(some_mapping(rng)))  # all text, since a quoted number is dumped with a tag
        text = yaml.safe_dump(value, default_style=style, default_flow_style=flow, **layout)
        text = text.replace("\n...\n", "\n")
        if not any(char in text for char in "\x85\u2028"):  # line ends in YAML 1.1 alone
            assert ours(text) == theirs(text), text


@over_seeds(60)
def test_json_is_read_as_frontmatter(seed_range):
    for seed in seed_range:
        rng = random.Random(seed)
        value = some_mapping(rng)
        text = json.dumps(value, indent=rng.choice([None, 2])) + "\n"
        assert json.dumps(to_json_value(ours(text))) == json.dumps(value), text


@over_seeds(2000)
def test_the_fast_path_agrees_with_the_full_reader(seed_range):
    pieces = ["a", "b1", "é", "_", " ", ", ", ":", ": ", "-", ".", "/", "@", "+", "#", "'", "\t", "\xa0", "?", "]"]
    shapes = ["k: a{}\n", "k: [a{}]\n", "k: {{ by: a{0}, at: 1{0} }}\n"]
    for seed in seed_range:
        rng = random.Random(seed)
        lines = [rng.choice(shapes).format("".join(rng.choices(pieces, k=rng.randrange(4)))) for _ in range(2)]
        text = rng.choice(["", "", "", "  more\n", "\n", "# note\n"]).join(lines)
        assert frontmatter.read_entries(text) == frontmatter._read_rest(text, 0, []), text


@over_seeds(300)
def test_both_readers_read_back_all_that_we_write(seed_range):
    values = [{text or "k": [text], "k": text} for text in TRICKY]
    values += [some_mapping(random.Random(seed)) for seed in seed_range]
    for value in values:
        text = "".join(yaml_writer.format_entry(key, item) for key, item in value.items())
        assert repr(yaml.safe_load(text)) == repr(value), text
        assert repr(to_json_value(ours(text))) == repr(value), text


@over_seeds(800)
def test_garbage_raises_only_our_own_errors(seed_range):
    for seed in seed_range:
        rng = random.Random(seed)
        data = mutated(rng, note_text(rng).encode())
        try:
            note = Document(rng.choice(["a.md", "index.md", "log.md"]), data, 0)
        except BrainError:
            continue
        names = [name for name, member in vars(Document).items() if isinstance(member, property) and name != "stored"]
        json.dumps([getattr(note, name) for name in names], ensure_ascii=False).encode()
        assert note.text.splice([]) == data
        titles = [heading.title for heading in markdown.list_headings(note.body, note.prose)]
        key, section = rng.choice([*note.fields, "new"]), rng.choice([*titles, None])
        for change, *arguments in (
            (edit.with_fields, {key: rng.choice([None, "x", ["x", "y"], [{"a": 1}]])}),
            (edit.with_content, "x", section),
            (edit.append_content, "x", section),
            (relink.rewrite_links, lambda link: "it's new"),
        ):
            try:
                assert change(note, *arguments).path == note.path
            except BrainError:
                continue
