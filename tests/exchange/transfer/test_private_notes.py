import json

import pytest

from secondbrain import Brain, RefusedError
from secondbrain.exchange.transfer.imports import run
from support import holds, paths, tree, write

FORMS = ("markdown", "okf", "json", "csv")


def export_as(brain, form, out, **options):
    """Export or distill, so that everything lands in the folder `out`."""
    if form == "distill":
        return brain.distill(out, depth=3, **options)
    return brain.export(out / "file" if form in ("json", "csv") else out, form, **options)


@pytest.fixture
def secret(brain, vault):
    write(vault, "Zebra/Zebra.md", "---\ndescription: zebra\ntags: [private]\n---\n![[zebra.png]] ![[shared.png]]\n")
    write(vault, "Zebra two.md", "#private\n")
    write(vault, "By hand.md", '---\nsb_relations: [{to: "[[Zebra]]", why: zebra}, "[[Zebra two]]"]\n---\n')
    write(vault, "index.md", "# Notes\n\n* [Zebra](Zebra/Zebra.md) - zebra\n")
    write(vault, "log.md", "# Log\n\n## 2026-01-01\n* Added [Zebra](Zebra/Zebra.md)\n")
    write(vault, "zebra.png", "stripes")
    write(vault, "shared.png", "picture")
    brain.add("Public", "![[shared.png]]")
    brain.relate("Public", "Zebra/Zebra")


@pytest.mark.usefixtures("secret")
@pytest.mark.parametrize("form", [*FORMS, "distill"])
@pytest.mark.parametrize("with_key", [False, True])
def test_a_private_note_that_was_not_asked_for_leaves_no_trace(brain, vault, out, form, with_key):
    if with_key:
        brain.crypto_init()
        brain.crypto_seal()
    write(vault, "Zebra.md.bak", "#private zebra")
    report = export_as(brain, form, out, **{"attachments_from": vault} if form in FORMS[:2] else {})
    assert (report.notes, holds(out, "zebra"), "zebra" in str(report).lower()) == (2, False, False)
    assert any("2 private notes" in warning for warning in report.warnings)
    assert (out / "shared.png").exists() == (form not in ("json", "csv"))


def test_a_link_in_the_text_that_names_a_private_note_is_reported(brain, out):
    brain.add("Zebra", "#private")
    brain.add("Public", "See [[Zebra]].")
    assert any("names a private note" in warning for warning in brain.export(out).warnings)


def test_an_attachment_of_a_private_note_that_only_the_vault_has_stays_there(brain, source, out):
    write(source, "Diary.md", "#private ![[zebra.png]]")
    write(source, "zebra.png", "stripes")
    assert brain.export(out, attachments_from=source).attachments == 0
    assert brain.export(out, attachments_from=source, private=True).attachments == 1


@pytest.mark.parametrize("form", FORMS)
def test_when_asked_for_it_goes_in_the_clear_and_is_still_private_when_it_comes_back(brain, other, vault, out, form):
    write(vault, "Zebra.md", "---\ntype: [Episode]\n---\nstripes\n")
    brain.crypto_init()
    brain.crypto_seal()
    assert any("in the clear" in warning for warning in export_as(brain, form, out, private=True).warnings)
    assert holds(out, "stripes")
    other.import_(out / "file" if form in ("json", "csv") else out)
    assert paths(other.search("stripes", private=True)) == ["Zebra.md"]
    assert not holds(other.bundle, "zebra")


def test_a_note_that_turns_private_is_taken_out_of_the_next_export(brain, out):
    brain.add("Zebra", "text")
    brain.export(out, "okf")
    brain.update("Zebra", tags="private")
    brain.export(out, "okf")
    assert not holds(out, "zebra")


@pytest.mark.parametrize("form", [*FORMS, "distill"])
def test_strict_mode_lets_no_private_note_out_in_the_clear(vault, out, monkeypatch, form):
    write(vault, "Zebra.md", "#private")
    monkeypatch.setenv("SECONDBRAIN_REQUIRE_ENCRYPTION", "1")
    with Brain(vault) as brain, pytest.raises(RefusedError, match="Strict"):
        export_as(brain, form, out, private=True)
    assert not out.exists()


def test_with_a_key_a_distilled_bundle_keeps_private_notes_encrypted(vault, out, monkeypatch):
    write(vault, "Zebra plain.md", "#private stripes ![[zebra.png]]")
    write(vault, "zebra.png", "picture")
    monkeypatch.setenv("SECONDBRAIN_REQUIRE_ENCRYPTION", "1")
    with Brain(vault) as brain, Brain(out) as distilled:
        brain.crypto_init()
        brain.add("Zebra sealed", "stripes", tags="private")
        for _ in range(2):
            brain.distill(out, private=True)
        assert not holds(out, "zebra")
        assert sorted(paths(distilled.search("stripes", private=True))) == ["Zebra plain.md", "Zebra sealed.md"]


def test_strict_mode_with_no_key_refuses_the_whole_import(vault, source, monkeypatch):
    write(source, "A.md", "public")
    write(source, "Zebra.md", "#private")
    monkeypatch.setenv("SECONDBRAIN_REQUIRE_ENCRYPTION", "1")
    with Brain(vault) as brain, pytest.raises(RefusedError, match="crypto init"):
        brain.import_(source)
    assert tree(vault, state=True) == {}


def test_with_a_key_an_import_and_its_merges_leave_nothing_readable(brain, vault, source):
    write(source, "Zebra.md", "#private\n\nOne\n\nTwo\n\n![[zebra.png]]\n")
    write(source, "zebra.png", "picture")
    write(source, "index.md", "# Notes\n\n* [Zebra](Zebra.md)\n")
    brain.crypto_init()
    assert brain.import_(source).skipped == 1
    assert brain.show("Zebra").updated_at == Brain(source).show("Zebra").updated_at
    envelopes = list(tree(vault))
    brain.update("Zebra", content=brain.show("Zebra").content.replace("One", "Un"))
    write(source, "Zebra.md", (source / "Zebra.md").read_text().replace("Two", "Deux"))
    assert [brain.merge_brain(source).updated for _ in range(2)] == [1, 0]
    assert "Un\n\nDeux" in brain.show("Zebra").content
    assert (list(tree(vault)), holds(vault, "zebra")) == (envelopes, False)


def test_encrypted_notes_of_another_brain_are_merged_by_id(brain, other, vault, source):
    other.crypto_init()
    note = other.add("Zebra", "one", tags="private")
    brain.merge_brain(source)
    other.update(note.id, content="two", title="Zebra renamed")
    assert [brain.merge_brain(source).updated for _ in range(2)] == [1, 0]
    assert (brain.show(note.id).path, brain.show(note.id).content) == ("Zebra renamed.md", "two")
    assert (list(tree(vault)), holds(vault, "zebra")) == (list(tree(source)), False)


def test_an_envelope_that_no_key_opens_is_carried_as_it_is(brain, other, vault, source, home):
    other.crypto_init()
    note = other.add("Zebra", "stripes", tags="private")
    key = home / ".secondbrain" / "secret.key"
    key.rename(home / "away")
    assert [brain.merge_brain(source).added for _ in range(2)] == [1, 0]
    assert tree(vault) == tree(source)
    (home / "away").rename(key)
    assert brain.show(note.id).content == "stripes"


def test_a_relation_to_a_private_entity_names_only_its_id(brain, vault, source):
    records = [
        {"type": "entity", "name": "Zebra", "entityType": "episode", "observations": []},
        {"type": "relation", "from": "Ada", "to": "Zebra", "relationType": "lived"},
    ]
    brain.crypto_init()
    brain.import_(write(source, "memory.jsonl", "\n".join(map(json.dumps, records))))
    assert paths(brain.related("Ada", private=True)) == ["Entities/Zebra.md"]
    assert not holds(vault, "zebra")


SCAN = f"attachments/sb-{'a' * 32}.png"


@pytest.fixture
def scanned(source):
    """A private note as `ingest` leaves it, with no key."""
    write(source, "Scan.md", f"---\ntags: [private]\nsb_attachment: {SCAN}\n---\n![]({SCAN})\n")
    write(source, "Public.md", f"![]({SCAN})\n")
    write(source, SCAN, "stripes")


@pytest.mark.usefixtures("scanned")
def test_an_ingested_file_is_encrypted_with_its_note_and_goes_where_that_goes(brain, vault, source, out, monkeypatch):
    monkeypatch.setattr(run, "BATCH_FILES", 1)
    brain.crypto_init()
    assert [brain.import_(source).added for _ in range(2)] == [3, 0]
    assert not holds(vault, "stripes")
    brain.distill(out / "distilled", private=True)
    assert not holds(out, "stripes")
    with Brain(out / "distilled") as distilled:
        distilled.export(out / "asked for", private=True)
    assert tree(out / "asked for") == tree(source)


@pytest.mark.usefixtures("scanned")
def test_a_public_note_does_not_bring_out_the_ingested_file_of_a_private_one(other, source, out):
    other.export(out, attachments_from=source)
    assert list(tree(out)) == ["Public.md"]


@pytest.mark.usefixtures("scanned")
def test_an_encrypted_file_is_merged_into_another_brain_with_its_note(brain, source, out):
    brain.crypto_init()
    brain.import_(source)
    brain.distill(out / "distilled", private=True)
    with Brain(out / "third") as third:
        third.merge_brain(out / "distilled")
        assert not holds(out, "stripes")
        third.export(out / "asked for", "okf", private=True)
    assert tree(out / "asked for")[SCAN] == b"stripes"


@pytest.mark.usefixtures("scanned")
def test_an_ingested_file_that_stays_behind_is_counted(brain, other, vault, source, out):
    def left_out(report):
        return [warning.partition(":")[0] for warning in report.warnings if warning.startswith("Left out")]

    brain.crypto_init()
    brain.import_(source)
    assert left_out(brain.export(out / "a.json", private=True)) == ["Left out 1 attachment"]
    assert left_out(other.distill(out / "not yet encrypted", private=True))[0].startswith("Left out 1 attachment")
    write(vault, sealed := SCAN.replace(".png", ".sealed"), "damaged")
    report = brain.export(out / "damaged", private=True)
    assert (report.notes, report.attachments, len(left_out(report))) == (2, 0, 1)
    assert sealed not in tree(out / "damaged")


def test_exporting_again_without_private_notes_removes_them(brain, out):
    brain.add("Zebra", "stripes", tags="private")
    brain.export(out, private=True)
    brain.export(out)
    assert tree(out) == {}


def test_a_public_link_does_not_gain_the_path_of_a_private_note_that_okf_renames(brain, vault, tmp_path):
    write(vault, "Zebra/Zebra.markdown", "---\naliases: [that]\ntags: [private]\n---\n")
    write(vault, "By alias.md", "[[that]]\n")
    write(vault, "By file.md", "[x](Zebra/Zebra.markdown)\n")
    brain.export(tmp_path / "out", "okf", private=True)
    exported = tree(tmp_path / "out")
    assert exported["By alias.md"].endswith(b"[[that]]\n")
    assert exported["By file.md"].endswith(b"[x](Zebra/Zebra.md)\n")
