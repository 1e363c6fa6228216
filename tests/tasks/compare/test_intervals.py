"""Simulated chains of known quality go through the study and the ranking, whose 95% intervals must hold."""

import os

import numpy as np
import pytest

from lexchain.data import codesets
from lexchain.data.dataset import Dataset
from lexchain.data.labels import Labels
from lexchain.data.texts import Texts
from lexchain.registry.chain import SLOTS, Chain
from lexchain.tasks.compare.grid import Grid
from lexchain.tasks.compare.ranking import Ranking
from lexchain.tasks.compare.study import Settings, Study
from lexchain.validation.engine import Cell
from lexchain.validation.metrics import overall_scores

RUNS = int(os.environ.get("LEXCHAIN_SIMULATIONS", 100))
CHAINS = [Chain(**dict.fromkeys(SLOTS, name)) for name in ("better", "worse")]
GRID = Grid({chain: chain for chain in CHAINS}, dict.fromkeys(CHAINS, ()), [])
RATES = np.array([0.5, 0.3, 0.2, 0.1])


def draw(random, units, several, accuracy):
    """Labels, and two chains' answers. The worse one also errs on 3% of the units that the better gets right."""
    luck = random.random(units)
    if not several:
        truth = random.choice(4, units, p=RATES / RATES.sum())
        return truth, *(np.where(luck < share, truth, (truth + 1) % 4) for share in (accuracy, accuracy - 0.03))
    truth, flips = random.random((units, 4)) < RATES, np.eye(4, dtype=bool)[random.integers(0, 4, units)]
    sides = truth, *(truth ^ (flips & (luck >= share)[:, None]) for share in (accuracy, accuracy - 0.03))
    return [codesets.from_pairs(*side.nonzero(), units) for side in sides]


def records(random, units, several, accuracy, design):
    """With copies or groups, a unit has from 1 to 9 rows, which are right or wrong together."""
    sizes = random.integers(1, 10, units) if "copies" in design or "groups" in design else 1
    unit = np.repeat(np.arange(units), sizes)
    truth, *answers = (side[unit] for side in draw(random, units, several, accuracy))
    names = (unit + 1).astype(object) if "groups" in design else None
    texts = Texts(map(str, unit if "copies" in design else range(len(unit))))
    rows = Dataset(texts, truth, Labels(np.arange(4), "|" if several else None), np.arange(len(unit)), names)
    study = Study(rows, rows if "test" in design else None, Settings(repeats=3 if "repeats" in design else 1))
    cells = {
        (chain, split): Cell(own[split.test % len(unit)])
        for chain, own in zip(CHAINS, answers, strict=True)
        for split in study.splits
    }
    return study.metric, Ranking(study, GRID, cells).records()


@pytest.mark.parametrize(
    ("design", "units", "several", "accuracy"),
    [
        ("test", 100, False, 0.97),
        ("folds", 100, False, 0.97),
        ("test, groups", 30, False, 0.97),
        ("folds, copies", 100, False, 0.97),
        ("test", 100, True, 0.97),
        ("test, groups", 100, True, 0.7),
        ("folds, repeats", 200, True, 0.9),
    ],
)
def test_every_interval_holds_its_level(design, units, several, accuracy):
    random = np.random.default_rng(0)
    truth, *answers = draw(random, 100_000, several, accuracy)
    better, worse = (overall_scores(truth, own, 4) for own in answers)
    covered = []
    for _ in range(RUNS):
        metric, (first, second) = records(random, units, several, accuracy, design)
        held = [first[f"{name}_low"] <= score <= first[f"{name}_high"] for name, score in better.items()]
        covered.append([*held, second["difference_low"] <= worse[metric] - better[metric] <= second["difference_high"]])
    coverage = dict(zip([*better, "difference"], np.mean(covered, axis=0).tolist(), strict=True))
    print(coverage)
    assert min(coverage.values()) >= 0.95 - 2 * (0.05 * 0.95 / RUNS) ** 0.5, coverage
