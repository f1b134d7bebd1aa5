"""No change to what is public goes unseen."""

from compat import surface


def test_the_snapshot_of_the_public_names_is_current():
    changed = sorted(surface.public_surface() ^ surface.listed())
    assert changed == [], "Run python3 scripts/dev/write_reference.py, and review the diff of surface.txt"
