"""Try each stated limit at, just over and far over it, under caps. docs/development/testing.md has the method."""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from campaign.capped import Caps, Trial
from campaign.limit_cases import LIMITS

WITHIN, PAST = Caps(megabytes=1024, seconds=30), Caps(megabytes=512, seconds=5)


def attempt(folder, limit, shape, size):
    """Returns what each command cost. Raises AssertionError if the limit does not hold."""
    is_within = size <= limit.most or not limit.words
    trial = Trial(folder / "trial", WITHIN if is_within else PAST)
    try:
        is_taken, said = shape(trial, size)
    finally:
        shutil.rmtree(trial.folder)
    assert is_taken == is_within, f"it was {'taken' if is_taken else 'refused'}: {said[:300]}"
    assert is_within or limit.words in said, f"the limit is not named: {said[:300]}"
    if not is_within and said.startswith('{"notes"'):
        assert said.count(limit.words) == 1, f"there is more than one warning: {said[:300]}"
    return trial.costs


def _worst(costs):
    return f"{max(costs)[0]:.1f} s ({max(costs)[2]}), {max(cost[1] for cost in costs)} MB" if costs else "failed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help='a pattern to find in "limit: shape"')
    only, tried, failures = parser.parse_args().only, 0, 0
    print("| limit: shape | at the limit | past it |\n|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="limits-") as folder:
        Trial(Path(folder, "warm"), WITHIN).brain("add", "Compile the modules")
        for limit, name, shape in ((one, *pair) for one in LIMITS for pair in one.shapes.items()):
            if re.search(only, label := f"{limit.name}: {name}"):
                within, past = [], []
                for size, costs in ((limit.most, within), (limit.most + 1, past), (limit.far, past)):
                    tried += 1
                    try:
                        costs += attempt(Path(folder), limit, shape, size)
                    except Exception as error:
                        failures += 1
                        print(f"FAILED {label}, at {size:,}: {error!r}")
                print(f"| {label} | {_worst(within)} | {_worst(past)} |", flush=True)
    print(f"{failures} of {tried} trials failed")
    return bool(failures or not tried)


if __name__ == "__main__":
    sys.exit(main())
