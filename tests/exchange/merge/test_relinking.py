"""One device writes a link while another renames or moves the note that it means."""

import pytest

from devices import every_object, settle
from exchange.ingest.documents import PICTURE
from exchange.sync.cases import first_by_default


def linked(device, ref):
    return [hit.path for hit in device.related(ref, private=True).results if hit.direction == "out"]


@pytest.fixture(params=first_by_default(1, -1), ids=["renamer first", "linker first"])
def meet(request, a, b):
    def sync_both():
        settle(*(a, b)[:: request.param])
        assert a.files() == b.files()

    return sync_both


@pytest.mark.parametrize("is_foreign", first_by_default(False, True))
def test_new_links_follow_a_rename_each_in_its_own_style(a, b, meet, is_foreign):
    if is_foreign:
        a.write("Plan.md", "text\n")
    else:
        a.add("Plan", "text")
    a.write("Old.md", "first\n")
    settle(a, b)
    a.update("Plan", title="Roadmap", collection="Work")
    b.write("New.md", "[[Plan#Risks|it]] and [it](Plan.md), `[[Plan]]`, [[Unwritten]]\n")
    b.write("Old.md", "first\n\n[[plan]]\n")
    meet()
    assert a.read("New.md") == "[[Roadmap#Risks|it]] and [it](Work/Roadmap.md), `[[Plan]]`, [[Unwritten]]\n"
    assert linked(b, "Old") == ["Work/Roadmap.md"]


@pytest.mark.slow
def test_a_link_means_the_note_that_its_writer_saw_though_another_has_the_name_now(a, b, meet):
    a.add("Plan", "the first")
    settle(a, b)
    a.rename("Plan", "Old plan")
    a.add("Plan", "the second")
    a.add("From A", "[[Plan]]")
    b.add("From B", "[[Plan]]")
    meet()
    assert (linked(a, "From A"), linked(a, "From B")) == (["Plan.md"], ["Old plan.md"])


@pytest.mark.slow
def test_each_devices_links_follow_its_own_note_when_two_have_one_title(a, b, meet):
    for device, name in ((a, "alpha"), (b, "beta")):
        device.add("Standup", name)
        device.add(f"From {name}", "[[Standup]]")
    meet()
    assert [a.show(*linked(a, f"From {name}")).content for name in ("alpha", "beta")] == ["alpha", "beta"]


def test_an_edit_of_a_line_whose_link_was_mended_is_no_conflict(a, b, meet):
    a.add("Plan", "text")
    a.write("Hub.md", "See [[Plan]].\n")
    settle(a, b)
    a.rename("Plan", "Roadmap")
    b.write("Hub.md", "Do see [[Plan]] today.\n")
    meet()
    assert (a.read("Hub.md"), a.conflicts().results) == ("Do see [[Roadmap]] today.\n", [])


@pytest.mark.slow
def test_relative_links_follow_the_note_that_they_were_written_in(a, b, meet):
    a.write("Hub.md", "text\n")
    a.write("Plan.md", "plan\n")
    settle(a, b)
    a.update("Hub", collection="Work")
    b.write("Hub.md", "text\n\n[it](./Plan.md)\n")
    meet()
    assert a.read("Work/Hub.md") == "text\n\n[it](../Plan.md)\n"


def test_an_embed_and_an_edit_follow_a_picture_that_was_renamed(a, b, meet):
    a.write("old.png", PICTURE)
    settle(a, b)
    (a.vault / "old.png").rename(a.vault / "new.png")
    b.write("old.png", PICTURE + b"cropped")
    b.write("Note.md", "![[old.png]]\n")
    meet()
    assert (a.read("Note.md"), a.files()["new.png"]) == ("![[new.png]]\n", PICTURE + b"cropped")
    assert "old.png" not in a.files()


@pytest.mark.slow
def test_a_link_to_a_deleted_note_is_left_as_it_is(a, b, meet):
    a.add("Plan", "text")
    settle(a, b)
    a.delete("Plan")
    b.write("Note.md", "[[Plan]]\n")
    meet()
    assert a.read("Note.md") == "[[Plan]]\n"


def test_a_public_link_follows_a_private_note_without_its_new_name(a, b, meet, remote):
    a.crypto_init()
    b.take_key_of(a)
    a.add("Plan", "text", tags="private")
    settle(a, b)
    a.rename("Plan", "Zebra")
    b.write("Note.md", "[[Plan]]\n")
    meet()
    assert linked(b, "Note") == ["Zebra.md"]
    assert b"zebra" not in every_object(remote).lower()
