"""The commands that back up and restore."""

from secondbrain.brain import Brain
from secondbrain.core.commands.model import PROTECT, SWITCH, Command, Param
from secondbrain.core.commands.params import PAGING

_PLACE = (
    Param("backend", "The kind of store; by default that of the last push", choices=("local", "rclone", "postgres")),
    Param("store", "For local: the folder", placeholder="DIR"),
    Param("remote", "For rclone: a remote and a path, such as s3:bucket/brain", placeholder="NAME:PATH"),
    Param(
        "dsn_env",
        "For postgres: the variable that holds the connection string; SECONDBRAIN_POSTGRES_DSN by default",
        placeholder="NAME",
    ),
)
_SNAPSHOT = Param("snapshot", "Its id, or the start of it; by default the latest", placeholder="ID")
_COPYING = "Copying {:,} of {:,} MB"

COMMANDS: tuple[Command, ...] = (
    Command(
        "snapshot push",
        PROTECT,
        "Back up the Bundle to a folder, a cloud bucket or PostgreSQL",
        (
            *_PLACE,
            Param("allow_plaintext_private", "Send private notes although they are not encrypted", SWITCH),
            Param("force", "Send it all although the store has it, to mend a damaged copy", SWITCH),
        ),
        Brain.snapshot_push,
        read_only=False,
        examples=(
            "snapshot push --backend local --store ~/Backups/brain",
            "snapshot push --backend rclone --remote s3:bucket/brain",
            "snapshot push --backend postgres --dsn-env SUPABASE_DB_URL",
            "snapshot push",
        ),
        local=True,
        status=lambda pushed: 3 if pushed.missed else 0,
        progress=_COPYING,
    ),
    Command(
        "snapshot list",
        PROTECT,
        "List the snapshots in a store, the latest first",
        (*_PLACE, *PAGING),
        Brain.snapshot_list,
        read_only=True,
        examples=("snapshot list",),
        local=True,
    ),
    Command(
        "snapshot pull",
        PROTECT,
        "Restore a snapshot",
        (
            *_PLACE,
            Param("dest", "The folder to restore to; by default the Bundle", placeholder="DIR"),
            _SNAPSHOT,
            Param("force", "If that folder is not empty, keep it beside the restored one", SWITCH),
        ),
        Brain.snapshot_pull,
        read_only=False,
        examples=(
            "snapshot pull --backend local --store ~/Backups/brain",
            "snapshot pull --snapshot 3cf032e9 --dest ~/Old",
        ),
        local=True,
        progress=_COPYING,
    ),
    Command(
        "snapshot verify",
        PROTECT,
        "Prove that a snapshot restores, in a scratch folder",
        (*_PLACE, _SNAPSHOT),
        Brain.snapshot_verify,
        read_only=True,
        examples=("snapshot verify",),
        local=True,
        progress=_COPYING,
    ),
)
