"""Fuzz our parsers with atheris, then feed them large repetitions of what it found. All times are CPU times.

Each target in fuzz_targets/ runs in a process of its own, with a scratch HOME. A run resumes from the corpus in
--work, and saves there one input for each distinct failure. It exits with 1 if there is any.
"""

import argparse
import importlib
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests")]

from campaign.fuzz_targets import NAMES, mutation  # noqa: E402

PACKAGE = ROOT / "scripts" / "secondbrain"
LONGEST_INPUT = 4096
HANG_SECONDS = 10
SIZES = (2_400, 9_600, 38_400, 153_600, 614_400, 2_457_600)  # the second is just within the limit of a query
_CHANGES = {"os.mkdir": 1, "os.remove": 1, "os.rmdir": 1, "os.chmod": 1, "os.utime": 1, "os.rename": 2, "os.link": 2}


class Finding(BaseException):
    """Not an Exception, which the code under test may catch."""


class Trial:
    """A target, and the failures that it has had."""

    def __init__(self, name, work):
        self.target = importlib.import_module(f"campaign.fuzz_targets.{name}")
        self.work = work
        self.seeds = self.target.seeds(Path.cwd())
        self._check = self.target.checker(Path.cwd())
        self._shortest = {}
        signal.signal(signal.SIGPROF, self._hang)

    @staticmethod
    def _hang(*_):
        raise Finding(f"an input took over {HANG_SECONDS} s")

    def run(self, data):
        """Returns the seconds that it took."""
        start = time.thread_time()
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        try:
            self._check(data)
        except (Exception, Finding) as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if str(ROOT) in frame.filename]
            last = [frame for frame in frames if frame.filename != __file__][-1]
            self.keep(f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}", data, traceback.format_exc())
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        return time.thread_time() - start

    def keep(self, name, data, story):
        if len(data) < self._shortest.get(name, sys.maxsize):
            self._shortest[name] = len(data)
            (self.work / "findings" / name).write_bytes(data)
            (self.work / "findings" / f"{name}.txt").write_text(story, errors="backslashreplace")

    def corpus(self):
        return [path.read_bytes() for path in sorted((self.work / "corpus").iterdir())]

    def report(self, phase, **figures):
        (self.work / f"{phase}.json").write_text(json.dumps(figures))


def confine(*folders):
    """From now on, to use the network, start a program or change a file elsewhere is stopped, and is a finding."""
    allowed = tuple(os.path.join(folder, "") for folder in folders)

    def watch(event, arguments):
        if event.startswith(("socket.", "subprocess.")):
            raise Finding(f"{event} was tried")
        count = bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)) if event == "open" else _CHANGES.get(event, 0)
        for path in arguments[:count]:
            if not isinstance(path, int) and not f"{os.path.abspath(os.fsdecode(path))}/".startswith(allowed):
                raise Finding(f"{event} was tried on {path!r}")

    sys.addaudithook(watch)


def fuzz(name, work, seconds):
    import atheris

    atheris.instrument_imports(include=["secondbrain"]).__enter__()  # never left, as most imports are lazy
    trial = Trial(name, work)
    for number, seed in enumerate(trial.seeds):
        (work / "corpus" / f"seed-{number}").write_bytes(seed)
        trial.run(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in trial.target.WORDS)
    (work / "dictionary").write_text("".join(f'"{word}"\n' for word in escaped))
    start, executions = time.process_time(), 0

    def run(data):
        nonlocal executions
        trial.run(data)
        executions += 1
        if (spent := time.process_time() - start) >= seconds:
            trial.report("fuzz", seconds=round(spent), executions=executions)
            os._exit(0)  # libFuzzer itself can stop only by the wall clock

    # Fuzz() replaces atheris.Mutate, so that is looked up at each call.
    mutator = mutation.Mutator(trial.seeds, trial.target.WORDS, lambda data, size: atheris.Mutate(data, size))
    flags = [f"-max_len={LONGEST_INPUT}", "-len_control=0", "-timeout=3600", f"-artifact_prefix={work}/findings/"]
    atheris.Setup([name, *flags, f"-dict={work}/dictionary", str(work / "corpus")], run, custom_mutator=mutator)
    atheris.Fuzz()


def grow(name, work, seconds):
    """Four times the size should take four times as long. Quadratic code takes sixteen."""
    trial, rng, start, tried = Trial(name, work), random.Random(), time.process_time(), 0
    corpus = trial.corpus()
    while time.process_time() - start < seconds:
        before, piece, after = mutation.repeatable(rng.choice(corpus), trial.target.WORDS, rng)
        tried, earlier = tried + 1, 0
        for size in SIZES:
            spent = trial.run(data := before + mutation.repeated(piece, size) + after)
            if spent > max(1, 10 * earlier) and trial.run(data) > 10 * earlier:
                story = f"{piece!r} after {before[-60:]!r}: {spent:.2f} s at {size:,} bytes, from {earlier:.2f} s\n"
                trial.keep(f"slow-{zlib.crc32(piece):08x}", data, story)
            if spent > 1 or (size > SIZES[1] and spent < 4.5 * earlier):
                break
            earlier = spent
    trial.report("grow", repetitions=tried)


def count_lines(name, work, _):
    """How many of the lines in the parser's functions the corpus reaches."""
    trial = Trial(name, work)
    files = {str(path) for pattern in trial.target.PARSER for path in PACKAGE.glob(pattern)}
    lines = {(file, line) for file in files for line in _function_lines(compile(Path(file).read_bytes(), file, "exec"))}
    missed = set(lines)

    def trace(frame, *_):
        missed.discard((frame.f_code.co_filename, frame.f_lineno))
        return trace if frame.f_code.co_filename in files else None

    for data in trial.corpus():
        sys.settrace(trace)
        trial.run(data)
    sys.settrace(None)
    (work / "missed.txt").write_text("".join(f"{file}:{line}\n" for file, line in sorted(missed)))
    trial.report("count_lines", lines=len(lines), reached=len(lines) - len(missed))


def _function_lines(code):
    from inspect import CO_OPTIMIZED, iscode

    if code.co_flags & CO_OPTIMIZED:  # not the body of a module or a class
        yield from (line for *_, line in code.co_lines() if line and line != code.co_firstlineno)
    for inner in filter(iscode, code.co_consts):
        yield from _function_lines(inner)


PHASES = {phase.__name__: phase for phase in (fuzz, grow, count_lines)}


def campaign(name, work, seconds, growth):
    """Run each phase in a process of its own. Returns the figures."""
    for folder in ("corpus", "findings"):
        (work / folder).mkdir(parents=True, exist_ok=True)
    for old in (work / "findings").iterdir():  # tried again, so a failure stays until it is mended
        if old.suffix == ".txt" or old.stat().st_size > LONGEST_INPUT:
            old.unlink()
        else:
            old.replace(work / "corpus" / f"failed-{zlib.crc32(old.read_bytes()):08x}")
    figures = {"target": name}
    for phase, allowed in (("fuzz", seconds), ("grow", growth), ("count_lines", 0)):
        with tempfile.TemporaryDirectory() as scratch, open(log := work / f"{phase}.log", "wb") as output:
            command = [sys.executable, "-B", __file__, name, f"--work={work}", f"--seconds={allowed}"]
            if subprocess.call([*command, f"--phase={phase}"], cwd=scratch, env={"HOME": scratch}, stderr=output):
                sys.exit(f"error: The process for {name} died. See {log}")
        figures |= json.loads((work / f"{phase}.json").read_text())
    edges = re.findall(rb" cov: (\d+)", (work / "fuzz.log").read_bytes())
    findings = sorted(path.name for path in (work / "findings").iterdir() if path.suffix != ".txt")
    return figures | {"edges": int(edges[-1]) if edges else None, "findings": findings}


def main():
    from dev.environment import cache_folder

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=NAMES, help=f"of {', '.join(NAMES)}; all by default")
    parser.add_argument("--seconds", type=float, default=600, help="of fuzzing, for each target")
    parser.add_argument("--growth", type=float, default=60, help="seconds of large repetitions, for each target")
    parser.add_argument("--work", type=Path, default=cache_folder() / "fuzz", help="for corpora, logs and findings")
    parser.add_argument("--phase", choices=PHASES, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.targets) - set(NAMES):
        parser.error(f"there is no target {min(unknown)}; choose from {', '.join(NAMES)}")
    if options.phase:
        confine(Path.cwd(), options.work)
        return PHASES[options.phase](options.targets[0], options.work, options.seconds)
    failed = False
    for name in options.targets:
        figures = campaign(name, options.work.resolve() / name, options.seconds, options.growth)
        print(json.dumps(figures), flush=True)
        failed |= bool(figures["findings"])
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
