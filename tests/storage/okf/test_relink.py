import pytest

from secondbrain.core.errors import RefusedError
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.relink import rewrite_links


def note(text):
    return Document("a.md", text.encode(), 0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "[[Kiwi#Costs|k]] ![[Kiwi]]\r\n`[[Kiwi]]` [[Fig]]",
            "[[It's (1)#Costs|k]] ![[It's (1)]]\r\n`[[Kiwi]]` [[Fig]]",
        ),
        ("[a](Kiwi#h) [b](<Kiwi>)\n\n[c]: Kiwi", "[a](It's%20%281%29#h) [b](<It's (1)>)\n\n[c]: It's%20%281%29"),
        ("---\nup: '[[Kiwi]]' # Kiwi\nto: [[Kiwi]]\n---\n", "---\nup: '[[It''s (1)]]' # Kiwi\nto: [[It's (1)]]\n---\n"),
        ('---\nup: "[[Kiw\\x69]]"\n---\n', '---\nup: "[[It\'s (1)]]"\n---\n'),
        ('---\n{"a": "[[Kiwi]]", "b": "[[Kiwi]]"}\n---\n', '---\n{"a": "[[It\'s (1)]]", "b": "[[It\'s (1)]]"}\n---\n'),
    ],
)
def test_relinking_changes_the_target_alone(before, after):
    assert (
        rewrite_links(note(before), lambda link: "It's (1)" if link.target == "Kiwi" else None).data.decode() == after
    )


def test_a_longer_target_does_not_hide_a_link_far_from_its_bracket():
    before = note(f"[{'label ' * 160}[[Kiwi]] x](Fig.md)\n\nstray](Plum.md)")
    after = rewrite_links(before, lambda link: "Lime" * 50 if link.target == "Kiwi" else None)
    assert [link.target for link in after.links] == ["Lime" * 50, "Fig.md"]


def test_relinking_never_puts_the_dead_copy_of_a_repeated_key_in_place_of_the_live_one():
    before = note('---\nup: "[[Kiw\\x69]]"\nup: "[[Fig]]"\n---\n')
    assert [link.target for link in before.links] == ["Fig"]
    assert rewrite_links(before, lambda link: "Lime" if link.target == "Kiwi" else None).fields == {"up": "[[Fig]]"}


def test_relinking_leaves_a_key_whose_name_ends_as_the_target_starts():
    before = note("---\nsb_supersedes: a\nsb_supersedes: des: a\n---\n")
    after = rewrite_links(before, lambda link: "Lime.md")
    assert after.data == b"---\nsb_supersedes: a\nsb_supersedes: Lime.md\n---\n"


def test_relinking_json_changes_no_other_key_that_has_the_same_text():
    with pytest.raises(RefusedError, match="by hand"):
        rewrite_links(note('---\n{"title": "Kiwi.md", "resource": "Kiwi.md"}\n---\n'), lambda link: "Lime.md")


def test_very_many_keys_are_relinked_together_but_never_one_by_one():
    keys = "".join(f'k{number}: "[[Kiwi]]"\n' for number in range(40))
    assert rewrite_links(note(f"---\n{keys}---\n"), lambda link: "Lime").data.count(b"[[Lime]]") == 40
    with pytest.raises(RefusedError, match="by hand"):
        rewrite_links(note(f'---\n{keys}odd: "[[Kiw\\x69]]"\n---\n'), lambda link: "Lime")
