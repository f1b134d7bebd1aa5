import pytest

from secondbrain import AmbiguousError, NotFoundError
from support import write

PATH = "Work/Café plan.md"


@pytest.fixture(autouse=True)
def notes(vault):
    write(vault, PATH, "---\ntitle: The big plan\naliases: [Roadmap]\nsb_id: abcd1234\n---\n")
    write(vault, "Twin.md", "---\nsb_id: abcd9999\n---\n")
    write(vault, "Home/Twin.md", "")


def test_every_way_to_name_a_note_finds_it(brain, vault):
    refs = ["abcd1234", "ABCD1", PATH, PATH[:-3], f"./{PATH}", f"/{PATH}", "work\\CAFE\u0301 plan", str(vault / PATH)]
    refs += ["Café plan", "Café plan.md", " the BIG plan ", "roadmap", "[[Roadmap]]", "[[Café plan#Costs|costs]]"]
    assert {ref: brain.show(ref).path for ref in refs} == dict.fromkeys(refs, PATH)


@pytest.mark.parametrize(("ref", "listed"), [("Twin", "Home/Twin.md\n  Twin.md"), ("abcd", f"Twin.md\n  {PATH}")])
def test_an_ambiguous_ref_lists_the_candidates(brain, ref, listed):
    with pytest.raises(AmbiguousError, match=listed):
        brain.delete(ref)
    assert brain.show("Twin.md").id == "abcd9999"
    assert brain.show("Home/Twin").id == "Home/Twin"


def test_a_title_wins_over_an_alias_and_over_the_start_of_an_id(brain):
    for title in ("Roadmap", "abcd"):
        assert brain.add(title).id == brain.show(title).id


@pytest.mark.parametrize(
    ("ref", "advice"),
    [
        ("The bug plan", 'Did you mean "The big plan"'),
        ("Roadmp", 'Did you mean "The big plan"'),
        ("abc", "brain search abc"),
        (" ", "No note was named"),
        *((ref, "There is no note") for ref in ("../outside.md", "\udcff", "a\0b", "%", "/", "[[]]")),
    ],
    ids=ascii,
)
def test_a_ref_that_fits_nothing_gives_the_next_step(brain, vault, ref, advice):
    write(vault.parent, "outside.md", "not in the Bundle")
    with pytest.raises(NotFoundError, match=advice):
        brain.show(ref)


def test_a_full_path_outside_the_bundle_is_no_note(brain, vault):
    with pytest.raises(NotFoundError):
        brain.show(str(write(vault.parent, "vault2/Twin.md", "")))


def test_a_file_that_was_skipped_says_why(brain, vault):
    write(vault, "Binary.md", b"\x00\x01\x02\xff" * 10)
    with pytest.raises(NotFoundError, match=r"Binary\.md was skipped"):
        brain.show("Binary")
