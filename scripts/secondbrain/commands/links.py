"""The commands on links and relations."""

from secondbrain.brain import Brain
from secondbrain.core.commands.model import CONNECT, INTEGER, NUMBER, Command, Param
from secondbrain.core.commands.params import FILTERS, REF

_ENDS = (
    REF._replace(name="source", help="The note that the relation starts from", placeholder="FROM"),
    REF._replace(name="target", help="The note that it leads to", placeholder="TO"),
)


COMMANDS: tuple[Command, ...] = (
    Command(
        "relate",
        CONNECT,
        "Record how one note relates to another",
        (
            *_ENDS,
            Param("type", "The kind of relation; references by default"),
            Param("strength", "How strong it is, from 0 to 1", NUMBER, "N"),
        ),
        Brain.relate,
        read_only=False,
        examples=('relate "Atlas storage" Atlas --type part_of',),
    ),
    Command(
        "unrelate",
        CONNECT,
        "Remove a relation",
        (*_ENDS, Param("type", "Only the relation of this kind")),
        Brain.unrelate,
        read_only=False,
        examples=('unrelate "Atlas storage" Atlas',),
    ),
    Command(
        "related",
        CONNECT,
        "List the links from and to a note",
        (REF, *FILTERS),
        Brain.related,
        read_only=True,
        examples=("related Atlas",),
    ),
    Command(
        "traverse",
        CONNECT,
        "Walk the links around a note",
        (REF, Param("depth", "How many links to follow; 2 by default", INTEGER, "N"), *FILTERS),
        Brain.traverse,
        read_only=True,
        examples=("traverse Atlas --depth 3", "traverse Atlas --format mermaid"),
    ),
    Command(
        "links",
        CONNECT,
        "Show where each link written in a note leads",
        (REF, *FILTERS),
        Brain.links,
        read_only=True,
        examples=("links Atlas",),
    ),
    Command(
        "graph",
        CONNECT,
        "Give notes and links to draw: near a note, or the best linked",
        (
            REF._replace(help="The note in the middle; with none, the whole brain", required=False),
            Param("depth", "How many links to follow from it; 1 by default", INTEGER, "N"),
            *FILTERS,
        ),
        Brain.graph,
        read_only=True,
        examples=("graph --limit 50", "graph Atlas --depth 2 --json"),
    ),
)
