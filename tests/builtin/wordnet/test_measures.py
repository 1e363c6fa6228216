import math
from collections import Counter
from functools import cache

import numpy as np
import pytest

from lexchain_builtin.measures.jcn import Jcn
from lexchain_builtin.measures.lch import Lch
from lexchain_builtin.measures.lesk import Lesk
from lexchain_builtin.measures.lin import Lin
from lexchain_builtin.measures.path import Path
from lexchain_builtin.measures.res import Res
from lexchain_builtin.measures.wup import Wup

TAXONOMIC = [Wup, Path, Lch, Res, Lin, Jcn]
NOUNS = 82_115


def between(index, measure, a, b):
    return measure().similarity(index, np.array([index.sense(a)]), np.array([index.sense(b)]))[0]


def random_pairs(count, senses):
    """Half are far apart. Half are neighbours in WordNet's files, and so share deep ancestors."""
    random = np.random.default_rng(0)
    a = random.integers(senses, size=2 * count)
    near = (a[count:] + random.integers(-40, 40, count)) % senses
    return a, np.r_[random.integers(senses, size=count), near]


@pytest.mark.parametrize(
    "measure, a, b, expected",
    [
        (Wup, "dog.n.01", "cat.n.01", 0.8571),
        (Wup, "dog.n.01", "dog.n.01", 1),
        (Wup, "einstein.n.01", "physicist.n.01", 0.9474),
        (Wup, "run.v.01", "walk.v.01", 0.4),
        (Path, "dog.n.01", "cat.n.01", 0.2),
        # Both mention water, among 5 and 6 content words.
        (Lesk, "bank.n.01", "river.n.01", 2 / 11),
    ],
)
def test_check_values(index, measure, a, b, expected):
    assert between(index, measure, a, b) == pytest.approx(expected, abs=5e-5)


def test_noun_measures_equal_nltks(index, synsets):
    uses = Counter()
    for synset, count in zip(synsets[:NOUNS], index.counts.tolist(), strict=False):
        for ancestor in set().union(*synset._iter_hypernym_lists()):
            uses[ancestor.offset()] += count + 1
        uses[0] += count + 1
    ic = {"n": uses}
    a, b = (senses[:22_000] for senses in random_pairs(20_000, NOUNS))
    pairs = [(synsets[i], synsets[j]) for i, j in zip(a, b, strict=True)]
    oracles = {
        Path: lambda x, y: x.path_similarity(y),
        Lch: lambda x, y: x.lch_similarity(y) / math.log(38),
        Res: lambda x, y: x.res_similarity(y, ic) / math.log(uses[0]),
        Lin: lambda x, y: x.lin_similarity(y, ic),
        Jcn: lambda x, y: 1 / (1 + 1 / x.jcn_similarity(y, ic)),
    }
    for measure, oracle in oracles.items():
        expected = [oracle(*pair) for pair in pairs]
        np.testing.assert_allclose(measure().similarity(index, a, b), expected, atol=1e-12, err_msg=measure)


def test_wup_equals_its_definition(index):
    @cache
    def depth(sense):
        return 1 + max(map(depth, index.hypernyms[sense].tolist()), default=0)

    @cache
    def ancestors(sense):
        edges = {sense: 0}
        for parent in index.hypernyms[sense].tolist():
            for ancestor, steps in ancestors(parent).items():
                edges[ancestor] = min(steps + 1, edges.get(ancestor, math.inf))
        return edges

    def wup(x, y):
        d1, d2 = ancestors(x), ancestors(y)
        return max((2 * depth(c) / (d1[c] + d2[c] + 2 * depth(c)) for c in d1.keys() & d2), default=0)

    a, b = random_pairs(20_000, len(index))
    assert Wup().similarity(index, a, b).tolist() == list(map(wup, a.tolist(), b.tolist()))


def test_lesk_equals_its_definition(index):
    def lesk(*pair):
        x, y = (Counter(np.repeat(index.gloss_words[sense], index.gloss_counts[sense]).tolist()) for sense in pair)
        return 1 if pair[0] == pair[1] else 2 * (x & y).total() / max(1, x.total() + y.total())

    a, b = random_pairs(1_000, len(index))
    a, b = np.repeat(a, 2), np.c_[b, b // 2].ravel()
    assert Lesk().similarity(index, a, b).tolist() == list(map(lesk, a, b))


@pytest.mark.parametrize("measure", [*TAXONOMIC, Lesk])
def test_measures_are_symmetric_and_scaled(index, measure):
    a, b = random_pairs(50_000, len(index))
    values = measure().similarity(index, a, b)
    assert values.min() == 0 and 0.5 < values.max() <= 1
    assert np.array_equal(values, measure().similarity(index, b, a))
    assert len(measure().similarity(index, a[:0], b[:0])) == 0
    every = np.arange(len(index))
    own = index.information / index.max_information if measure is Res else 1
    np.testing.assert_allclose(measure().similarity(index, every, every), own)


@pytest.mark.parametrize("measure", TAXONOMIC)
def test_senses_with_no_common_ancestor_score_zero(index, measure):
    for pair in ("good.a.01", "red.a.01"), ("entity.n.01", "run.v.01"), ("run.v.01", "think.v.01"):
        assert between(index, measure, *pair) == 0
