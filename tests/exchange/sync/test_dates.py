"""A note that is dated only by its file's time has that date on every device."""

import os

import pytest

from devices import git, settle

IN_2019, IN_2021 = 1_560_000_000, 1_620_000_000


def write_dated(device, path, text, time):
    os.utime(device.write(path, text), (time, time))


def date_of(device, ref):
    return device.show(ref).updated_at[:10]


def test_the_date_reaches_a_device_that_pulls_and_one_that_clones(a, b, device, remote):
    write_dated(a, "Old.md", "same", IN_2019)
    write_dated(a, "Newer.md", "same", IN_2021)
    a.sync()
    a.add("Later", "text")
    settle(a, b)
    clone = device("clone")
    git(clone.vault, "clone", "-q", remote, ".")
    assert clone.sync()[:2] == (0, 0)
    for other in (b, clone):
        assert (date_of(other, "Old"), date_of(other, "Newer")) == (date_of(a, "Old"), date_of(a, "Newer"))
    assert date_of(a, "Old").startswith("2019")


@pytest.mark.parametrize("is_private", [False, True])
@pytest.mark.slow
def test_the_date_outlasts_moves_on_both_devices(a, b, is_private):
    a.crypto_init()
    b.take_key_of(a)
    write_dated(a, "Old.md", "text #private" if is_private else "text", IN_2019)
    a.crypto_seal()
    settle(a, b)
    a.update("Old", collection="Work")
    b.rename("Old", "Older")
    settle(a, b)
    assert date_of(a, "Work/Older.md")[:4] == date_of(b, "Work/Older.md")[:4] == "2019"


@pytest.mark.slow
def test_an_edit_is_dated_when_it_was_made(a, b):
    write_dated(a, "Old.md", "text", IN_2019)
    settle(a, b)
    write_dated(b, "Old.md", "more", IN_2021)
    settle(b, a)
    assert date_of(a, "Old").startswith("2021")


@pytest.mark.slow
def test_the_date_reaches_a_copy_that_had_lost_it(a, b):
    b.write("Old.md", "text")
    b.sync()
    write_dated(a, "Old.md", "text", IN_2019)
    settle(a, b)
    last = a.git("rev-parse", "HEAD")
    settle(a, b)
    assert date_of(a, "Old")[:4] == date_of(b, "Old")[:4] == "2019"
    assert a.git("rev-parse", "HEAD") == last


@pytest.mark.slow
def test_the_date_is_sent_for_a_note_that_another_program_committed(a, b):
    a.sync()
    write_dated(a, "Old.md", "text", IN_2019)
    a.git("add", ".")
    a.git("commit", "-qm", "vault backup")
    settle(a, b)
    assert date_of(b, "Old").startswith("2019")
