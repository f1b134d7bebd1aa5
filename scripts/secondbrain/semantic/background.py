"""The process that a search starts when more is to be embedded than it can wait for."""

import json
import os

from ..config import Config, Location, Rights
from ..index.database import whole_index
from ..store.coordinator import Coordinator
from .embedding import carry_on
from .filling import JOB

if __name__ == "__main__":
    flags, bundle, index = json.loads(os.environ[JOB])
    config = Config(**flags)
    config.rights = Rights(private=whole_index(index) == index)
    carry_on(Coordinator(config, lambda done, total: None, Location(bundle, whole_index(index), db_is_named=True)))
