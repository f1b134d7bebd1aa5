"""What becomes of names and links when a note is private, deleted or superseded, and another one moves."""

import os

import pytest

from devices import every_object, settle
from support import holds, write

LINKS = "[[Fee table]] [[Work/Fee table|fees]] [x](../Work/Fee%20table.md)"
MOVED = "[[Prices]] [[Work/Prices|fees]] [x](../Work/Prices.md)"


def test_a_rename_reaches_encrypted_notes_on_every_device_and_sends_none_of_their_words(keyed):
    a, b = keyed
    a.add("Fee table", "Ten.", collection="Work")
    a.add("Zzdiary", f"{LINKS}\n\nzzsecret\n", collection="Zzfolder", tags=["private"])
    settle(a, b)
    renamed = a.rename("Fee table", "Prices")
    b.append("Zzdiary", "Meanwhile.")
    settle(a, b)
    assert renamed.warnings == ["Links were updated in 1 other note."]
    assert a.show("Zzdiary").content == b.show("Zzdiary").content == f"{MOVED}\n\nzzsecret\n\nMeanwhile.\n"
    assert not any(word in every_object(a.remote).lower() for word in (b"zzdiary", b"zzfolder", b"zzsecret"))
    assert not holds(a.vault, "zzsecret")


@pytest.mark.slow
def test_a_link_by_name_in_an_encrypted_note_outlasts_renames_without_the_key(keyed):
    a, b = keyed
    b.key.unlink()
    a.add("Fees: 2026", "Ten.", collection="Work", set={"aliases": ["Rates"]})
    a.add("Plan", "[[Fees: 2026]]")
    stem = a.show("Rates").path.removeprefix("Work/").removesuffix(".md")
    a.add("Diary", f"[[Fees: 2026]] [[{stem}|fees]] [[Rates]]", tags=["private"])
    settle(a, b)
    assert "kept as an alias" in b.rename("Rates", "Costs").warnings[-1]
    b.rename("Costs", "Prices")
    settle(b, a)
    assert {link.status for link in a.links("Diary").results} == {"note"}
    assert a.show("Plan").content == "[[Prices]]"
    b.add("Zzname", tags=["private"])
    b.update("Zzname", title="Harmless", remove_tags="private")
    assert "Zzname" not in b.read("Harmless.md")


@pytest.mark.slow
def test_a_rename_without_the_key_breaks_no_link_in_an_encrypted_note(keyed):
    a, b = keyed
    b.key.unlink()
    a.add("Fee table", "Ten.", collection="Work")
    a.add("Diary", LINKS, collection="Home", tags=["private"])
    settle(a, b)
    [warning] = b.rename("Fee table", "Prices").warnings
    assert warning.startswith("1 encrypted note cannot be read here")
    settle(b, a)
    assert {link.path for link in a.links("Diary").results} == {"Work/Prices.md"}


@pytest.mark.parametrize(
    ("tags", "before", "after"),
    [([], LINKS, MOVED), (["private"], LINKS, MOVED), ([], "[x](../Work/Fee%20table.md)", "[x](../Work/Prices.md)")],
)
def test_a_note_in_the_trash_comes_back_with_links_that_followed_a_rename(keyed, tags, before, after):
    a, _ = keyed
    a.add("Fee table", "Ten.", collection="Work")
    a.add("Thrown away", before, collection="Home", tags=tags)
    a.delete("Thrown away")
    a.rename("Fee table", "Prices")
    assert a.restore("Thrown away").content == after


def test_a_private_notes_new_name_is_not_written_into_the_public_trash(keyed):
    a, _ = keyed
    a.add("Diary", "Text.", tags=["private"])
    a.add("Public", "[[Diary]]")
    a.add("Secret", "[[Diary]]", tags=["private"])
    a.delete("Public")
    a.delete("Secret")
    a.rename("Diary", "Zzdiagnosis")
    a.sync()
    assert b"zzdiagnosis" not in every_object(a.remote).lower()
    assert a.restore("Secret").content == "[[Zzdiagnosis]]"


def test_a_rename_that_takes_a_private_notes_name_gives_its_folder_to_no_public_note(keyed):
    a, _ = keyed
    a.add("Diary", "Text.", collection="Zzhealth", tags=["private"])
    a.add("Public", "[[Diary]]")
    a.add("Secret", "[[Diary]]", tags=["private"])
    a.add("Draft", "Text.")
    a.rename("Draft", "Diary")
    assert "Zzhealth" not in a.show("Public").content
    assert [link.path for link in a.links("Public", private=True).results] == ["Zzhealth/Diary.md"]
    assert a.show("Secret").content == "[[Zzhealth/Diary]]"


@pytest.mark.slow
def test_a_public_link_reaches_a_renamed_private_note_on_every_device_and_the_remote_learns_no_name(keyed):
    a, b = keyed
    a.add("Fee table", "Ten.", collection="Work", tags=["private"])
    a.add("Public", LINKS, collection="Home")
    settle(a, b)
    a.update("Fee table", title="Zzprices", collection="Zzfolder")
    settle(a, b)
    assert {link.path for link in b.links("Public", private=True).results} == {"Zzfolder/Zzprices.md"}
    assert not any(word in every_object(a.remote).lower() for word in (b"zzprices", b"zzfolder"))


def test_a_public_note_that_moves_keeps_its_link_to_a_private_one_beside_it(brain):
    brain.add("Diary", "Text.", collection="Home", tags=["private"])
    brain.add("Public", "[x](Diary.md)", collection="Home")
    assert brain.update("Public", collection="Work").content == "[x](../Home/Diary.md)"


@pytest.mark.skipif(os.name == "nt", reason="a name has no colon on Windows")
def test_a_mended_link_to_a_name_with_a_colon_does_not_become_an_address(brain, vault):
    write(vault, "Mail/Re: hello.md", "Text.\n")
    write(vault, "Note.md", "[x](Mail/Re:%20hello.md)\n")
    brain.update("Note", collection="Mail")
    assert [link.path for link in brain.links("Note").results] == ["Mail/Re: hello.md"]


def test_a_mended_path_in_frontmatter_is_quoted_if_yaml_needs_that(brain, vault):
    brain.add("Plan", "Text.")
    write(vault, "Note.md", "---\nresource: Plan.md\n---\n")
    brain.rename("Plan", "@home")
    assert (vault / "Note.md").read_text(encoding="utf-8") == '---\nresource: "@home.md"\n---\n'


def test_a_deleted_notes_link_to_itself_does_not_follow_a_namesake(brain):
    brain.add("Plan", "[[Plan#Goals]] [[Work/Plan]]", collection="Home")
    brain.add("Plan", "Other.", collection="Work")
    brain.delete("Home/Plan")
    brain.rename("Work/Plan", "Budget")
    assert brain.restore(".trash/Home/Plan.md").content == "[[Plan#Goals]] [[Work/Budget]]"


def test_a_read_only_note_in_the_trash_does_not_stop_a_rename(brain, vault):
    brain.add("Plan", "Text.")
    write(vault, ".trash/Old.md", "[[Plan]]\n")
    (vault / ".trash/Old.md").chmod(0o444)
    assert brain.rename("Plan", "Budget").path == "Budget.md"


def test_marking_a_note_private_leaves_alone_what_the_trash_says_of_others(brain, vault):
    brain.add("Diary", "Text.")
    write(vault, ".trash/Old.md", text := '---\nsb_relations: {to: "[[Other]]", type: cites}\n---\n')
    brain.update("Diary", add_tags=["private"])
    assert (vault / ".trash/Old.md").read_text(encoding="utf-8") == text


def test_an_envelope_is_never_named_by_an_id_that_was_derived_from_a_path(keyed):
    a, _ = keyed
    # A copy of one of our notes, with its sb_id taken out as `stats` advises.
    a.write("Diagnosis.md", "---\nsb_created: 2026-01-01T00:00:00Z\n---\nText.\n")
    a.add("Hub", "Links.")
    a.relate("Hub", "Diagnosis")
    derived = a.update("Diagnosis", add_tags=["private"]).id
    [(name, envelope)] = [file for file in a.files().items() if file[0].startswith("private/")]
    assert derived not in name + envelope.decode()


def test_a_relation_in_the_trash_stops_naming_a_note_that_turns_private(keyed):
    a, _ = keyed
    a.add("Zzdiagnosis", "Text.")
    a.add("Thrown away", "Text.")
    a.relate("Thrown away", "Zzdiagnosis")
    a.delete("Thrown away")
    a.update("Zzdiagnosis", add_tags=["private"])
    assert "zzdiagnosis" not in str(a.files()).lower()
    a.restore("Thrown away")
    assert [link.path for link in a.links("Thrown away", private=True).results] == ["Zzdiagnosis.md"]


def test_a_new_key_that_could_confirm_a_private_name_comes_with_a_warning(devices):
    pytest.importorskip("cryptography")
    a, _ = devices
    a.add("Diary", "Text.", tags=["private"])
    assert "confirm a guess" in a.keys_add().warnings[-1]
    assert "confirm a guess" not in str([a.keys_add(read_only=True), a.keys_add(private=True)])
    a.crypto_init()
    a.crypto_seal()
    assert "confirm a guess" not in str(a.keys_add())


def test_marking_a_fact_private_marks_its_other_versions_too(brain):
    brain.add("Salary", "Ten.", valid_from="2020-01-01")
    brain.supersede("Salary", "Twenty.", valid_from="2021-01-01")
    assert "private too: Salary (until 2021-01-01).md." in " ".join(brain.update("Salary", tags="private").warnings)
    assert "private" in brain.show("Salary (until 2021-01-01).md").flags


def test_a_relation_to_a_note_that_is_out_of_reach_is_not_offered_as_a_note_to_write(brain, vault):
    write(vault, "Hub.md", "[[Unwritten]]")
    brain.add("Diary", "Text.", tags=["private"])
    brain.relate("Hub", "Diary")
    brain.delete("Diary")
    assert brain.summary().pending == [("Unwritten", 1)]
    assert brain.related("Hub").warnings == ['It also links to "Unwritten", which no note is called yet.']
