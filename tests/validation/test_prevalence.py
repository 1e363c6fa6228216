from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from lexchain.validation.prevalence import Tally

RATES = np.array([0.5, 0.3, 0.15, 0.04, 0.008, 0.002])


def batch(rows, right=0.8, seed=0):
    """A model whose mistakes favour the rare codes."""
    random = np.random.default_rng(seed)
    truth = random.choice(len(RATES), rows, p=RATES)
    answers = np.where(random.random(rows) < right, truth, random.integers(len(RATES), size=rows))
    return Tally(len(RATES), answers, np.zeros(rows, bool), truth[:0], truth[:0], np.ones(rows)), truth


def audits(tally, truth, draws=400, size=300):
    random = np.random.default_rng(1)
    samples = (random.choice(np.flatnonzero(~tally.known), size, replace=False) for _ in range(draws))
    return [replace(tally, sample=sample, truth=truth[sample]) for sample in samples]


def coverage(estimates, shares):
    return np.mean([(low - 1e-9 <= shares) & (shares <= high + 1e-9) for _, low, high in estimates], axis=0).min()


@pytest.mark.parametrize("rows", [340, 1000, 5000])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_code_is_covered_and_the_bias_goes(rows, weighted):
    tally, truth = batch(rows)
    if weighted:
        tally = replace(tally, weights=np.random.default_rng(2).lognormal(0, 0.6, rows) * (1 + truth))
    shares, found = (
        np.bincount(truth, tally.weights, 6) / tally.weights.sum(),
        [a.corrected() for a in audits(tally, truth)],
    )
    assert coverage(found, shares) >= 0.93
    assert np.abs(tally.counted() - shares).max() > 0.03
    assert np.mean([estimate.share for estimate in found], axis=0) == pytest.approx(shares, abs=0.008)
    assert found[0].share.sum() == pytest.approx(1)


def test_a_rare_code_that_the_model_mostly_gives_wrongly_is_covered_when_few_rows_are_left():
    answers, truth = np.zeros((2, 500), int)
    answers[:15], truth[12:16] = 1, 1
    tally = Tally(2, answers, np.zeros(500, bool), truth[:0], truth[:0], np.ones(500))
    assert coverage([a.corrected() for a in audits(tally, truth, size=400)], np.bincount(truth) / 500) >= 0.95


@pytest.mark.parametrize(("right", "most"), [(0.95, 0.5), (0, 1.03)])
def test_a_good_model_narrows_the_interval_and_a_useless_one_does_no_harm(right, most):
    drawn = audits(*batch(20_000, right), draws=20)
    exact = np.mean([np.diff(binomtest((a.truth == 0).sum(), 300).proportion_ci()) for a in drawn])
    assert np.mean([(e := a.corrected()).high[0] - e.low[0] for a in drawn]) < most * exact


def test_a_population_and_a_difference_are_covered():
    wider = [audits(*batch(600, seed=seed), draws=1)[0].corrected(population=True) for seed in range(300)]
    assert coverage(wider, RATES) >= 0.93
    tally, truth = batch(3000)
    late = np.random.default_rng(3).random(3000) < np.where(truth, 0.6, 0.3)
    gaps = [a.among(late).corrected().minus(a.among(~late).corrected()) for a in audits(tally, truth, 200)]
    assert coverage(gaps, np.eye(6)[truth[late]].mean(axis=0) - np.eye(6)[truth[~late]].mean(axis=0)) >= 0.93
    assert np.mean([gap.high[0] < 0 for gap in gaps]) > 0.9


def test_rows_that_are_known_or_sampled_count_exactly():
    tally, truth = batch(400)
    known = np.arange(400) >= 100
    whole = replace(tally, answers=np.where(known, truth, tally.answers), known=known)
    for part in replace(whole, sample=np.arange(100), truth=truth[:100]).corrected():
        assert part == pytest.approx(np.bincount(truth, minlength=6) / 400)
    _, low, high = whole.corrected()
    assert (low, high - low) == (pytest.approx(np.bincount(truth[known], minlength=6) / 400), pytest.approx([0.25] * 6))


def test_a_row_with_two_codes_under_one_parent_counts_once():
    answers = np.array([[0, 1], [2, -1], [-1, -1], [1, 2]])
    tally = Tally(3, answers, np.ones(4, bool), np.empty(0, int), answers[:0], np.array([1.0, 1, 1, 5]))
    assert tally.corrected().share.tolist() == [1 / 8, 6 / 8, 6 / 8]
    assert tally.merged(np.array([0, 0, 1])).corrected().share.tolist() == [6 / 8, 6 / 8]
