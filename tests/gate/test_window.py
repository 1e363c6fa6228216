from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain.gate.drift import Evidence, compare
from lexchain.gate.steps import in_steps
from lexchain.gate.window import Window


def texts(random, count, scale=1.0):
    return random.integers(2**63, size=count), *in_steps(random.random((2, count)) * scale)


def promise(random, rows=2000, share=0.8):
    terms = SimpleNamespace(max_error=0.05, expected_share=share)
    return SimpleNamespace(reference=Evidence.of(*texts(random, rows)[1:]), terms=terms)


@given(st.lists(st.integers(-15, 15), max_size=60))
def test_it_holds_the_latest_distinct_texts(keys):
    window = Window(5)
    for key in keys:
        window.add(1, np.array([key]), np.array([key + 15]), np.array([0]))
    latest = list(dict.fromkeys(reversed(keys)))[:5]
    assert np.flatnonzero(window.evidence(1).confidence).tolist() == sorted(key + 15 for key in latest)
    assert window.evidence(1).rows == len(latest)


def test_repeated_looks_trip_the_check_of_one_batch_but_not_the_window():
    random, alarms, naive = np.random.default_rng(0), 0, 0
    for _ in range(20):
        window, terms, found = Window(500), promise(random), []
        for _ in range(100):
            window.add(1, *texts(random, 200))
            found.append((window.look(1, terms).drifted, compare(terms.reference, window.evidence(1), 0.05).drifted))
        alarms, naive = np.any(found, axis=0) + np.array([alarms, naive])
    assert alarms == 0
    assert naive >= 5


def test_it_sees_a_shift_and_recovers_without_flickering():
    random = np.random.default_rng(0)
    window, terms, found = Window(1000), promise(random), ""
    for scale in [1] * 50 + [0.02] * 10 + [1] * 55:
        window.add(1, *texts(random, 20, scale))
        found += "D" if window.look(1, terms).drifted else "."
        assert window.in_doubt(1) == (found[-1] == "D")
    assert 50 <= found.index("D") < 55
    assert set(found.strip(".")) == {"D"}
    assert found[-1] == "."


def test_copies_of_a_text_neither_trip_it_nor_push_a_shift_out():
    random = np.random.default_rng(0)
    window, terms = Window(1000), promise(random)
    for scale, drifted in [(1, False), (0.5, True)]:
        window.add(1, *texts(random, 1000, scale))
        for _ in range(20):
            window.add(1, np.full(500, 7), np.zeros(500, int), np.zeros(500, int))
        assert window.look(1, terms).drifted == drifted


@pytest.mark.parametrize("least", [0, 3000])
def test_a_sorted_batch_shows_no_trend(least):
    random = np.random.default_rng(0)
    window, (keys, confidence, familiarity) = Window(1000), texts(random, 3000)
    window.add(1, keys, -np.sort(-confidence), -np.sort(-familiarity))
    assert window.look(1, promise(random), least).drift == "not_detected"
    assert window.evidence(1, least).rows > 0.8 * max(1000, least)


def test_a_new_model_starts_afresh_and_a_few_texts_or_a_void_promise_are_unchecked():
    random = np.random.default_rng(0)
    window, terms = Window(1000), promise(random)
    window.add(1, *texts(random, 20, 0))
    assert window.look(1, terms).drift == "unchecked"
    window.add(1, *texts(random, 500, 0.1))
    assert window.look(1, promise(random, share=0)).drift == "unchecked"
    assert window.look(1, terms).drifted
    assert window.look(2, terms).drift == "unchecked"
    assert (window.in_doubt(1), window.in_doubt(2)) == (True, False)
