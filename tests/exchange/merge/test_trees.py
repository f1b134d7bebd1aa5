"""Two devices change one brain."""

import pytest

from devices import files_at, settle
from exchange.sync.cases import first_by_default
from secondbrain import AmbiguousError, NotFoundError

TEXT = "First.\n\nSecond.\n\nThird."


@pytest.fixture(params=first_by_default("ours", "foreign", "encrypted"))
def plan(request, a, b):
    """A note titled Plan that both devices have."""
    if request.param == "foreign":
        a.write("Plan.md", TEXT + "\n")
    elif request.param == "ours":
        a.add("Plan", TEXT)
    else:
        a.crypto_init()
        b.take_key_of(a)
        a.add("Plan", TEXT, set={"sb_private": True})
    settle(a, b)


def edit(device, old, new, ref="Plan"):
    device.update(ref, content=device.show(ref).content.replace(old, new))


def conflicts(device):
    return device.conflicts(private=True).results


def test_edits_of_different_paragraphs_make_one_note(a, b, plan):
    edit(a, "First", "1st")
    edit(b, "Third", "3rd")
    a.sync()
    assert b.sync()[:5] == (1, 1, 1, 0, 0)
    a.sync()
    assert a.files() == b.files()
    assert a.show("Plan").content == "1st.\n\nSecond.\n\n3rd."


@pytest.mark.slow
def test_two_appends_and_two_retags_are_all_kept(a, b, plan):
    a.update("Plan", tags=["old", "kept"])
    settle(a, b)
    a.append("Plan", "From A.")
    a.update("Plan", add_tags="a", remove_tags="old")
    b.append("Plan", "From B.")
    b.update("Plan", add_tags="b")
    settle(a, b)
    note = a.show("Plan")
    assert sorted(note.content.split("\n\n")[3:]) == ["From A.", "From B."]
    assert (sorted(note.tags), conflicts(a)) == (["a", "b", "kept"], [])


@pytest.mark.parametrize("renamer_first", first_by_default(True, False))
def test_an_edit_follows_a_rename(a, b, plan, renamer_first):
    a.update("Plan", title="Roadmap", collection="Work")
    edit(a, "First", "1st", "Roadmap")
    edit(b, "Third", "3rd")
    settle(*((a, b) if renamer_first else (b, a)))
    assert b.found("second") == ["Work/Roadmap.md"]
    assert b.show("Roadmap").content == "1st.\n\nSecond.\n\n3rd."


def test_a_move_and_a_rename_both_hold(a, b, plan):
    a.update("Plan", collection="Work")
    b.rename("Plan", "Roadmap")
    settle(a, b)
    assert a.found("second") == ["Work/Roadmap.md"]


@pytest.mark.parametrize("hard", first_by_default(False, True))
@pytest.mark.parametrize("deleter_first", first_by_default(True, False))
def test_an_edit_beats_a_deletion(a, b, plan, hard, deleter_first):
    a.delete("Plan", hard=hard)
    b.append("Plan", "Still needed.")
    settle(*((a, b) if deleter_first else (b, a)))
    assert a.show("Plan").content == TEXT + "\n\nStill needed."
    assert "sb_deleted" not in a.show("Plan").metadata
    assert a.list(deleted=True, private=True).results == []


@pytest.mark.slow
def test_a_deletion_alone_reaches_the_other_device_and_can_be_restored_there(a, b, plan):
    a.delete("Plan")
    settle(a, b)
    assert b.found("second") == []
    b.restore("Plan")
    settle(b, a)
    assert a.found("second") == ["Plan.md"]


@pytest.mark.slow
def test_a_note_in_conflict_twice_keeps_every_version(a, b, plan):
    for one, other in (("Anna", "Boris"), ("Carla", "Dmitri")):
        second = a.show("Plan").content.split("\n\n")[1]
        edit(a, second, one)
        edit(b, second, other)
        a.sync()
        done = b.run_command("sync")
        assert (done.returncode, "brain conflicts" in done.stderr) == (3, True)
        assert a.run_command("sync").returncode == 0
    parked = [a.show(conflict.parked).content for conflict in conflicts(a)]
    assert len(parked) == 2
    assert all(name in " ".join([*parked, a.show("Plan").content]) for name in ("Carla", "Dmitri"))
    assert "conflict" in a.search("first", private=True).results[0].flags
    with pytest.raises(AmbiguousError):
        a.resolve("Plan", keep="parked")
    assert "conflict" not in a.resolve("Plan", keep="current").flags


@pytest.mark.parametrize("keep", first_by_default("current", "parked", "both"))
def test_resolving_keeps_what_was_asked_and_every_edit_that_did_not_clash(a, b, plan, keep):
    edit(a, "Second", "Anna")
    edit(b, "Second", "Boris")
    b.append("Plan", "Extra.")
    settle(a, b)
    current = "Anna" if "Anna" in a.show("Plan").content else "Boris"
    parked = ({"Anna", "Boris"} - {current}).pop()
    assert f"-{current}.\n+{parked}." in conflicts(a)[0].diff
    a.rename("Plan", "Roadmap")
    assert "conflict" in a.show("Roadmap").flags
    a.resolve("Roadmap", keep=keep)
    settle(a, b)
    wanted = {"current": f"{current}.", "parked": f"{parked}.", "both": f"{current}.\n{parked}."}[keep]
    assert b.found("first") == ["Roadmap.md"]
    assert (b.show("Roadmap.md").title, conflicts(b)) == ("Roadmap", [])
    assert b.show("Roadmap").content == f"First.\n\n{wanted}\n\nThird.\n\nExtra."
    with pytest.raises(NotFoundError, match="no parked version"):
        b.resolve("Roadmap", keep=keep)


def test_keeping_both_makes_two_notes_if_a_field_clashes(a, b, plan):
    a.update("Plan", set={"owner": "Anna"})
    b.update("Plan", set={"owner": "Boris"})
    settle(a, b)
    a.resolve("Plan", keep="both")
    notes = [a.show(path) for path in a.found("second")]
    assert sorted(note.metadata["owner"] for note in notes) == ["Anna", "Boris"]
    assert len({note.id for note in notes}) == 2


@pytest.mark.slow
def test_a_parked_version_outlives_its_note(a, b, plan):
    edit(a, "Second", "Anna")
    edit(b, "Second", "Boris")
    settle(a, b)
    a.delete("Plan")
    (conflict,) = conflicts(a)
    assert conflict.path is None
    assert a.resolve(conflict.parked, keep="parked").path == "Plan.md"


def test_a_pull_can_be_undone_and_the_undo_is_synced(a, b, plan):
    edit(a, "First", "1st")
    settle(a, b)
    b.undo(b.log().results[0].id)
    settle(b, a)
    assert a.show("Plan").content == TEXT


@pytest.mark.parametrize("tags", first_by_default([], ["private"]))
@pytest.mark.parametrize("title", first_by_default("Standup", "standup"))
def test_two_new_notes_of_one_title_stay_two(a, b, tags, title):
    a.crypto_init()
    b.take_key_of(a)
    a.add("Standup", "Monday alpha", collection="Client Work", tags=tags)
    b.add(title, "Tuesday beta", collection="Client Work", tags=tags)
    settle(a, b)
    assert a.files() == b.files()
    (first,), (second,) = a.found("alpha"), a.found("beta")
    assert {first.lower(), second.lower()} == {"client work/standup.md", "client work/standup (2).md"}


@pytest.mark.slow
def test_two_notes_made_by_copying_one_stay_two(a, b):
    a.add("Template", "Agenda")
    settle(a, b)
    a.write("Monday.md", a.read("Template.md").replace("Agenda", "alpha"))
    b.write("Tuesday.md", b.read("Template.md").replace("Agenda", "beta"))
    settle(a, b)
    assert (a.found("alpha"), a.found("beta")) == (["Monday.md"], ["Tuesday.md"])


@pytest.mark.slow
def test_two_notes_may_swap_names_while_both_are_edited(a, b):
    a.add("One", "first")
    a.add("Two", "second")
    settle(a, b)
    a.rename("One", "Spare")
    a.rename("Two", "One")
    a.rename("Spare", "Two")
    b.append("One", "alpha")
    b.append("Two", "beta")
    settle(a, b)
    assert (a.show("Two.md").content, a.show("One.md").content) == ("first\n\nalpha", "second\n\nbeta")


def test_both_versions_of_an_attachment_are_kept(a, b, remote):
    a.write("pic.png", b"\0base")
    settle(a, b)
    a.write("pic.png", b"\0a")
    b.write("pic.png", b"\0b")
    a.sync()
    report = b.sync()
    (parked,) = files_at(remote) - {".gitignore", "pic.png"}
    assert (report.conflicts, parked in report.warnings[0], parked.endswith(".conflict.png")) == (1, True, True)
    assert {b.files()["pic.png"], b.files()[parked]} == {b"\0a", b"\0b"}
    assert parked in b.conflicts().warnings[0]
    (b.vault / parked).unlink()
    assert b.conflicts().warnings == []


@pytest.mark.parametrize("named", ["Art/pic.png", "Art/pic.1a2b3c4d.conflict.png"])
@pytest.mark.parametrize(
    ("keep", "left"),
    [("current", {"pic": b"won"}), ("parked", {"pic": b"lost"}), ("both", {"pic": b"won", "pic (2)": b"lost"})],
)
def test_resolve_settles_a_parked_attachment_and_can_be_undone(a, named, keep, left):
    a.write("Art/pic.png", "won")
    a.write("Art/pic.1a2b3c4d.conflict.png", "lost")
    before = a.files()
    assert "brain resolve" in a.conflicts().warnings[0]
    done = a.run_command("resolve", named, "--keep", keep)
    assert (done.returncode, "Art/pic.png" in done.stdout, a.conflicts().warnings) == (0, True, [])
    assert a.files() == {f"Art/{stem}.png": data for stem, data in left.items()}
    a.undo(a.log().results[0].id)
    assert a.files() == before


def test_resolve_settles_a_parked_file_with_no_suffix_or_too_large_to_read_and_never_guesses(a, monkeypatch):
    monkeypatch.setattr("secondbrain.core.limits.NOTE_BYTES", 20)
    a.write("Long.md", "short")
    a.write("Long.1a2b3c4d.conflict.md", "word " * 5)
    a.write("Makefile.1a2b3c4d.conflict", "one")
    a.write("Makefile.2a2b3c4d.conflict", "two")
    a.resolve("Long.1a2b3c4d.conflict.md", keep="current")
    assert "has 2 parked versions" in a.run_command("resolve", "Makefile", "--keep", "parked").stderr
    assert "no hash" in a.run_command("resolve", "Makefile", "--keep", "current", "--if-match", "0" * 64).stderr
    a.resolve("Makefile", keep="both")
    assert a.files() == {"Long.md": b"short", "Makefile": b"one", "Makefile (2)": b"two"}


def test_conflicts_names_a_parked_version_that_is_too_large_unless_it_is_private(a, monkeypatch):
    monkeypatch.setattr("secondbrain.core.limits.NOTE_BYTES", 20)
    a.write("Long.1a2b3c4d.conflict.md", "word " * 5)
    a.write("Diary.1a2b3c4d.conflict.md", "#private " * 5)
    assert "are parked: Long.1a2b3c4d.conflict.md." in str(a.conflicts().warnings)
    assert "are parked: Diary.1a2b3c4d.conflict.md, Long" in str(a.conflicts(private=True).warnings)


def test_a_pull_touches_and_indexes_only_what_changed(a, b):
    for number in range(5):
        a.write(f"Old/{number}.md", f"note {number}")
    a.write("Moved/Only.md", "only")
    settle(a, b)
    before = {path: (b.vault / path).stat().st_ino for path in b.files()}
    a.write("Old/3.md", "changed")
    a.update("Only", collection="Old")
    a.sync()
    b.sync()
    assert sorted(b.brain._store.index_updater.updated) == ["Old/3.md", "Old/Only.md"]
    assert [path for path in b.files() if before.get(path, 0) not in (0, (b.vault / path).stat().st_ino)] == [
        "Old/3.md"
    ]
    assert not (b.vault / "Moved").exists()


@pytest.mark.slow
def test_an_edit_of_a_fact_that_was_superseded_meanwhile_stays_with_the_old_fact(a, b, plan):
    a.supersede("Plan", "Something else.")
    edit(b, "Third", "3rd")
    settle(a, b)
    assert [a.show(fact.id).content for fact in a.show("Plan").chain] == [
        "First.\n\nSecond.\n\n3rd.",
        "Something else.",
    ]


@pytest.mark.slow
def test_two_devices_that_supersede_one_fact_make_a_fork_and_no_conflict(a, b, plan):
    a.supersede("Plan", "Alpha.", valid_from="2025-02-01")
    b.supersede("Plan", "Beta.", valid_from="2025-01-01")
    settle(a, b)
    assert (conflicts(a), "which is a fork" in a.stats().warnings[0]) == ([], True)
    assert a.show("Plan.md").chain[0].valid_to.startswith("2025-01-01")
