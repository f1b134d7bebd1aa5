"""Read past transcripts into the history."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterator

from .. import clock
from ..advice import advise
from ..config import Config
from ..errors import InvalidError, NotFoundError, storage_error
from ..project import scope_of
from ..query import comparable
from ..reports import HistoryIndexed
from ..store.projection import Progress
from . import places
from .marks import conversation_key
from .recorder import Recorder
from .transcripts import NotAConversationError, Transcript
from .turns import Turn

_BATCH_SECONDS = 1.0
_PAUSE = 0.03  # between batches, in which a hook that waits can take the lock
_ABANDONED_SECONDS = 3600
_NAMED_FILES = 10
_FOLDER_CHARACTERS = 4000  # about the longest path that a system takes


def index(config: Config, actor: str, progress: Progress, path: str | os.PathLike[str] | None) -> HistoryIndexed:
    backfill = _Backfill(config, progress)
    paths = places.usual_files() if path is None else _files_at(os.fspath(path))
    steps, more = backfill.steps(paths), bool(paths)
    try:
        while more:
            with backfill.recorder.batch("history index", actor):
                until = time.monotonic() + _BATCH_SECONDS
                more = any(time.monotonic() > until for _ in steps)  # takes steps until time is up
            time.sleep(_PAUSE * more)
    except OSError as error:
        raise storage_error(error, f"write {error.filename or config.home}") from error
    counts, problems = backfill.counts, backfill.problems
    if len(problems) > _NAMED_FILES:
        problems[_NAMED_FILES:] = [f"{len(problems) - _NAMED_FILES:,} more files have such problems."]
    if backfill.turned_off:
        problems.append(f"Capture is off for {', '.join(sorted(backfill.turned_off))}, so those were skipped.")
    if not paths:
        problems.append(f"No transcripts were found. Name a file or a folder: {advise('history index', 'PATH')}")
    outcomes = {name: counts[name] for name in ("added", "updated", "unchanged", "skipped", "messages")}
    return HistoryIndexed(files=len(paths), **outcomes, warnings=[comparable(problem) for problem in problems])


def _files_at(path: str) -> list[str]:
    if not path or "\0" in path:
        raise InvalidError("The path is empty or not valid. Name a transcript or a folder, or leave it out.")
    if not os.path.exists(full := os.path.abspath(os.path.expanduser(path))):
        raise NotFoundError(f"There is no file or folder {full}. Check the path, or leave it out.")
    return places.files_below(full)


def _project_of(transcript: Transcript) -> str:
    """A note with no project would be offered in every one."""
    folder = transcript.folder
    return scope_of(folder) if os.path.isabs(folder) else f"unknown:{conversation_key(transcript.conversation)}"


def _is_over(turn: Turn, transcript: Transcript) -> bool:
    """The conversation may be going on right now, and its last turn may yet touch a private note."""
    if turn.is_answered:
        return True
    latest = clock.local(turn.last.at).timestamp() if turn.last.host == "opencode" and turn.last.at else None
    return time.time() - (latest or os.path.getmtime(transcript.path)) > _ABANDONED_SECONDS


class _Backfill:
    def __init__(self, config: Config, progress: Progress) -> None:
        self._config = config
        self._progress = progress
        self.recorder = Recorder(config)
        self.counts: Counter[str] = Counter()
        self.problems: list[str] = []
        self.turned_off: set[str] = set()

    def steps(self, paths: list[str]) -> Iterator[None]:
        """Pauses after each conversation, where the batch may end."""
        for done, path in enumerate(paths):
            self._progress(done, len(paths))
            try:
                transcripts = places.transcripts_in(path)
            except (NotAConversationError, OSError, ValueError) as error:
                transcripts = []
                self._complain(path, error)
            self.counts["skipped"] += not transcripts
            for transcript in transcripts:
                self.counts[self._outcome(transcript, is_named=len(paths) == 1)] += 1
                yield

    def _complain(self, path: str, error: Exception) -> None:
        if cause := getattr(error, "strerror", None) or str(error):
            self.problems.append(f"{path} was skipped: {cause}.")

    def _outcome(self, transcript: Transcript, is_named: bool) -> str:
        transcript.folder = comparable(transcript.folder).replace("\0", "")[:_FOLDER_CHARACTERS]
        project = _project_of(transcript)
        if not self._config.get("capture", project):
            self.turned_off.add(project if self._config.get("capture") else "all projects")
            return "skipped"
        try:
            reading = self.recorder.read(transcript, project, lambda turn: _is_over(turn, transcript))
        except (OSError, ValueError) as error:
            self._complain(transcript.path, error)
            return "skipped"
        self.counts["messages"] += reading.added
        if not reading.recognised:
            if is_named or transcript.path.endswith(".jsonl"):
                cause = "holds no conversation in a known format"
                cause += ", and may be damaged or cut short" * bool(transcript.damaged_lines)
                self.problems.append(f"{transcript.path} was skipped: it {cause}.")
            return "skipped"
        if count := transcript.damaged_lines:
            self.problems.append(
                f"{transcript.path} is damaged: what is not JSON was left out ({count:,} of its lines)."
            )
        return "unchanged" if not reading.added else "added" if reading.is_new else "updated"
