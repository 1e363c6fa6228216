import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain import LexchainError
from lexchain.data.splits import hold_out, stratified_folds, subsample

LABELS = st.lists(st.integers(0, 6), min_size=6, max_size=80).map(np.array)


@given(LABELS, st.integers(2, 6), st.integers(0, 99))
def test_folds_share_out_every_class_evenly(labels, folds, seed):
    splits = stratified_folds(labels, folds, seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(labels)))
    assert all(sorted([*split.train, *split.test]) == list(range(len(labels))) for split in splits)
    counts = np.array([np.bincount(labels[split.test], minlength=7) for split in splits])
    assert np.ptp(counts, axis=0).max() <= 1 and np.ptp(counts.sum(axis=1)) <= 1


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), max_size=80), st.integers(0, 99))
def test_a_group_is_never_parted_and_no_fold_is_empty(rows, seed):
    labels, groups = np.array([(0, 0), (1, 1), (2, 2), *rows]).T
    splits = stratified_folds(labels, 3, seed, groups)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(labels)))
    assert all(len(split.test) and not {*groups[split.train]} & {*groups[split.test]} for split in splits)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 30), st.integers(0, 1)), max_size=40))
def test_an_untested_row_trains_unless_its_group_is_tested(rows):
    labels, groups, tested = np.array([(0, 0, 1), (1, 1, 1), (2, 2, 1), *rows]).T
    splits = stratified_folds(labels, 3, 0, groups, tested=tested == 1)
    assert sorted(np.concatenate([split.test for split in splits])) == list(np.flatnonzero(tested))
    assert all(list(split.train) == list(np.flatnonzero(~np.isin(groups, groups[split.test]))) for split in splits)


def test_groups_are_stratified_too():
    groups = np.arange(600) // 10
    labels = groups // 20
    assert all(list(np.bincount(labels[s.test])) == [40] * 3 for s in stratified_folds(labels, 5, 0, groups))


@pytest.mark.parametrize("groups", [None, np.arange(100) // 2])
def test_the_seed_and_the_repeat_decide_the_folds(groups):
    deals = [(0, 0), (0, 0), (1, 0), (0, 1)]
    firsts = [tuple(stratified_folds(np.arange(100) % 3, 5, s, groups, r)[0].test) for s, r in deals]
    assert firsts[0] == firsts[1] and len(set(firsts)) == 3


def test_too_few_groups():
    with pytest.raises(LexchainError, match="5 folds need at least 5 groups, and there are 2"):
        stratified_folds(np.arange(10) % 2, 5, 0, np.arange(10) // 5)


def test_samples_are_stratified_and_nested():
    labels = np.repeat([0, 1], [400, 100])
    split = stratified_folds(labels, 5)[0]
    small, large = (subsample(split, labels, rows).train for rows in (50, 200))
    assert list(np.bincount(labels[small])) == [40, 10]
    assert {*small} < {*large} < {*split.train}


def test_a_share_is_held_out_up_to_a_limit():
    split = hold_out(np.arange(1000), 0.2, 500, 0)
    assert len(split.test) == 200 and sorted([*split.train, *split.test]) == list(range(1000))
    assert len(hold_out(np.arange(1000), 0.2, 50, 0).test) == 50


def test_a_held_out_group_stays_on_one_side_and_gives_one_row():
    groups = np.arange(700) // 7
    split = hold_out(groups, 0.2, 500, 3)
    assert len(split.test) == len(set(groups[split.test])) == 20 and len(split.train) == 560
    assert not set(groups[split.test]) & set(groups[split.train]) and len(set(split.test % 7)) > 1
