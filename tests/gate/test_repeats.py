import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain.data.keys import text_keys
from lexchain.gate.repeats import Opinions, learn_repeats, originals

NO_OPINIONS = Opinions(np.empty(0, int), np.empty(0, int), np.empty(0), 0.5)


def answers(random, rows, noise):
    """Texts in a Zipf law, of which the rarer are the longer. A coder slips on a share `noise` of the rows."""
    keys = random.zipf(1.25, rows)
    return keys, keys % 7 + 7 * (random.random(rows) < noise), np.log(keys)


@given(st.text("abİıß .!-", max_size=8))
def test_case_spaces_and_punctuation_make_no_other_text(text):
    assert len(set(text_keys([f"a{text}", f" A{text.upper()}.", f"a {text.lower()}"]).tolist())) == 1


def test_other_texts_have_other_keys_and_only_a_blank_has_none():
    keys = text_keys(["", "?", "-", "ab", "ba", "a b :)", "a b :(", "é", "e"]).tolist()
    assert keys[0] == 0 and len(set(keys)) == len(keys)


@pytest.mark.parametrize("copies", [1, 2, 3])
def test_copied_rows_are_thinned_out_and_real_repeats_stay(copies):
    keys, labels, lengths = answers(np.random.default_rng(0), 2000, 0.1)
    kept = originals(*(np.tile(column, copies) for column in (keys, labels, lengths))) % 2000
    assert sorted(zip(keys[kept], labels[kept], strict=True)) == sorted(zip(keys, labels, strict=True))


@pytest.mark.parametrize("noise", [0, 0.05, 0.25])
def test_the_confidence_of_a_repeated_text_is_how_often_people_agree(noise):
    random = np.random.default_rng(1)
    memory = learn_repeats(*answers(random, 4000, noise), np.ones(4000, bool), NO_OPINIONS, 0)[0]
    keys, labels, _ = answers(random, 20_000, noise)
    places = memory.find(keys)
    seen = places >= 0
    right = memory.answers[places[seen]] == labels[seen]
    assert memory.confidence[places[seen]].mean() == pytest.approx(right.mean(), abs=0.03)
    assert memory.rate == pytest.approx(seen.mean(), abs=0.03)


def test_curly_quotes_make_no_other_text():
    assert len(set(text_keys(["don't know", "Don\u2019t know", "\u201cdont know\u201d"]).tolist())) == 1


def test_repeats_that_never_agree_make_every_known_text_unsure():
    """As in a file that keeps each pair of a text and a label once."""
    keys = np.append(np.arange(1000), np.arange(200))
    repeats, _, _ = learn_repeats(keys, np.arange(1200), np.ones(1200), np.ones(1200, bool), NO_OPINIONS, 0)
    assert repeats.confidence.max() < 0.1
