"""The records that are returned for embedding notes."""

from secondbrain.core.named_tuple import NamedTuple


class Embedded(NamedTuple):
    """`notes` and `passages` count all that now have vectors, and `embedded` the passages that this call sent."""

    model: str
    dimensions: int
    notes: int
    passages: int
    embedded: int
    held_back: int  # private notes
    dry_run: bool
    warnings: list[str]
