import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lexchain.data.dataset import Dataset
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.tasks.search.effort import EFFORTS, Effort
from lexchain.tasks.search.validation import Validation

REGISTRY = Registry()
PREPROCESSOR = Preprocessor.of(Chain.resolve(REGISTRY), REGISTRY)


def validation(texts, labels, groups=None, effort=EFFORTS["medium"]):
    return Validation.of(Dataset.of(texts, labels, groups), PREPROCESSOR, effort, 0)


def sides(found):
    texts = found.rows.texts
    return [[[texts[row] for row in side] for side in (s.train, s.test)] for s in found.splits(5, 0)]


@given(st.lists(st.tuples(st.text("abA ?", max_size=5), st.integers(0, 2)), max_size=40), st.randoms())
def test_a_wording_is_never_on_both_sides_and_order_does_not_matter(rows, random):
    rows = [*rows, ("a", 0), ("b", 1)]
    splits = sides(validation(*zip(*rows, strict=True)))
    for split in splits:
        train, test = ({text.lower().replace("?", "").replace(" ", "") for text in side} for side in split)
        assert not train & test - {""}
    random.shuffle(rows)
    assert sides(validation(*zip(*rows, strict=True))) == splits


def test_near_duplicates_mostly_stay_together():
    texts = [f"topic{n // 30} subject{n // 30} detail{n}" for n in range(1200)]
    met = []
    for train, test in sides(validation(texts, np.arange(1200) // 600)):
        topics = {text.split()[0] for text in train}
        met += [text.split()[0] in topics for text in test]
    assert len(met) == 1200
    assert np.mean(met) < 0.05  # Random folds give 1.


def test_given_groups_are_kept():
    texts = [f"person{n % 3} says{n}" for n in range(60)]
    splits = sides(validation(texts, np.arange(60) % 2, np.arange(60) % 3))
    assert sorted(len({text.split()[0] for text in test}) for _, test in splits[:3]) == [1, 1, 1]


def test_rows_that_only_teach_are_never_scored_and_crowd_out_none():
    texts, taught = [f"text{n}" for n in range(1000)], np.arange(1000) >= 100
    found = Validation.of(
        Dataset.of(texts, np.arange(1000) % 2, train_only=taught), PREPROCESSOR, Effort(300, 10**6, 5), 0
    )
    assert sorted(text for _, test in sides(found) for text in test) == sorted(texts[:100])
    assert {len(train) + len(test) for train, test in sides(found)} == {400}


def test_a_repeated_row_is_scored_once():
    texts = ["nurse"] * 50 + [f"title{n}" for n in range(20)]
    tested = [text for _, test in sides(validation(texts, [0] * 60 + [1] * 10)) for text in test]
    assert sorted(tested) == sorted(set(texts))


def test_the_sample_is_bounded_in_rows_and_characters_and_keeps_rare_classes():
    texts, labels = [f"text {n:05}" for n in range(5000)], [0] * 4999 + [1]
    for effort, size in (Effort(300, 10**6, 5), 300), (Effort(1000, 4000, 5), 400):
        rows = validation(texts, labels, effort=effort).rows
        assert np.bincount(rows.targets).tolist() == [size - 1, 1]


def test_the_folds_of_a_large_sample_are_dealt_only_once(example, monkeypatch):
    assert len(validation(*example).splits(10, 0)) == 10
    monkeypatch.setattr("lexchain.tasks.search.validation.MOST_ROWS_DEALT_AGAIN", 200)
    assert len(validation(*example).splits(10, 0)) == 5
