from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexchain
from lexchain.errors import LexchainError
from lexchain.plugin import Block, Classifier, Features
from lexchain.registry.registry import Registry
from lexchain.testing import check
from lexchain_builtin.classifiers import ensemble
from lexchain_builtin.classifiers.ensemble import Ensemble


class Columns(Classifier):
    """Its scores are two columns of the features."""

    start: int = 0

    def fit(self, features, labels):
        pass

    def scores(self, features):
        return features.tocsr().toarray()[:, self.start : self.start + 2]


def fitted(spec, features, labels):
    classifier = Registry().create("classifier", spec)
    classifier.fit(features, labels)
    return classifier


def noise(seed, rows=60):
    random = np.random.default_rng(seed)
    return Features.of(random.poisson(0.4, (rows, 30))), random.permutation(rows) % 4


def test_scores_are_summed_in_units_of_each_members_lead():
    # The first member leads by 2 on average, and the second by 20.
    classifier = Ensemble(members=[Columns(), Columns(start=2)], weights=[1, 0.5])
    classifier.fit(Features.of([[1, 0, 10, 0], [0, 3, 0, 30]]), np.array([0, 1]))
    np.testing.assert_allclose(classifier.scores(Features.of([[2, 0, 0, 80]])), [[1, 2]])


def test_the_first_member_keeps_the_training_rows_that_it_has_right_and_no_others():
    rows = [[1, 0, 0, 9], [0, 1, 0, 1], [2, 0, 0, 8]]
    classifier = Ensemble(members=[Columns(), Columns(start=2)], weights=[1, 5])
    classifier.fit(Features.of(rows), np.array([0, 1, 1]))
    assert classifier.scores(Features.of([*rows, [1.1, 0, 0, 9]])).argmax(axis=1).tolist() == [0, 1, 1, 1]


@given(st.integers(0, 1000), st.sampled_from([0.3, 3, 100]))
def test_no_training_row_that_svm_has_right_is_lost(seed, weight):
    features, labels = noise(seed)
    alone = fitted("svm", features, labels).scores(features).argmax(axis=1) == labels
    together = fitted(f"ensemble([svm, nb(alpha=5)], [1, {weight}])", features, labels).scores(features)
    assert (together.argmax(axis=1) == labels)[alone].all()


@pytest.mark.parametrize("spec", ["ensemble", "ensemble([svm, nb(variant=complement)], [1, 2])"])
def test_a_title_with_one_code_gets_it_whenever_svm_gives_it(dataset, tmp_path, spec):
    rows = [row for row in zip(*dataset("isco_nl"), strict=True) if row[1].startswith("3")]
    codes = defaultdict(set)
    for title, code in rows:
        codes[title].add(code)
    titles = sorted(title for title in codes if len(codes[title]) == 1)
    truth = np.array([min(codes[title]) for title in titles])
    texts, labels = map(list, zip(*rows, strict=True))
    alone = lexchain.TextClassifier(classifier="svm").fit(texts, labels).predict(titles) == truth
    lexchain.TextClassifier(classifier=spec).fit(texts, labels).save(tmp_path / "model")
    loaded = lexchain.load(tmp_path / "model")
    assert len(loaded.model_.predictor.classifier.outvoted_)
    assert (loaded.predict(titles) == truth)[alone].all()


def test_nb_reads_only_the_blocks_without_negative_values():
    counts, labels = noise(0)
    signed = Block("vectors", np.random.default_rng(0).normal(size=(len(labels), 5)))
    both = Features([signed, *counts.blocks])
    members = fitted("ensemble([svm, nb])", both, labels).members_
    np.testing.assert_array_equal(members[0].scores(both), fitted("svm", both, labels).scores(both))
    np.testing.assert_array_equal(members[1].scores(counts), fitted("nb", counts, labels).scores(counts))
    with pytest.raises(LexchainError, match="negative values of 'vectors'"):
        fitted("ensemble", Features([signed]), labels)


def test_scores_depend_on_neither_the_batch_nor_the_threads(monkeypatch):
    features, labels = noise(1)
    spec = "ensemble([svm, nb, knn], [1, 3, 1])"
    monkeypatch.setenv("LEXCHAIN_THREADS", "1")
    whole = fitted(spec, features, labels).scores(features)
    monkeypatch.setenv("LEXCHAIN_THREADS", "3")
    classifier = fitted(spec, features, labels)
    np.testing.assert_array_equal(np.vstack([classifier.scores(features[[n]]) for n in range(60)]), whole)


def test_fitting_scores_a_bounded_number_of_rows_at_once(monkeypatch):
    heights = []

    class Watched(Columns):
        def scores(self, features):
            heights.append(len(features))
            return super().scores(features)

    monkeypatch.setattr(ensemble, "SCORES_AT_ONCE", 16)
    features, labels = noise(2)
    Ensemble(members=[Watched()]).fit(features, labels % 2)
    assert max(heights) == 8


@pytest.mark.parametrize("spec", ["ensemble([])", "ensemble([svm], [1, 2])", "ensemble([svm, nb], [1, 0])"])
def test_bad_options_are_refused(spec):
    with pytest.raises(LexchainError, match="ensemble"):
        Registry().create("classifier", spec)


def test_it_passes_the_conformance_kit():
    check(Ensemble)
