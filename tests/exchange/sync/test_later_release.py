"""Another device has upgraded first."""

import shutil


def test_what_a_later_release_wrote_passes_through_this_one_unharmed(a, b):
    a.crypto_init()
    a.add("Atlas", "text", set={"sb_later": {"kind": "new"}})
    envelope = f"private/{a.add('Diary', 'secret', tags=['private']).id}.md"
    a.replace(envelope, "scheme: fernet", "scheme: later")
    later = a.read(envelope)
    a.sync()
    b.sync()
    shutil.copy(a.key, b.key)
    b.append("Atlas", "more")
    b.crypto_rotate()
    assert not b.sync().held_back
    a.sync()
    assert a.read(envelope) == b.read(envelope) == later
    assert (a.show("Atlas").metadata["sb_later"], "more" in a.show("Atlas").content) == ({"kind": "new"}, True)
