from types import SimpleNamespace

import numpy as np
import pytest

from lexchain.data.splits import Split
from lexchain.errors import LexchainError
from lexchain.registry.chain import SLOTS, Chain
from lexchain.tasks.search.race import race
from lexchain.validation.engine import Cell

ROWS = np.arange(3000)
SPLITS = [Split(ROWS[fold != ROWS % 3], ROWS[fold::3]) for fold in range(3)]


def results(groups=ROWS, **mistakes):
    """Races chains that are wrong on the given rows, or fail. Gives each one's rounds and lead, in order."""

    def run(chains, splits):
        wrong = [mistakes[chain.classifier] for chain in chains]
        return [[Cell(error="Broken.") if w is None else Cell(np.isin(splits[0].test, w))] for w in wrong]

    chains = [Chain(**dict.fromkeys(SLOTS, name)) for name in mistakes]
    tried = race(SimpleNamespace(run=run, rows=SimpleNamespace(targets=np.zeros(len(ROWS)))), chains, SPLITS, groups)
    return [(entry.chain.classifier, entry.rounds, entry.lead) for entry in tried]


def test_the_best_wins_and_a_poor_chain_stops_early():
    assert results(poor=ROWS[:600], close=ROWS[30:66], best=ROWS[:30]) == [
        ("best", 3, 0),
        ("close", 3, -0.002),
        ("poor", 1, -0.19),
    ]


def test_a_tie_goes_to_the_earlier_chain():
    assert results(cheap=ROWS[:33], dear=ROWS[:30]) == [("cheap", 3, 0), ("dear", 3, 0.001)]


def test_one_lost_group_does_not_stop_a_chain():
    assert results(ROWS // 90, unlucky=ROWS[:90], best=[])[1] == ("unlucky", 3, -0.03)
    assert results(ROWS, unlucky=ROWS[:90], best=[])[1] == ("unlucky", 1, -0.03)


def test_a_chain_that_fails_loses_and_all_failing_is_an_error():
    assert results(broken=None, poor=ROWS) == [("poor", 1, 0), ("broken", 0, None)]
    with pytest.raises(LexchainError, match="Broken"):
        results(one=None, other=None)
