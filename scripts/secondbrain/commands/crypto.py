"""The commands on the key that encrypts private notes, and on what may leave the device."""

from secondbrain.brain import Brain
from secondbrain.core.commands.model import PROTECT, SWITCH, Command, Param
from secondbrain.core.commands.params import PRIVATE

COMMANDS: tuple[Command, ...] = (
    Command(
        "crypto init",
        PROTECT,
        "Make the key that encrypts private notes",
        (Param("force", "Even if there are notes under a key that this device lacks", SWITCH),),
        Brain.crypto_init,
        read_only=False,
        examples=("crypto init",),
        local=True,
    ),
    Command(
        "crypto status",
        PROTECT,
        "Show the keys, and count the private notes that are encrypted",
        (PRIVATE._replace(help="Name those that are not"),),
        Brain.crypto_status,
        read_only=True,
        examples=("crypto status",),
        local=True,
    ),
    Command(
        "crypto seal",
        PROTECT,
        "Encrypt the private notes that are in the clear",
        (),
        Brain.crypto_seal,
        read_only=False,
        examples=("crypto seal",),
        local=True,
    ),
    Command(
        "crypto rotate",
        PROTECT,
        "Make a new key, and encrypt every private note with it",
        (),
        Brain.crypto_rotate,
        read_only=False,
        examples=("crypto rotate",),
        local=True,
    ),
    Command(
        "allow",
        PROTECT,
        "Let a file that is held back leave this device, with what it holds now",
        (
            Param("path", "The file, from the Bundle's root", positional=True, required=True),
            Param("revoke", "Hold it back again", SWITCH),
        ),
        Brain.allow,
        read_only=False,
        examples=("allow .obsidian/plugins/maps/data.json",),
        local=True,
    ),
)
