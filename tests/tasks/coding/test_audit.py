"""The sequential test, against enumeration and simulation."""

import math
from copy import deepcopy

import numpy as np
import pytest
from scipy.stats import hypergeom

from lexchain.tasks.coding.audit import Audit, risk_of
from lexchain.tasks.coding.planning import plan


def test_the_attempts_share_the_risk():
    assert 0.0499 < sum(risk_of(attempt, 0.05) for attempt in range(1, 10_000)) <= 0.05


@pytest.mark.parametrize("seed", range(3))
def test_the_wealth_is_a_martingale_over_every_order_of_drawing(seed):
    """With unequal rows and lifts, stakes that follow the outcomes, and answers that people pick between draws."""
    random = np.random.default_rng(seed)
    rows, wrong = random.integers(1, 5, 6), random.permutation([True] * 3 + [False] * 3)

    def mean_wealth(audit, draws):
        if not draws:
            return math.exp(audit.wealth(rows @ (wrong & audit.uncoded))[-1])
        if draws == 2 and audit.ever_wrong.any():
            audit.record(picked := audit.there.argmax(), [wrong[picked]])
        total = 0
        for answer in np.flatnonzero(audit.there):
            twin = deepcopy(audit)
            twin.draw(answer, 0.3 if audit.ever_wrong.any() else 0.8)
            twin.record(answer, [wrong[answer]])
            total += audit.mass[answer] / (audit.mass @ audit.there) * mean_wealth(twin, draws - 1)
        return total

    assert mean_wealth(Audit(rows, 1 + 2 * random.random(6), 0.05, [0]), 3) == pytest.approx(1)


def test_each_draw_follows_the_mass_of_what_is_left():
    rows, lift, counts = np.array([1, 2, 6, 3, 9]), np.array([3.0, 1, 1, 2, 0]), np.zeros((5, 5))
    for seed in range(3_000):
        audit = Audit(rows, lift, 0.05, [seed])
        audit.draw(first := audit.upcoming(), 0.5)
        counts[first, audit.upcoming()] += 1
    mass = rows * lift
    expected = mass[:, None] / mass.sum() * mass / (mass.sum() - mass[:, None]) * (1 - np.eye(5))
    assert counts / 3_000 == pytest.approx(expected, abs=0.02)


def audited(wrong, seed, draws, risk=0.2):
    """Stops as soon as it passes, on errors that hide among the answers that are drawn least."""
    audit = Audit(1 + np.arange(len(wrong)) % 3, np.where(np.arange(len(wrong)) < 200, 1.0, 2.0), risk, [seed])
    while len(audit.draws) < draws and not audit.passes(0.1):
        audit.draw(answer := audit.upcoming(), 0.7)
        audit.record(answer, [wrong[answer]])
    return audit


def test_a_false_promise_is_as_rare_as_the_risk_and_a_true_one_is_made():
    wrong = np.arange(400) < 41
    audits = [audited(wrong, seed, 60) for seed in range(200)]
    false = [a.passes(0.1) and a.rows @ (wrong & a.uncoded) > 0.1 * a.rows_left for a in audits]
    assert 0.05 < np.mean(false) <= 0.2
    assert all(audited(np.arange(400) < 4, seed, 150).passes(0.1) for seed in range(10))


def test_with_no_error_the_bound_is_near_the_hypergeometric_one():
    audit = Audit(np.ones(500, int), np.ones(500), 0.05, [0])
    for _ in range(100):
        audit.draw(answer := audit.upcoming(), 0.9)
        audit.record(answer, [False])
    exact = max(wrong for wrong in range(100) if hypergeom.pmf(0, 500, wrong, 100) > 0.05)
    assert exact <= audit.most_wrong() <= exact + 2


def test_open_draws_and_changes_never_help():
    def wealth(*decisions):
        audit = audited(np.zeros(400, bool), 0, 5)
        audit.draw(answer := audit.upcoming(), 0.7)
        audit.record(answer, list(decisions))
        for _ in range(5):
            audit.draw(other := audit.upcoming(), 0.7)
            audit.record(other, [False])
        return audit.wealth(80)[-1]

    assert wealth() < wealth(True, False) == wealth(False, True) < wealth(True) < wealth(False)


def test_the_plan_teaches_a_weak_model_audits_a_good_one_and_gives_up_on_noise():
    ones, falling = np.ones(10_000), np.exp(-np.arange(10_000) / 1_500)
    good, weak, noisy = (plan(ones, doubt, 0.05, 3) for doubt in (ones / 40, falling * 0.7, ones / 2))
    # With errors spread evenly, no test does better than the likelihood ratio.
    divergence = 0.025 * math.log(0.025 / 0.05) + 0.975 * math.log(0.975 / 0.95)
    assert (good.chosen, good.drawn) == (0, pytest.approx(3 / divergence, rel=0.05))
    assert 1_000 < weak.chosen < 5_000
    assert noisy.cost > 9_900
