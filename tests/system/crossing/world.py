"""Build a brain with a note of each kind that some surface must hide, and tell which an answer gives away."""

import re

from secondbrain import Brain

WORD, HUB, PERSON, PROJECT = "lighthouse", "Hub", "Ada", "atlas"
PARTS = ("title", "body", "tag", "folder")
# What keeps each kind of note out of an answer.
KINDS = {
    "ordinary": set(),
    "plain": {"private"},
    "sealed": {"private"},
    "archived": {"archived"},
    "superseded": {"superseded"},
    "trashed": {"trashed"},
    "foreign": {"project"},
    "sealedarchived": {"private", "archived"},
    "sealedsuperseded": {"private", "superseded"},
    "sealedtrashed": {"private", "trashed"},
    "plaintrashed": {"private", "trashed"},
}


def kinds(*reasons):
    """Return the kinds of note that are hidden for no reason but these."""
    return {kind for kind, hidden in KINDS.items() if hidden <= set(reasons)}


def seen(answer, parts=PARTS):
    """Return the kinds of note that have a marker word anywhere in `answer`."""
    return set(re.findall(rf"zz([a-z]+?)(?:{'|'.join(parts)})", str(answer).lower()))


def title(kind):
    return f"zz{kind}title"


def build(vault):
    """Add the notes. Each has WORD, an open task, a feeling and a standing tag, so that every command finds it."""
    with Brain(vault) as brain:
        # By aliases, so that the hub's own text has no marker.
        doors = {kind: f"door{number}" for number, kind in enumerate(KINDS)}
        brain.add(HUB, "It leads to " + ", ".join(f"[[{door}]]" for door in doors.values()))
        for kind in sorted(KINDS, key=lambda kind: kind.startswith("sealed")):
            if kind == "sealed":
                brain.crypto_init()
            _add(brain, kind, doors[kind])


def _add(brain, kind, door):
    hidden = KINDS[kind]
    brain.add(
        title(kind),
        f"The {WORD} zz{kind}body is near [[{HUB}]] and [[zz{kind}body pending]].\n\n- [ ] Paint zz{kind}body\n",
        collection=f"zz{kind}folder",
        tags=[f"zz{kind}tag", "preference", *hidden & {"private"}],
        type="Pattern",
        subject=PERSON,
        affect={"valence": 0.5, "emotion": "calm"},
        project="borealis" if "project" in hidden else None,
        valid_from="2020-01-01",
        set={"aliases": [door]},
    )
    if "private" in hidden:
        brain.relate(HUB, title(kind), type="part_of")
    if "archived" in hidden:
        brain.archive(title(kind))
    if "superseded" in hidden:
        unmarked = {"collection": "", "tags": [], "type": "", "subject": "", "project": PROJECT}
        brain.add(f"After {door}", "It has changed.", supersedes=title(kind), valid_from="2022-01-01", **unmarked)
    if "trashed" in hidden:
        brain.delete(title(kind))
