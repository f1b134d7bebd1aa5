"""The reasons for which a file stays on this device, and the words that tell the user."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from ..advice import advise
from ..wording import counted, printable, some_of

_NAMED = 10  # files that each get a warning of their own


class Reason(Enum):
    """Each value reads on from "it"."""

    LOCAL = "is a program's own state"
    DATABASE = "is a database"
    KEY_FILE = "is a key or an environment file"
    OUR_KEY = "holds your key, which opens every private note"
    CREDENTIAL = "holds a credential"
    PRIVATE_NOTE = "is a private note in the clear"
    PRIVATE_FILE = "is a private file"
    PRIVATE_COPY = "names or quotes a private note"
    UNUSED = "may belong to a private note, as no public note uses it"


class Hold(NamedTuple):
    path: str
    reason: Reason
    marks: frozenset[str] = frozenset()  # what allowing the file records. With none, it cannot be allowed
    kinds: str = ""  # of the credentials, such as "a private key"

    @property
    def cause(self) -> str:
        return f"holds {self.kinds}" if self.kinds else self.reason.value


def describe(holds: Iterable[Hold], *, has_key: bool) -> list[str]:
    """Warnings for these holds. A private note or file is counted and not named."""
    by_reason: dict[Reason, list[Hold]] = {reason: [] for reason in Reason}
    for hold in sorted(holds, key=lambda hold: hold.path):
        by_reason[hold.reason].append(hold)
    del by_reason[Reason.LOCAL]
    warnings = []
    for reason, noun in ((Reason.PRIVATE_NOTE, "private note"), (Reason.PRIVATE_FILE, "private file")):
        if count := len(by_reason.pop(reason)):
            warnings.append(
                f"{counted(count, f'{noun} is', f'{noun}s are')} not encrypted, and so stayed on this device. "
                f"To see which, run: {advise('crypto status', private=True)}. "
                f"To send such files encrypted, run: {advise('crypto seal' if has_key else 'crypto init')}"
            )
    for reason, alike in by_reason.items():
        warnings += map(_warning, alike[:_NAMED])
        if rest := [printable(hold.path) for hold in alike[_NAMED:]]:
            warnings.append(f"More files stayed on this device, as each {reason.value}: {some_of(rest)}")
    return warnings


def _warning(hold: Hold) -> str:
    path = printable(hold.path)
    warning = f"{path} stayed on this device: it {hold.cause}."
    if hold.reason is Reason.OUR_KEY:
        return f"{warning} Take the key out."
    return f"{warning} To let it leave as it is, run: {advise('allow', path)}" if hold.marks else warning
