import pytest

from secondbrain.storage.okf.resolve import link_key, names_of, resolve

NOTES = {
    "Plan.md": ("Plan", []),
    "a/Plan.md": ("Plan", []),
    "a/Idea.md": ("Idea", []),
    "b/c/Idea.md": ("Idea", []),
    "b/Titled.md": ("Idea", ["Café", "Nick"]),
    "z/Other.md": ("Nick", []),
}


@pytest.mark.parametrize(
    ("source", "target", "relative", "meant"),
    [
        ("a/x.md", "Plan", False, "Plan.md"),
        ("a/x.md", "Plan.md", True, "a/Plan.md"),
        ("a/x.md", "/plan.md", True, "Plan.md"),
        ("b/x.md", "Idea", False, "b/c/Idea.md"),
        ("x.md", "Idea", False, "a/Idea.md"),
        ("x.md", "c/idea", False, "b/c/Idea.md"),
        ("b/x.md", "Nick", False, "z/Other.md"),
        ("x.md", "CAFE\u0301", False, "b/Titled.md"),
        ("x.md", "../Plan.md", True, None),
        ("x.md", "./Idea.md", True, None),
        ("x.md", "Ghost", False, None),
    ],
)
def test_a_link_means_a_path_then_a_file_name_then_a_title_then_an_alias(source, target, relative, meant):
    names = [name for path, about in NOTES.items() for name in names_of(path, *about)]
    assert resolve(link_key(target), relative, source, names) == meant
    assert resolve(link_key(target), relative, source, names[::-1]) == meant


def test_an_id_outranks_a_name_which_only_tells_copies_apart():
    names = names_of("Plan.md", "Plan", [])
    assert resolve("plan", False, "x.md", names, ["Moved.md"]) == "Moved.md"
    assert resolve("plan", False, "x.md", names, ["Copy.md", "Plan.md"]) == "Plan.md"
