import logging
from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain.model.preprocessing import Preprocessor
from lexchain.plugin import LexchainError, Measure
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain_builtin.measures.wup import Wup
from lexchain_builtin.representations import _senses

WORDS = "bank banks river loan car cars automobile truck dog run ran quickly red the qwzx money"
TEXTS = st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join), min_size=1, max_size=4)
ALL = ["sawn", "sawn_wvtf", "concepts"]
registry = cache(Registry)


def build(spec, **slots):
    chain = Chain.resolve(registry(), "cber", {"representation": spec, **slots})
    return Preprocessor.of(chain, registry()), chain.create(registry(), "representation")


def cells(spec, texts, **slots):
    """Each text's non-zero cells, by column name."""
    read, plugin = build(spec, **slots)
    rows = plugin.fit_transform(read(texts), np.zeros(len(texts), int)).toarray()
    names = plugin.column_names()
    return [{names[column]: row[column] for column in np.flatnonzero(row)} for row in rows]


def plain_sawn(index, corpus, row, measure, pos, window):
    ids = corpus.ids[corpus.offsets[row] : corpus.offsets[row + 1]].tolist()
    senses = {word: index.senses([corpus.words[word]], pos)[0] for word in set(ids)}
    tokens = [word for word in ids if len(senses[word]) and not corpus.is_stop[word]]
    chosen, totals = {}, Counter()
    for word in set(tokens):
        places = [place for place, token in enumerate(tokens) if token == word]
        near = {other for at in places for other in tokens[max(0, at - window) : at + window + 1]}
        others = [senses[other] for other in near if corpus.stems[other] != corpus.stems[word]]
        scores = [
            np.mean([max(measure.similarity(index, np.full(len(b), a), b)) for b in others] or [1])
            for a in senses[word]
        ]
        chosen[word] = senses[word][np.argmax(np.round(scores, 10))]
        totals[chosen[word]] += max(scores) * len(places)
    weights = Counter()
    for stem, sense in {(corpus.stems[word], sense) for word, sense in chosen.items()}:
        weights[stem] += totals[sense]
    return dict(+weights)


@given(
    TEXTS,
    st.sampled_from(["wup", "lin", "lesk"]),
    st.sampled_from(["none", "wordnet"]),
    st.sampled_from(["n", "nvar"]),
    st.sampled_from([1, 3, 30]),
)
def test_sawn_equals_a_plain_loop(index, texts, measure, stemmer, pos, window):
    spec = f"sawn(pos={pos}, window={window})"
    read, plugin = build(spec, measure=measure, stemmer=stemmer)
    for row, found in enumerate(cells(spec, texts, measure=measure, stemmer=stemmer)):
        assert found == pytest.approx(plain_sawn(index, read(texts), row, plugin.measure, pos, window))


def test_sawn_equals_a_plain_loop_on_snippets(index, dataset):
    texts = dataset("snippets")[0][::1000]
    corpus = build("sawn")[0](texts)
    for row, found in enumerate(cells("sawn", texts)):
        assert found == pytest.approx(plain_sawn(index, corpus, row, Wup(), "n", 30))


def test_context_chooses_the_sense():
    read, plugin = build("sawn", measure="lesk")
    assert plugin.notes(read(["bank of the river"]))[0] == "bank: bank.n.01 (bank), score 0.18"
    assert "bank.n.01" not in plugin.notes(read(["bank loan"]))[0]


def test_synonyms_raise_each_other():
    synonym, related, repeated, alone = cells("sawn", ["car automobile", "car truck", "car cars", "car qwzx"])
    assert synonym == {"car": 2, "automobile": 2}
    assert related["car"] == pytest.approx(22 / 24)
    assert repeated == {"car": 2}
    assert alone == {"car": 1}


def test_look_ups_use_the_word_and_not_its_stem():
    assert cells("sawn", ["university"], stemmer="porter") == [{"univers": 1}]


def test_the_wordnet_stemmer_leaves_only_unknown_words_to_porter():
    stems = build("sawn")[0](["universities geese retweeting was blogospheres"]).stems
    assert list(stems) == ["university", "goose", "retweet", "be", "blogospher"]


@given(TEXTS, st.integers(1, 2))
def test_the_hybrid_is_the_sum_of_its_parts(texts, min_df):
    parts = [cells(f"{name}(min_df={min_df})", texts) for name in ("sawn_wvtf", "sawn", "wvtf")]
    for hybrid, sawn, wvtf in zip(*parts, strict=True):
        assert hybrid == pytest.approx(dict(Counter(sawn) + Counter(wvtf)))


def test_concepts_hold_synonyms_hypernyms_domains_and_gloss_words():
    # modem.n.01 is electronic equipment, "used to connect computers by a telephone line".
    modem, software, car = cells("concepts", ["modem", "software", "car"])
    assert {"modem", "electronic_equipment", "telephone"} <= modem.keys()
    assert "computer_science" in software and "automobile" in car
    assert sum(value**2 for value in modem.values()) == pytest.approx(1)


def test_a_word_that_training_never_saw_counts():
    read, plugin = build("concepts")
    training = plugin.fit_transform(read(["physician", "truck"]), np.arange(2))
    assert (plugin.transform(read(["surgeon", "automobile"])) @ training.T).toarray().argmax(1).tolist() == [0, 1]


@pytest.mark.parametrize("spec", ALL)
def test_a_row_does_not_depend_on_its_batch_or_the_threads(spec, dataset, monkeypatch):
    texts = [*dataset("snippets")[0][::100], "", "the", "qwzx"]
    read, plugin = build(spec)
    whole = plugin.fit_transform(read(texts), np.zeros(len(texts), int))
    for name in "PAIRS_PER_CALL", "TERMS_PER_TASK":
        monkeypatch.setattr(_senses, name, 50)
    monkeypatch.setenv("LEXCHAIN_THREADS", "3")
    assert (plugin.transform(read(texts[::-1]))[::-1] != whole).nnz == 0
    for row, text in enumerate(texts):
        alone, cut = plugin.transform(read([text])), slice(*whole.indptr[row : row + 2])
        assert alone.indices.tolist() == whole.indices[cut].tolist()
        assert alone.data.tolist() == whole.data[cut].tolist()
    assert plugin.transform(read([])).shape == (0, whole.shape[1])


class Given(Measure):
    """Returns what `values` makes of the pairs, and counts them."""

    pairs = 0

    def similarity(self, wordnet, a, b):
        self.pairs += len(a)
        return self.values(wordnet, a, b)


def run_with(values, text, spec="sawn"):
    read, plugin = build(spec)
    plugin.measure = Given()
    plugin.measure.values = values
    return plugin.fit_transform(read([text]), np.zeros(1, int)).toarray()[0].tolist(), plugin.measure.pairs


def test_a_third_partys_measure_runs():
    weights, _ = run_with(lambda net, a, b: net.lexfile[a] == net.lexfile[b], "poodle giraffe modem")
    assert weights == [0.5, 0.5, 0]


@pytest.mark.parametrize("values", [lambda a: a * np.nan, lambda a: a + 2, lambda a: -1 - a, lambda a: 0.5])
def test_a_measure_that_breaks_its_contract_is_named(values):
    with pytest.raises(LexchainError, match="measure 'given'"):
        run_with(lambda net, a, b: values(a), "dog cat")


def test_work_grows_linearly_with_a_texts_length(index):
    words = [word for word in index.lemmas[::5] if word.isalpha()]
    words = np.array(words)[index.senses(words, "n").lengths() == 1]
    short, long = (run_with(Wup().similarity, " ".join(words[:n]), "sawn(window=5)")[1] for n in (500, 5000))
    assert 4 * 500 < short <= 5 * 500 and long <= 5 * 5000


@pytest.mark.parametrize("spec", ["sawn(pos=noun)", "sawn(window=0)", "concepts(min_df=0)"])
def test_bad_options_are_refused(spec):
    with pytest.raises(LexchainError, match="Option"):
        build(spec)


@pytest.mark.parametrize("spec", ALL)
def test_training_warns_once_when_wordnet_knows_few_words(spec, caplog):
    read, plugin = build(spec)
    with caplog.at_level(logging.WARNING, "lexchain"):
        plugin.fresh().fit(read(["quickly", "happily sang", "lovely dog"]), np.arange(3))
        assert not caplog.messages
        for _ in range(2):
            plugin.fresh().fit(read(["medewerker klantenservice", "verkoper computer"]), np.arange(2))
    assert len(caplog.messages) == 1 and "only 25% of the words" in caplog.messages[0]
