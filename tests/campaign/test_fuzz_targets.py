"""The targets of fuzz.py, without atheris, so that they keep up with the code."""

import importlib

import pytest

from campaign.fuzz_targets import NAMES
from support import ROOT


@pytest.mark.parametrize("name", NAMES)
def test_a_target_holds_on_its_seeds(name, home):
    target = importlib.import_module(f"campaign.fuzz_targets.{name}")
    seeds, check = target.seeds(home), target.checker(home)
    assert [seed for seed in seeds if not check(seed)] == []  # one that is refused at the door tests nothing
    assert all(any((ROOT / "scripts" / "secondbrain").glob(pattern)) for pattern in target.PARSER)
