"""The process that a search starts when more is to be embedded than it can wait for."""

import json
import os

from secondbrain.core.config import Config, Location, Rights
from secondbrain.core.progress import ignore_progress
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index.database import whole_index

from .embedding import carry_on
from .indexer import JOB

if __name__ == "__main__":
    flags, bundle, index = json.loads(os.environ[JOB])
    config = Config(**flags)
    config.rights = Rights(private=whole_index(index) == index)
    carry_on(Coordinator(config, ignore_progress, Location(bundle, whole_index(index), db_is_named=True)))
