"""Keep what was said while capture was off out of the history, even after capture is turned on again.

No hook needs to run meanwhile. Each change of the setting is recorded with its time and with the length of every
transcript, as some hosts write no times. Only the hooks see the environment variable, so they record what they skip.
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
from secondbrain.storage.capture_state import CaptureState, short_hash

from . import compressed, transcript_locations
from .conversation_key import conversation_key
from .formats import TranscriptEntry
from .transcripts import NotAConversationError, Transcript


class CaptureSetting(NamedTuple):
    """The projects and hosts in which capture is on."""

    everywhere: bool = True
    projects: dict[str, bool] = {}  # noqa: RUF012 (it is never changed)
    unhooked: list[str] = []  # noqa: RUF012 (the hosts whose hooks the user took away)

    def is_on(self, project: str, host: str) -> bool:
        own = (self.projects[name] for name in setting_names(project) if name in self.projects)
        return host not in self.unhooked and next(own, self.everywhere)


class Switch(NamedTuple):
    """A change of the capture setting."""

    number: int
    at: float
    setting: CaptureSetting


@contextmanager
def record_capture_change(config: Config) -> Iterator[None]:
    """Record a change that the block makes to the setting `capture`.

    Trouble with the capture state must not keep the user from turning capture off. The next reading records the change
    instead.
    """
    state = CaptureState(config)
    with suppress(BrainError), state.locked():
        Switches(config, state).catch_up()
    yield
    with suppress(BrainError), state.locked():
        switches = Switches(config, state)
        switches.change_to(_read_saved_setting(config, switches.latest.setting.unhooked))


def record_hook_change(config: Config, *, removed: Sequence[str] = (), installed: Sequence[str] = ()) -> list[str]:
    """Record that the user removed or installed the hooks of these hosts. Returns warnings."""
    state = CaptureState(config)
    if not (removed or (installed and state.exists)):
        return []
    try:
        with state.locked():
            switches = Switches(config, state)
            switches.catch_up()
            setting = switches.latest.setting
            switches.change_to(setting._replace(unhooked=sorted({*setting.unhooked, *removed} - {*installed})))
    except BrainError as error:
        return [f"The work history could not be told of this change. {error}"]
    return []


def _read_saved_setting(config: Config, unhooked: list[str]) -> CaptureSetting:
    """Read the setting from config.json alone, as an environment variable applies only to this process."""
    projects = {name: values.get("capture") for name, values in config._projects().items()}
    everywhere = config._saved.get("capture")
    return CaptureSetting(
        everywhere is None or _is_on(everywhere),
        {name: _is_on(value) for name, value in projects.items() if value is not None},
        unhooked,
    )


def _is_on(value: object) -> bool:
    """Parse a saved value. An invalid one counts as off: it stops every hook, and must not block its own repair."""
    with suppress(ValueError):
        return switch(str(value))
    return False


class Switches:
    """The log of changes to the capture setting. The capture state must be locked."""

    def __init__(self, config: Config, state: CaptureState) -> None:
        self._config = config
        self._state = state
        rows = state.list_switches()
        self._all = [Switch(0, 0, CaptureSetting())]
        self._all += [Switch(number, at, CaptureSetting(*json.loads(setting))) for number, at, setting in rows]

    @property
    def latest(self) -> Switch:
        return self._all[-1]

    def catch_up(self) -> None:
        """Record a change that was made to config.json by hand, as of the file's time."""
        with suppress(InvalidError, FileNotFoundError):
            self._config._saved = self._config._load()  # it may have changed while we waited for the lock
            setting = _read_saved_setting(self._config, self.latest.setting.unhooked)
            exists = os.path.exists(self._config.path)
            self.change_to(setting, os.path.getmtime(self._config.path) if exists else None)

    def change_to(self, setting: CaptureSetting, earlier: float | None = None) -> None:
        """Record a change that is made now, or was made at an `earlier` time."""
        if setting == self.latest.setting:
            return
        change = Switch(self.latest.number + 1, max(earlier or _read_file_clock(self._state), self.latest.at), setting)
        self._state.add_switch(change.number, change.at, json.dumps(setting))
        self._all.append(change)
        for path in transcript_locations.list_host_files():
            with suppress(NotAConversationError, OSError, ValueError):
                if earlier is None or transcript_locations.read_mtime(path) <= earlier:
                    extent = transcript_locations.measure_file(path)
                    if extent > self._state.read_last_extent(_hash_path(path)):
                        self._state.add_extent(_hash_path(path), change.number, extent)

    def record_skipped_turn(self, transcript: Transcript, *, is_prompt: bool) -> None:
        """Record the turn that a hook skips: the next one for a prompt's hook, or else everything up to here."""
        name = _hash_transcript(transcript)
        extent = transcript.extent() if os.path.isfile(transcript.path) else 0
        if is_prompt:
            self._state.open_gap(name, extent)
            return
        read_to = self._state.read_bookmark(conversation_key(transcript.conversation)).offset
        start = max(
            self._state.read_open_gap_start(name),
            self._state.read_last_extent(_hash_path(transcript.path)),
            read_to if read_to <= extent else 0,
        )
        self._state.save_gap(name, start, extent)

    def find_gaps(self, transcript: Transcript, project: str) -> Gaps:
        return Gaps(self._state, self._all, transcript, project)


class Gaps:
    """The stretches of one transcript in which capture was off."""

    def __init__(self, state: CaptureState, switches: list[Switch], transcript: Transcript, project: str) -> None:
        self._state = state
        self._switches = switches
        self._project = project
        self._modified = transcript_locations.read_mtime(transcript.path)
        self._extents = state.list_extents(_hash_path(transcript.path)) if len(switches) > 1 else []
        self._skipped = state.read_gaps(_hash_transcript(transcript))

    def was_off_for(self, message: TranscriptEntry, *, is_live_turn: bool) -> bool:
        """Return whether capture was off for a message. Ask in the order of the transcript.

        `is_live_turn` means that a hook is running for the message's turn now.
        """
        if self._was_skipped(message.span[1]):
            return True
        if len(self._switches) == 1:
            return False
        return any(
            not setting.is_on(self._project, message.host) for setting in self._find_settings(message, is_live_turn)
        )

    def _was_skipped(self, offset: int) -> bool:
        for rowid, (start, stop) in self._skipped.items():
            if stop is None and start < offset:  # this is the prompt that a hook saw
                self._skipped[rowid] = start, offset
                self._state.close_gap(rowid, offset)
        return any(start < offset <= (stop or 0) for start, stop in self._skipped.values())

    def _find_settings(self, message: TranscriptEntry, is_live_turn: bool) -> Iterator[CaptureSetting]:
        """Yield the setting that applied by the message's place in the file, and the one that applied by its time."""
        following = next((number for number, extent in self._extents if extent >= message.span[1]), None)
        if following is not None:
            yield self._switches[following - 1].setting
        elif not is_live_turn and self._modified >= self._switches[-1].at:  # a hook that runs proves capture on
            yield self._switches[-1].setting
        said_at = message.seconds or (self._modified if following is None else 0)
        for before, after in pairwise(self._switches):
            # A message's time is cut to the second.
            if before.at < min(said_at, self._modified) and min(said_at + 1, self._modified) < after.at:
                yield before.setting


def _hash_path(path: str) -> str:
    return short_hash(os.path.realpath(compressed.strip_suffix(path)))


def _hash_transcript(transcript: Transcript) -> str:
    """Hash both the conversation and the file, as either may have several of the other."""
    return short_hash(transcript.conversation, os.path.basename(compressed.strip_suffix(transcript.path)))


def _read_file_clock(state: CaptureState) -> float:
    """Read the clock that stamps files, which runs some milliseconds behind `time.time`."""
    folder = os.path.dirname(state.path)
    os.utime(folder)
    return min(os.path.getmtime(folder), time.time())
