import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

import lexchain.api.comparison
from lexchain.data import codesets
from lexchain.plugin import Classifier
from lexchain.validation.jackknife import means_without_each, scores_without_each
from lexchain.validation.significance import Estimate, TTest


def on_folds(scores):
    return Estimate(np.mean(scores), np.array(scores))


def on_units(right, units):
    return Estimate(right.mean(), means_without_each(right, units))


def any_called_worse(test, chains):
    best, among = max(chains, key=lambda chain: chain.value), test.among(chains)
    return any(among.interval(chain - best)[1] < 0 for chain in chains)


def test_corrected_resampled_t_test_by_hand():
    # Differences of 2, 4, 1, 5 and 3 points have the mean 3 and the variance 2.5. A row is 0.1 points.
    error = ((1 / 5 + 1 / 4) * 2.5 + 2 * 0.1**2) ** 0.5 / 100
    one, other = on_folds([0.82, 0.85, 0.80, 0.86, 0.81]), on_folds([0.80, 0.81, 0.79, 0.81, 0.78])
    test = TTest.on_folds(5, 800, 200).among([one, other])
    assert test.p_value(one - other) == pytest.approx(2 * stats.t.sf(0.03 / error, 4))
    assert test.interval(one - other) == pytest.approx(stats.t.interval(0.95, 4, 0.03, error))


def test_pooling_among_three_chains_by_hand():
    # The pairs' variances are 1, 4 and 9 square points, which pool to (1 + 16 + 81) / 14 = 7.
    swing = np.array([1, -1, 1, -1, 0]) / 100
    chains = [on_folds(mean + times * swing) for mean, times in [(0.9, 0), (0.8, 1), (0.7, 3)]]
    test = TTest.on_folds(5, 8000, 2000).among(chains)
    for other, gap, variance in [(1, 10, 7), (2, 20, 9)]:
        expected = 3 * 2 * stats.t.sf(gap / (0.45 * variance + 2 * 0.01**2) ** 0.5, 8)
        assert test.p_value(chains[0] - chains[other]) == pytest.approx(expected)


@pytest.mark.parametrize("group_size", [1, 10])
def test_the_test_file_gets_scipys_paired_test_with_two_more_units(group_size):
    one, other = np.random.default_rng(0).random((2, 400)) < [[0.8], [0.72]]
    units = np.arange(400) // group_size
    expected = stats.ttest_rel(*(right.reshape(-1, group_size).mean(axis=1) for right in (one, other)))
    test, difference = TTest.on_units(400 // group_size, 400), on_units(one, units) - on_units(other, units)
    error = np.hypot(difference.value / expected.statistic, 2**0.5 * group_size / 400)
    assert test.p_value(difference) == pytest.approx(2 * stats.t.sf(abs(difference.value) / error, expected.df))
    assert test.interval(difference) == pytest.approx(stats.t.interval(0.95, expected.df, difference.value, error))


@pytest.mark.parametrize("rows", [20, 100, 1000])
def test_an_accuracy_gets_the_exact_interval_or_a_slightly_wider_one(rows):
    for count in (0, 1, rows // 2, rows - 3, rows):
        exact = stats.binomtest(count, rows).proportion_ci()
        low, high = TTest.on_units(rows, rows).bounds(on_units(np.arange(rows) < count, np.arange(rows)))
        assert low <= exact.low + 1e-9 and exact.high <= high + 1e-9
        assert high - low <= (exact.high - exact.low) * (1 + 3 / rows)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-1, 4), st.integers(0, 2)), max_size=15))
def test_leaving_out_each_unit_equals_rescoring_with_scikit_learn(rows):
    truth, predicted, units = np.array([(0, 0, 0), (1, 2, 1), (3, -1, 2), *rows]).T
    found = scores_without_each(truth, predicted, 5, units)
    unit = len(rows) % 3
    kept = truth[units != unit], predicted[units != unit]
    labels = sorted({*kept[0], *kept[1]} - {-1})
    expected = precision_recall_fscore_support(*kept, labels=labels, average="macro", zero_division=0)
    assert [scores[unit] for scores in found.values()] == pytest.approx([accuracy_score(*kept), *expected[:3]])


@pytest.mark.parametrize("seed", range(10))
def test_so_it_does_with_several_codes(seed):
    sides, units = np.random.default_rng(seed).random((2, 12, 5)) < [0.6, 0.3, 0.2, 0.1, 0.05], np.arange(12) // 2
    found = scores_without_each(*(codesets.from_pairs(*side.nonzero(), 12) for side in sides), 5, units)
    kept = sides[:, units != seed % 6]
    labels = np.flatnonzero(kept.any(axis=(0, 1)))
    macros = precision_recall_fscore_support(*kept, labels=labels, average="macro", zero_division=0)[:3]
    f1s = f1_score(*kept, average="micro"), f1_score(*kept, average="samples", zero_division=1)
    assert [scores[seed % 6] for scores in found.values()] == pytest.approx([accuracy_score(*kept), *macros, *f1s])


def test_one_row_more_in_every_fold_is_no_certainty():
    chains = [on_folds([0.7] * 5), on_folds([0.7] * 5), on_folds([0.8] * 5)]
    assert TTest.on_folds(5, 40, 10).among(chains).p_value(chains[2] - chains[0]) > 0.001


NOISE = {
    "independent": np.eye(20),
    "two families": np.eye(2)[np.arange(20) % 2],
    "a few unstable": np.diag(np.arange(20) < 5),
    "ever steadier": np.diag(0.8 ** np.arange(20)),
}


@pytest.mark.parametrize("folds", [3, 5, 9, 10])
@pytest.mark.parametrize("mix", NOISE.values(), ids=NOISE)
def test_twenty_equal_chains_on_folds_keep_the_level(folds, mix):
    # Noise with just the correlation between folds that the correction assumes, so that it leaves no slack.
    random, test, runs = np.random.default_rng(0), TTest.on_folds(folds, 1000 * (folds - 1), 1000), 250
    noise = random.normal(size=(runs, mix.shape[1], folds + 1))
    scores = 0.8 + 0.02 * mix @ (noise[..., 1:] + noise[..., :1] / (folds - 1) ** 0.5)
    assert np.mean([any_called_worse(test, list(map(on_folds, run))) for run in scores]) <= 0.05


def test_twenty_equal_chains_on_a_grouped_test_file_keep_the_level():
    random, units = np.random.default_rng(0), np.repeat(np.arange(40), np.arange(40) % 9 + 1)
    right = random.random((300, 20, len(units))) < random.beta(2, 1, (300, 20, 40))[..., units]
    test = TTest.on_units(40, len(units))
    assert np.mean([any_called_worse(test, [on_units(row, units) for row in run]) for run in right]) <= 0.05


def test_a_gap_of_ten_points_shows_among_twenty_chains_on_five_folds():
    scores = np.random.default_rng(0).normal([[0.8]] * 10 + [[0.7]] * 10, 0.01, (20, 5))
    chains = list(map(on_folds, scores))
    test, best = TTest.on_folds(5, 4000, 1000).among(chains), max(chains, key=lambda chain: chain.value)
    assert [test.p_value(chain - best) < 0.05 for chain in chains] == [False] * 10 + [True] * 10


class Guess(Classifier):
    number: int = 0

    def fit(self, features, labels):
        self.classes_, self.salt_ = int(labels.max()) + 1, int(features.tocsr().indices.sum())

    def scores(self, features):
        return np.random.default_rng([self.number, self.salt_]).random((len(features), self.classes_))


def test_twenty_guessers_tie_and_a_real_classifier_beats_them_all(example):
    guessers = [Guess(number=number) for number in range(20)]
    compare = lexchain.api.comparison.compare
    assert compare(*example, representation="bow", classifier=guessers)["tied_with_best"].all()
    table = compare(*example, representation="bow", classifier=[*guessers, "svm"])
    assert table.filter("tied_with_best")["classifier"].to_list() == ["svm"]
