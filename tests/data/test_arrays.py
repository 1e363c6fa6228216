from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array

from lexchain.model.preprocessing import Preprocessor
from lexchain.plugin import Block, Features, Ngrams, Strings, Vocabulary, Weights
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry

words = st.lists(st.text("ab\0é😀\ud800", max_size=3) | st.text())
runs = st.lists(st.lists(st.integers(-1, 3), max_size=8), max_size=6)
registry = Registry()
preprocess = Preprocessor.of(Chain.resolve(registry, slots={"stopwords": "english", "stemmer": "porter"}), registry)


@given(words, words)
def test_a_vocabulary_is_a_dict_in_order_of_first_appearance(known, asked):
    numbers = {word: number for number, word in enumerate(dict.fromkeys(known))}
    vocabulary = Vocabulary(known)
    assert list(vocabulary) == list(numbers)
    assert vocabulary.find(asked + known).tolist() == [numbers.get(word, -1) for word in asked + known]
    assert vocabulary.one_hot(asked).toarray().tolist() == [[word == k for k in numbers] for word in asked]


@given(words)
def test_strings_read_back(items):
    assert Strings.of(items).take(np.arange(len(items))[::-1]) == items[::-1]


def ragged(lists):
    return np.array(sum(lists, []), np.int32), np.cumsum([0, *map(len, lists)], dtype=np.int32)


@given(runs, runs, st.integers(1, 3), st.integers(0, 2))
def test_ngrams_equal_a_plain_loop(train, test, shortest, more):
    def grams(run):
        spans = (run[at : at + n] for n in range(shortest, shortest + more + 1) for at in range(len(run) - n + 1))
        return Counter(tuple(span) for span in spans if -1 not in span)

    ngrams, learned = Ngrams.learn(*ragged(train), shortest, shortest + more)
    spelled = ngrams.spell()
    assert sorted(spelled) == sorted({gram for run in train for gram in grams(run)})
    for lists, counts in ((train, learned), (test, ngrams.count(*ragged(test)))):
        assert counts.toarray().tolist() == [[grams(run)[gram] for gram in spelled] for run in lists]


@given(st.lists(st.lists(st.sampled_from(["the", "Cats", "cat", "ran", "x"])).map(" ".join), min_size=1), st.data())
def test_a_slice_of_a_corpus_is_the_corpus_of_the_slice(texts, data):
    rows = data.draw(st.lists(st.integers(0, len(texts) - 1)))
    taken, fresh = preprocess(texts).take(np.array(rows, int)), preprocess([texts[row] for row in rows])
    for part in ("texts", "words", "stems", "is_stop", "ids", "offsets"):
        assert list(getattr(taken, part)) == list(getattr(fresh, part))


def test_stop_words_are_marked_and_not_deleted():
    corpus = preprocess(["Not the cats, not cats"])
    assert [corpus.words[word] for word in corpus.ids] == ["not", "the", "cats", "not", "cats"]
    assert corpus.stems == ["not", "the", "cat"]
    assert corpus.counts().toarray().tolist() == [[2, 0, 2]]


@given(st.integers(0, 1000), st.sampled_from([0.02, 0.1, 1.0]))
def test_features_act_as_the_matrix_that_they_stand_for(seed, density):
    random = np.random.default_rng(seed)
    left, right = (random_array((7, 5), density=0.4, rng=random), random_array((5, 20), density=0.4, rng=random))
    plain, weights = random.normal(size=(7, 3)), random_array((23, 30), density=density, rng=random)
    features = Features([Block("plain", plain), Block("product", left, right).scaled(2)])
    dense = np.hstack([plain, 2 * (left @ right).toarray()])
    close = {"rtol": 1e-4, "atol": 1e-5}
    np.testing.assert_allclose(features.tocsr().toarray(), dense, **close)
    np.testing.assert_allclose(features @ Weights(weights), dense @ weights, **close)
    np.testing.assert_allclose(features[[5, 1]] @ weights.toarray(), dense[[5, 1]] @ weights, **close)
    np.testing.assert_allclose(features.squared_norms(), (dense**2).sum(axis=1), **close)


def test_what_a_kernel_could_not_survive_is_refused():
    out_of_range = csr_array(np.eye(2, dtype=np.float32))
    out_of_range.indices[1] = 7
    for matrix in (out_of_range, np.array([[np.nan]])):
        with pytest.raises(ValueError, match="NaN, an infinite value or an index out of range"):
            Features.of(matrix)
    with pytest.raises(ValueError, match="2 features, but weights for 3"):
        Features.of(np.eye(2)) @ np.eye(3)
