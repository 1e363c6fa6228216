from types import SimpleNamespace

import numpy as np
import pytest

from lexchain.data.dataset import Dataset
from lexchain.data.labels import Labels
from lexchain.data.splits import Split
from lexchain.data.texts import Texts
from lexchain.errors import LexchainError
from lexchain.registry.chain import SLOTS, Chain
from lexchain.registry.registry import Registry
from lexchain.tasks.search.blend import blended
from lexchain.tasks.search.heats import Heats
from lexchain.tasks.search.race import challenge, race, standings
from lexchain.validation.engine import Cell

ROWS = np.arange(3000)
SPLITS = [Split(ROWS[fold != ROWS % 3], ROWS[fold::3]) for fold in range(3)]


def named(name):
    return Chain(**dict.fromkeys(SLOTS, name))


def results(groups=ROWS, weights=None, **mistakes):
    """Races chains that are wrong on the given rows, or fail. Gives each one's rounds and lead, in order."""

    def run(chains, splits):
        wrong = [mistakes[chain.classifier] for chain in chains]
        return [[Cell(error="Broken.") if w is None else Cell(np.isin(splits[0].test, w) * 1)] for w in wrong]

    def blend(leaders):
        return named(name) if (name := "_".join(chain.classifier for chain in leaders)) in mistakes else leaders[0]

    rows = Dataset(Texts([""] * 3000), 0 * ROWS, Labels(np.arange(2)), ROWS, weights=weights)
    heats = Heats(SimpleNamespace(run=run, rows=rows), SPLITS, groups)
    cheap = [named(name) for name in mistakes if "_" not in name and name != "costly"]
    found = standings(heats, *race(heats, cheap, blend))
    if "costly" in mistakes:
        found = challenge(Heats(heats.engine, SPLITS[:1], groups), found, [named("costly")])
    return [(entry.chain.classifier, entry.rounds, entry.lead and round(entry.lead, 6)) for entry in found]


def test_the_best_wins_and_a_poor_chain_stops_early():
    assert results(first=ROWS[:300], poor=ROWS[:600], close=ROWS[30:66], best=ROWS[:30]) == [
        ("best", 3, 0),
        ("close", 3, -0.002),
        ("first", 3, -0.09),
        ("poor", 1, -0.19),
    ]


def test_a_tie_goes_to_the_earlier_chain():
    assert results(first=ROWS[:300], cheap=ROWS[:33], dear=ROWS[:30])[:2] == [("cheap", 3, 0), ("dear", 3, 0.001)]


def test_the_first_chain_stays_unless_the_lead_is_two_standard_errors():
    # They differ on about 570 rows, whose square root is 24.
    assert results(first=ROWS[:300], other=ROWS[300:570]) == [("first", 3, 0), ("other", 3, 0.01)]
    assert results(first=ROWS[:300], other=ROWS[300:540])[0][0] == "other"


def test_among_ten_equal_chains_the_first_mostly_stays():
    random = np.random.default_rng(0)
    races = [results(**{name: ROWS[random.random(3000) < 0.2] for name in "abcdefghij"}) for _ in range(40)]
    assert np.mean([found[0][0] == "a" for found in races]) >= 0.75


def test_a_blend_of_the_leaders_runs_the_same_rounds_and_wins_only_if_it_is_better():
    chains = {"first": ROWS[:300], "one": ROWS[:60], "two": ROWS[60:126]}
    assert results(**chains, one_two=ROWS[:30])[0] == ("one_two", 3, 0)
    assert results(**chains, one_two=ROWS[:63])[:2] == [("one", 3, 0), ("one_two", 3, -0.001)]


def test_a_costly_chain_gets_one_round_and_all_leads_are_then_from_the_winner():
    chains = {"first": ROWS[:300], "other": ROWS[:303]}
    assert results(**chains, costly=ROWS[:150]) == [("costly", 1, 0), ("first", 3, -0.05), ("other", 3, -0.051)]
    assert results(**chains, costly=ROWS[300:591])[0][0] == results(**chains, costly=None)[0][0] == "first"


def test_weights_decide_whose_mistakes_count():
    chains = {"first": ROWS[:90], "other": ROWS[90:390]}
    assert results(**chains)[0][0] == "first"
    assert results(weights=np.where(ROWS < 90, 20.0, 1), **chains)[0][0] == "other"


def test_one_lost_group_does_not_stop_a_chain():
    assert results(ROWS // 90, best=[], unlucky=ROWS[:90])[1] == ("unlucky", 3, -0.03)
    assert results(ROWS, best=[], unlucky=ROWS[:90])[1] == ("unlucky", 1, -0.03)


def test_three_groups_can_show_a_steady_lead_but_not_a_lucky_one():
    assert results(ROWS // 1000, first=ROWS[::10], other=[])[0][0] == "other"
    assert results(ROWS // 1000, first=ROWS[:1300], other=[])[0][0] == "first"


def test_a_chain_that_fails_loses_and_all_failing_is_an_error():
    assert results(broken=None, poor=ROWS) == [("poor", 1, 0), ("broken", 0, None)]
    with pytest.raises(LexchainError, match="Broken"):
        results(one=None, other=None)


def test_a_blend_has_the_mean_of_the_squared_weights_and_every_classifier():
    registry = Registry()

    def blend(*chains):
        resolved = [Chain.resolve(registry, None, slots) for slots in chains]
        found = blended(registry, "ensemble({classifiers}, weights={ones})", resolved)
        return found.representation, found.classifier

    one, other = {"representation": "wvtf + 7*chars"}, {"representation": "chars + 2*bow", "classifier": "nb"}
    assert blend(one, other) == ("0.71*wvtf + 5*chars + 1.4*bow", "ensemble(members=[svm, nb], weights=[1, 1])")
    assert blend(one, other | {"stemmer": "porter"}) == ("wvtf + 7*chars", "svm")
    assert blend(one, {"classifier": "finetune"}) == (
        "wvtf + 7*chars",
        "ensemble(members=[svm, finetune], weights=[1, 1])",
    )
