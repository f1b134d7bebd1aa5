import pytest

from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.privacy import looks_private


def is_private(text):
    return Document("a.md", text.encode(), 0).is_private


MARKS = [
    "tags: [a, Private]",
    "tags: psych",
    "Tags:\n  - private/health",
    "tag: 'a, #private'",
    "tags: [me/psych]",
    "tags: #private",
    "tags:\n- a\n- #private",
    "tags: [private]\ntags: [a]",
    "tags: [a,\n  private",
    "tags:private",
    "type: Episode",
    "type: relationshipmodel # why",
    "type: [Diary, Episode]",
    "type: !!str Episode",
    "sb_private: true",
    "sb_private: yes",
    '"sb_private": "true"',
    "<<: {tags: [private]}",
    "private: true",
    "Private: yes",
    "is_private: 1",
    "visibility: private",
    "tags: #[[private]]",
    '{"a": 1, "type": "Episode"}',
    '{"a": 1 "b": 2, "sb_private": true}',
    '{"a": 1}\ntags: [private]',
]
SETTINGS = {
    "whole": "---\n{}\n---\n\nBody\n",
    "beside a bad key": "---\nsummary: risk: high\n{}\n\ntitle: x\n---\nBody\n",
    "after an open quote": '---\ntitle: "open\n{}\n---\nBody\n',
    "never closed": "---\n{}\n\nBody\n",
    "short fence": "--\n{}\n---\nBody\n",
    "fence made a dash": "—\r\n{}\r\n—\r\nBody\r\n",
    "two marks": "\ufeff\ufeff---\n{}\n---\nBody\n",
    "far down": "---\n" + "# filler\n" * 3000 + "{}\n",
}


@pytest.mark.parametrize("setting", SETTINGS)
def test_every_mark_counts_however_broken_the_frontmatter(setting):
    assert [mark for mark in MARKS if not is_private(SETTINGS[setting].format(mark))] == []


@pytest.mark.parametrize("text", ["Felt low. #private", "(#Psych/dreams)", '+++\ntags = ["private"]\n+++\n'])
def test_inline_tags_and_toml_marks_count(text):
    assert is_private(text)


@pytest.mark.parametrize("setting", SETTINGS)
def test_look_alikes_are_public(setting):
    alikes = ["tags: [private-equity, psychology]", "title: private", "sb_private: false", "type: Note # Episode"]
    alikes += ["private: false", "private:", "visibility: public"]
    assert [line for line in alikes if is_private(SETTINGS[setting].format(line))] == []


@pytest.mark.parametrize("body", ["A private matter", "`#private`", "```\ntags: [private]\n```", "type: Episode"])
def test_talk_of_a_mark_in_the_body_is_public(body):
    assert not is_private(f"---\ntags: [a] # not private\n---\n{body}\n")


BODY_MARKS = [
    "tags:: private",
    "title:: Diary\ntags:: life, [[Private]]\n\n- one",
    "- a block\n\t- below\n\t  tags:: psych",
    "- tags:: #private",
    "Tags:: me/private",
    "tags:: diary private",
    "private:: true",
    "- one\n  private:: yes",
    "**Private**:: true",
    "> private:: true",
    "Felt low [private:: true] today",
    "Low (tags:: [[private]])",
    "visibility:: private",
    "type:: [[Episode]]",
    "- low #[[private]]",
    "#[[Private/health]]",
    "Tags: [[private]]",
    "**Tags:** work, private",
    "%%#private%%",
    "<!-- #private-->",
    "#work,#private",
    "|#private|",
    "_#private_",
    "今日は。#private",
    "My PIN is <private>1234</private>",
    "<<<<<<< HEAD\n---\ntags: [private]\n---",
    "%%\nprivate:: true\n%%",
]
BODY_ALIKES = [
    "private:: false",
    "private::",
    "tags:: private-equity",
    "topic:: private",
    "`private:: true`",
    "[[private]]",
    "#[[private equity]]",
    "[[#Private]]",
    "[a](#private)",
    "[[Note#Private]]",
    "https://a.example/b#private",
    '<a href="#private">',
    "this.#private",
    "\\#private",
    "Tags: private equity",
    "use a::private::b;",
    "# Private",
    "```\ntags:: private\n```",
    "#private_key",
    "#privateer",
    "`<private>`",
    "public:: false",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_marks_in_the_body_count_as_logseq_and_dataview_write_them(newline):
    assert [body for body in BODY_MARKS if not is_private(f"{body}\n".replace("\n", newline))] == []
    assert [body for body in BODY_ALIKES if is_private(f"{body}\n".replace("\n", newline))] == []


def test_a_file_that_is_no_note_is_scanned_for_the_same_marks():
    assert [body for body in BODY_MARKS if not looks_private(body.encode("utf-16-le"))] == []


def test_all_in_the_top_folder_named_private_is_private():
    inside = ["private/Diary.md", "Private/2026/May.md", ".trash/PRIVATE/Diary.md", ".trash/.2/private/Diary.md"]
    outside = ["private.md", "Work/private/API.md", "Private equity/Deal.md", ".trash/Work/private/API.md"]
    assert [path for path in inside + outside if Document(path, b"Text\n", 0).is_private] == inside
