"""Embed notes in a background process. A search starts this when more is waiting than it has time for."""

import json
import os

from secondbrain.core.config import Config, Location, Rights
from secondbrain.storage.index.database import to_whole_index
from secondbrain.storage.mounts import Mounts

from .embedding import embed_waiting
from .indexer import JOB

if __name__ == "__main__":
    flags, bundle, index = json.loads(os.environ[JOB])
    config = Config(**flags)
    config.rights = Rights(private=to_whole_index(index) == index)
    embed_waiting(Mounts(config).open_at(Location(bundle, to_whole_index(index), db_is_named=True)))
