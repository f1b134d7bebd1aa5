"""Keep out of the history what was said while capture was off, also after it is turned on again.

No hook need run meanwhile. Each change of the setting is noted with its time and with the length of every transcript,
as some hosts write no times. A variable is seen only by the hooks, so those note what they pass over.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import NamedTuple

from secondbrain.core.config import Config, switch
from secondbrain.core.errors import BrainError, InvalidError
from secondbrain.core.project import setting_names

from . import transcript_locations
from .capture_state import CaptureState, short_hash
from .formats import TranscriptEntry
from .memory_block import conversation_key
from .transcripts import NotAConversationError, Transcript


class CaptureSetting(NamedTuple):
    """Where capture is on."""

    everywhere: bool = True
    projects: dict[str, bool] = {}  # noqa: RUF012 (it is never changed)
    unhooked: list[str] = []  # noqa: RUF012 (the hosts whose hooks the user took away)

    def is_on(self, project: str, host: str) -> bool:
        own = (self.projects[name] for name in setting_names(project) if name in self.projects)
        return host not in self.unhooked and next(own, self.everywhere)


class Switch(NamedTuple):
    number: int
    at: float
    setting: CaptureSetting


@contextmanager
def noting_switch(config: Config) -> Iterator[None]:
    """Note a change that the block makes to the setting `capture`.

    Trouble with the ledger must not keep the user from turning capture off. The next reading notes the change instead.
    """
    ledger = CaptureState(config)
    with suppress(BrainError), ledger.locked():
        Switches(config, ledger).catch_up()
    yield
    with suppress(BrainError), ledger.locked():
        switches = Switches(config, ledger)
        switches.change_to(_saved_setting(config, switches.latest.setting.unhooked))


def note_hooks(config: Config, *, removed: Sequence[str] = (), installed: Sequence[str] = ()) -> list[str]:
    """Note that the user turned capture off in these hosts by removing their hooks, or on again. Returns warnings."""
    ledger = CaptureState(config)
    if not (removed or (installed and ledger.exists)):
        return []
    try:
        with ledger.locked():
            switches = Switches(config, ledger)
            switches.catch_up()
            setting = switches.latest.setting
            switches.change_to(setting._replace(unhooked=sorted({*setting.unhooked, *removed} - {*installed})))
    except BrainError as error:
        return [f"The work history could not be told of this change. {error}"]
    return []


def _saved_setting(config: Config, unhooked: list[str]) -> CaptureSetting:
    """Read config.json alone, as a variable holds only for this process."""
    projects = {name: values.get("capture") for name, values in config._projects().items()}
    everywhere = config._saved.get("capture")
    return CaptureSetting(
        everywhere is None or _is_on(everywhere),
        {name: _is_on(value) for name, value in projects.items() if value is not None},
        unhooked,
    )


def _is_on(value: object) -> bool:
    """A value that cannot be read stops every hook, and the user must still be able to replace it."""
    with suppress(ValueError):
        return switch(str(value))
    return False


class Switches:
    """The changes of the setting so far. The ledger must be locked."""

    def __init__(self, config: Config, ledger: CaptureState) -> None:
        self._config = config
        self._ledger = ledger
        rows = ledger.run("SELECT id, at, setting FROM switches ORDER BY id")
        self._all = [Switch(0, 0, CaptureSetting())]
        self._all += [Switch(number, at, CaptureSetting(*json.loads(setting))) for number, at, setting in rows]

    @property
    def latest(self) -> Switch:
        return self._all[-1]

    def catch_up(self) -> None:
        """Note a change that was made to config.json by hand, as of the file's time."""
        with suppress(InvalidError, FileNotFoundError):
            self._config._saved = self._config._load()  # it may have changed while we waited for the lock
            setting = _saved_setting(self._config, self.latest.setting.unhooked)
            is_there = os.path.exists(self._config.path)
            self.change_to(setting, os.path.getmtime(self._config.path) if is_there else None)

    def change_to(self, setting: CaptureSetting, earlier: float | None = None) -> None:
        """Note a change that is made now, or was made at an `earlier` time."""
        if setting == self.latest.setting:
            return
        change = Switch(self.latest.number + 1, max(earlier or _file_time(self._ledger), self.latest.at), setting)
        self._ledger.run("INSERT INTO switches VALUES (?, ?, ?)", change.number, change.at, json.dumps(setting))
        self._all.append(change)
        for path in transcript_locations.usual_files():
            with suppress(NotAConversationError, OSError, ValueError):
                if earlier is None or transcript_locations.modified(path) <= earlier:
                    extent = transcript_locations.extent_of(path)
                    if extent > self._last_extent(path):
                        self._ledger.run("INSERT INTO extents VALUES (?, ?, ?)", _file(path), change.number, extent)

    def _last_extent(self, path: str) -> int:
        return int(self._ledger.run("SELECT max(extent) FROM extents WHERE file = ?", _file(path))[0][0] or 0)

    def note_unheard(self, transcript: Transcript, *, is_prompt: bool) -> None:
        """Note the turn that a hook passes over: the next one for a prompt's hook, or else all up to here."""
        name = _name(transcript)
        extent = transcript.extent() if os.path.isfile(transcript.path) else 0
        if is_prompt:
            self._ledger.run("INSERT INTO unheard VALUES (?, ?, NULL)", name, extent)
            return
        prompted = self._ledger.run("SELECT max(start) FROM unheard WHERE name = ? AND stop IS NULL", name)[0][0]
        read = self._ledger.bookmark(conversation_key(transcript.conversation)).offset
        start = max(prompted or 0, self._last_extent(transcript.path), read if read <= extent else 0)
        self._ledger.run("DELETE FROM unheard WHERE name = ? AND start = ?", name, start)
        self._ledger.run("INSERT INTO unheard VALUES (?, ?, ?)", name, start, extent)

    def of(self, transcript: Transcript, project: str) -> Gaps:
        return Gaps(self._ledger, self._all, transcript, project)


class Gaps:
    """The stretches of one transcript in which capture was off."""

    def __init__(self, ledger: CaptureState, switches: list[Switch], transcript: Transcript, project: str) -> None:
        self._ledger = ledger
        self._switches = switches
        self._project = project
        self._modified = transcript_locations.modified(transcript.path)
        sql = "SELECT switch, extent FROM extents WHERE file = ? ORDER BY switch"
        self._extents = ledger.run(sql, _file(transcript.path))
        sql = "SELECT rowid, start, stop FROM unheard WHERE name = ?"
        self._unheard = {row: (start, stop) for row, start, stop in ledger.run(sql, _name(transcript))}

    def hold(self, message: TranscriptEntry, *, is_heard: bool) -> bool:
        """Whether capture was off for a message. Ask in order. `is_heard` means that a hook runs for its turn now."""
        if self._was_passed_over(message.span[1]):
            return True
        if len(self._switches) == 1:
            return False
        return any(not setting.is_on(self._project, message.host) for setting in self._settings_of(message, is_heard))

    def _was_passed_over(self, place: int) -> bool:
        for row, (start, stop) in self._unheard.items():
            if stop is None and start < place:  # this is the prompt that a hook saw
                self._unheard[row] = start, place
                self._ledger.run("UPDATE unheard SET stop = ? WHERE rowid = ?", place, row)
        return any(start < place <= (stop or 0) for start, stop in self._unheard.values())

    def _settings_of(self, message: TranscriptEntry, is_heard: bool) -> Iterator[CaptureSetting]:
        """The setting by the message's place in the file, and that by its time."""
        following = next((number for number, extent in self._extents if extent >= message.span[1]), None)
        if following is not None:
            yield self._switches[following - 1].setting
        elif not is_heard and self._modified >= self._switches[-1].at:  # a hook that runs proves capture on
            yield self._switches[-1].setting
        said = message.seconds or (self._modified if following is None else 0)
        for before, after in pairwise(self._switches):
            # A message's time is cut to the second.
            if before.at < min(said, self._modified) and min(said + 1, self._modified) < after.at:
                yield before.setting


def _file(path: str) -> str:
    return short_hash(os.path.realpath(path))


def _name(transcript: Transcript) -> str:
    """A conversation may have several files, and a file several conversations."""
    return short_hash(transcript.conversation, os.path.basename(transcript.path))


def _file_time(ledger: CaptureState) -> float:
    """Read the clock that stamps files, which runs some milliseconds behind the other."""
    os.utime(folder := os.path.dirname(ledger.path))
    return min(os.path.getmtime(folder), time.time())
