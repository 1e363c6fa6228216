import numpy as np
import pytest
from scipy.stats import binom

from lexchain import LexchainError
from lexchain.data.splits import one_per_group
from lexchain.gate.steps import STEPS
from lexchain.gate.target import Target
from lexchain.gate.threshold import choose_threshold, starts_of

RUNS = 600
LEVELS = np.arange(STEPS + 1)
# The chance of an error at each confidence. Rows are spread evenly over the confidences.
CURVES = {
    "calibrated": 0.3 * (1 - LEVELS / STEPS),
    "just above the target": np.full(STEPS + 1, 0.051),
    "wrong when surest": np.where(LEVELS > 9500, 0.3, np.where(LEVELS > 4000, 0.015, 0.2)),
    "waves": 0.052 + 0.04 * np.sin(LEVELS / 300),
}


def true_error(curve, threshold):
    return 0 if threshold is None else curve[threshold:].mean()


def too_often(count):
    return binom.sf(count - 1, RUNS, 0.05) < 0.01


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("size", [150, 2000])
def test_the_target_is_exceeded_no_more_often_than_the_level_allows(name, size):
    random, curve, exceeded = np.random.default_rng(0), CURVES[name], 0
    for _ in range(RUNS):
        standings = random.integers(STEPS + 1, size=size)
        threshold = choose_threshold(standings, random.random(size) < curve[standings], Target(0.05))
        exceeded += true_error(curve, threshold) > 0.05
    assert not too_often(exceeded)


def test_it_gets_near_the_best_threshold_despite_errors_at_the_top():
    random, curve = np.random.default_rng(0), CURVES["calibrated"] / 2
    standings = random.integers(STEPS + 1, size=5000)
    wrong = random.random(5000) < curve[standings]
    wrong[np.argsort(-standings)[:8]] = True
    assert 0.035 < true_error(curve, choose_threshold(standings, wrong, Target(0.05))) <= 0.05


def test_grouped_rows_break_the_bound_unless_one_row_a_group_is_used():
    random, groups = np.random.default_rng(0), np.repeat(np.arange(100), 20)
    naive = careful = 0
    for seed in range(RUNS):
        standings, wrong = random.integers(STEPS + 1, size=2000), (random.random(100) < 0.06)[groups]
        shuffled, drawn = random.permutation(2000), one_per_group(groups, seed)
        naive += choose_threshold(standings[shuffled], wrong[shuffled], Target(0.05)) is not None
        careful += choose_threshold(standings[drawn], wrong[drawn], Target(0.05)) is not None
    assert too_often(naive) and not too_often(careful)


def test_a_sample_of_a_finite_batch_keeps_the_promise_for_that_batch():
    random = np.random.default_rng(0)
    standings = random.integers(STEPS + 1, size=2000)
    wrong = random.random(2000) < CURVES["calibrated"][standings]
    starts, errors = starts_of(np.bincount(standings, minlength=STEPS + 1)), []
    for _ in range(RUNS):
        drawn = random.choice(2000, 600, replace=False)
        threshold = choose_threshold(standings[drawn], wrong[drawn], Target(0.1), starts)
        errors += [] if threshold is None else [wrong[standings >= threshold].mean()]
    assert len(errors) > RUNS * 0.8 and not too_often(np.sum(np.array(errors) > 0.1))


@pytest.mark.parametrize(("max_error", "least"), [(0.05, 59), (0.02, 149), (0.01, 299)])
def test_the_fewest_flawless_rows_that_support_a_target(max_error, least):
    def threshold(size):
        return choose_threshold(np.full(size, 9000), np.zeros(size, bool), Target(max_error))

    assert (Target(max_error).least_rows, threshold(least - 1), threshold(least)) == (least, None, 0)


def test_a_lone_test_is_the_exact_binomial_test():
    for errors in range(6):
        threshold = choose_threshold(np.full(110, 5), np.arange(110) < errors, Target(0.05))
        assert (threshold is not None) == (binom.cdf(errors, 110, 0.05) <= 0.05)


def test_rows_that_are_never_accepted_are_no_evidence():
    assert choose_threshold(np.full(1000, -1), np.zeros(1000, bool), Target(0.05)) is None


@pytest.mark.parametrize("spelling", [0.05, "0.05", "5%", " 5 % ", "0,05"])
def test_spellings_of_a_target(spelling):
    assert Target.parse(spelling) == Target(0.05, 0.95)


@pytest.mark.parametrize("given", [(5,), (0,), (1,), ("nan",), ("five",), ("%",), (0.05, 95), (0.05, 0.05), (0.05, 1)])
def test_targets_that_make_no_sense(given):
    with pytest.raises(LexchainError, match="5%"):
        Target.parse(*given)
