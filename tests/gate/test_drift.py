import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain.gate.batch import batch_name, digest
from lexchain.gate.drift import Evidence, compare
from lexchain.gate.steps import in_steps


def evidence(random, size, lower=0.0, strays=0.0):
    confidence = (random.random(size) - lower).clip(0, 1)
    return Evidence.of(in_steps(confidence), in_steps(random.random(size) * (random.random(size) >= strays)))


def drift(random, size, **shift):
    return compare(evidence(random, 2000), evidence(random, size, **shift), 0.05).drift


@pytest.mark.parametrize("size", [3, 30, 200, 2000, 20_000])
def test_ordinary_batches_rarely_trip_it(size):
    random = np.random.default_rng(0)
    assert sum(drift(random, size) == "detected" for _ in range(400)) < 20


def test_each_kind_of_shift_is_seen_and_only_towards_worse():
    random = np.random.default_rng(0)
    assert drift(random, 1000, lower=0.15) == drift(random, 1000, strays=0.05) == "detected"
    assert drift(random, 1000, lower=-0.15) == "not_detected"


def test_a_significant_but_tiny_shift_in_a_million_rows_is_let_through():
    random = np.random.default_rng(0)
    reference, batch = evidence(random, 20_000), evidence(random, 1_000_000, lower=0.025, strays=0.005)
    assert not compare(reference, batch, 0.05).drifted
    assert len(compare(reference, batch, 0.005).signs) == 2


def test_a_small_batch_is_checked_too_but_one_text_cannot_trip_it():
    random = np.random.default_rng(0)
    assert drift(random, 5, lower=1) == drift(random, 5, strays=1) == "detected"
    assert (drift(random, 1, lower=1), drift(random, 0)) == ("not_detected", "unchecked")


@given(st.lists(st.text()), st.lists(st.text()), st.text(st.characters(categories=["L"]), min_size=1))
def test_a_batch_name_ignores_order_cuts_and_blanks_but_not_texts(first, second, more):
    whole = batch_name(digest(first + second))
    assert whole == batch_name(digest(second[::-1]) + digest([*first, " "]))
    assert whole != batch_name(digest([*first, *second, more]))
