"""The two representations of word order that the candidates use."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry

REGISTRY = Registry()
read = Preprocessor.of(Chain.resolve(REGISTRY, None, {"stopwords": "english"}), REGISTRY)
texts = st.lists(st.lists(st.sampled_from(["red", "cat", "dog", "the", "runs"]), max_size=9).map(" ".join))


def cells(spec, training, asked):
    plugin = REGISTRY.create("representation", spec)
    plugin.fit(read(training), np.zeros(len(training), int))
    return plugin.column_names(), plugin.transform(read(asked)).toarray()


@given(texts, texts, st.integers(1, 4))
def test_pairs_equal_scikit_learns_tfidf_of_the_same_pairs(training, asked, window):
    def pairs(text):
        words = [word for word in text.split() if word != "the"]
        return [f"{a} ... {b}" for at, a in enumerate(words) for b in words[at + 1 : at + 1 + window]]

    training, asked = [*training, "red cat"], [*asked, "red unseen cat"]
    oracle = TfidfVectorizer(analyzer=pairs, sublinear_tf=True).fit(training)
    names, found = cells(f"pairs({window})", training, asked)
    assert sorted(names) == oracle.get_feature_names_out().tolist()
    np.testing.assert_allclose(found[:, np.argsort(names)], oracle.transform(asked).toarray(), atol=1e-6)


def test_opening_weighs_each_stem_by_its_place():
    asked = ["the cat unseen dog cat", "", "unseen " * 16 + "dog"]
    names, found = cells("opening(0.5)", ["cat dog"], asked)
    assert names == ["cat", "dog"]
    assert found.tolist() == [[1.125, 0.25], [0, 0], [0, 0]]
