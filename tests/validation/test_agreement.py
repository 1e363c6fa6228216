import numpy as np
import pytest

from lexchain.validation.agreement import alpha


def test_krippendorffs_own_example():
    # "Computing Krippendorff's Alpha-Reliability" (2011): four observers, with missing values.
    table = ["123321412   ", "1233224125 3", " 3332342251 ", "12332441251 "]
    units, values = np.array([(unit, int(c)) for row in table for unit, c in enumerate(row) if c != " "]).T
    found = alpha(units, values)
    assert (round(found["alpha"], 3), found["texts"]) == (0.743, 11)


@pytest.mark.parametrize(("texts", "coders", "care"), [(20, 2, 0.97), (100, 2, 0.8), (60, 3, 0.5)])
def test_the_interval_covers(texts, coders, care):
    random, rates, covered = np.random.default_rng(0), [0.7, 0.2, 0.1], []
    for _ in range(300):
        truth, guesses = random.choice(3, (texts, 1), p=rates), random.choice(3, (texts, coders), p=rates)
        values = np.where(random.random((texts, coders)) < care, truth, guesses)
        if found := alpha(np.arange(texts).repeat(coders), values.ravel()):
            covered.append(found["low"] <= care**2 <= found["high"])
    assert np.mean(covered) >= 0.93


def test_there_is_none_without_overlap_or_variety():
    assert alpha(np.arange(4), np.arange(4)) is None
    assert alpha(np.array([0, 0, 1, 1]), np.zeros(4, int)) is None
