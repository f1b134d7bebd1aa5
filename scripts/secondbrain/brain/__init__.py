"""The Python API, an area to a file. Each method loads its own code, so that a process pays only for what it uses."""

from .crypto import Crypto
from .history import History
from .hosts import Hosts
from .ingest import Ingest
from .keys import Keys
from .links import Links
from .memory import Memory
from .reading import Reading
from .semantic import Semantic
from .snapshots import Snapshots
from .sync import Sync
from .toolshed import Toolshed
from .transfer import Transfer
from .upkeep import Upkeep
from .workflows import Workflows
from .writing import Writing


class Brain(
    Toolshed,
    Workflows,
    Writing,
    Reading,
    Semantic,
    Links,
    Memory,
    Hosts,
    Upkeep,
    Transfer,
    Ingest,
    Sync,
    Crypto,
    Snapshots,
    History,
    Keys,
):
    """One Bundle and its index. Any number of processes and Brains may share them; one Brain serves one thread.

    `bundle` and `db` default as the command line's do. `actor` is who writes are recorded under. `progress` is
    called with the work done and the total while the index catches up, or a long operation runs.
    """
