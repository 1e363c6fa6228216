import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain import wordnet
from lexchain.errors import LexchainError
from lexchain.wordnet.index import INDEX, _read


def test_the_index_is_small_and_carries_its_notice(index):
    assert INDEX.stat().st_size <= 6_000_000
    assert "Princeton University" in INDEX.with_name("LICENSE").read_text()
    assert len(index) == 117_659


def test_the_script_rebuilds_the_index_byte_for_byte(shared, tmp_path):
    script = Path(__file__).parents[2] / "scripts" / "build_wordnet.py"
    subprocess.run([sys.executable, script, shared / "nltk_data/corpora/wordnet.zip", tmp_path], check=True)
    for name in INDEX.name, "LICENSE":
        assert (tmp_path / name).read_bytes() == INDEX.with_name(name).read_bytes()


def test_using_the_index_imports_nothing_heavy():
    code = (
        "import sys; from lexchain import wordnet; wordnet.load().senses(['dog']);"
        "assert not {'nltk', 'numba', 'scipy', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("pos", ["n", "v", "a", "r", "nvar"])
def test_senses_equal_nltks(index, oracle, synsets, dataset, pos):
    words = sorted({word for text in dataset("mr")[0][::6] for word in text.split()})
    words += ["Geese", "axes", "better", "ice_cream", "s", "es", ""]
    found = index.senses(words, pos)
    for row, word in enumerate(words):
        expected = dict.fromkeys(synset for part in pos for synset in oracle.synsets(word, part))
        assert [synsets[sense] for sense in found[row]] == list(expected), word


def test_tables_equal_nltks(index, synsets):
    assert len(synsets) == len(index)
    for sense in range(0, len(index), 61):
        synset = synsets[sense]
        assert index.lexfile_names[index.lexfile[sense]] == synset.lexname()
        assert index.pos[sense] == synset.pos().replace("s", "a")
        assert index.depth[sense] == synset.max_depth() + 1
        assert {index.lemmas[i] for i in index.synonyms[sense]} == set(map(str.lower, synset.lemma_names()))
        parents = synset.hypernyms() + synset.instance_hypernyms()
        assert {synsets[i] for i in index.hypernyms[sense]} == set(parents)
        assert {synsets[i] for i in index.domains[sense]} >= set(synset.topic_domains())
        assert index.sense(index.name(sense)) == sense
        if synset.pos() == "n":
            assert index.name(sense) == synset.name()
            assert index.counts[sense] == sum(lemma.count() for lemma in synset.lemmas())


def test_a_gloss_is_its_definitions_content_words(index):
    # "sloping land (especially the slope beside a body of water)"
    bank = index.sense("bank.n.01")
    words = [index.lemmas[lemma] for lemma in index.gloss_words[bank]]
    assert dict(zip(words, index.gloss_counts[bank], strict=True)) == {"body": 1, "land": 1, "slope": 2, "water": 1}
    assert index.gloss_length[bank] == 5


def test_base_forms_take_the_commonest_reading(index):
    expected = {
        "geese": "goose",
        "was": "be",
        "has": "have",
        "news": "news",
        "boss": "boss",
        "Cars": "car",
        "qwzx": None,
    }
    expected |= {"taped": "tape", "tapped": "tap", "sloping": "slope", "singing": "sing"}
    assert index.base_forms(expected) == list(expected.values())
    assert index.base_forms([]) == []


@given(st.lists(st.text(max_size=6) | st.sampled_from(["dogs", "ran", "ice cream"]), max_size=6))
def test_a_word_is_looked_up_alike_in_any_company(index, words):
    senses, bases = index.senses(words), index.base_forms(words)
    for row, word in enumerate(words):
        assert senses[row].tolist() == index.senses([word])[0].tolist()
        assert (bases[row] is None) == (len(senses[row]) == 0)


def test_threads_may_share_an_index_from_its_first_use(index):
    def work(net):
        senses = net.senses(["banks", "river"]).values
        return net.shared_information(senses, senses[::-1]).tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [wordnet.WordNet(_read)] * 4)) == [work(index)] * 4


def test_tables_are_read_only(index):
    for table in index.counts, index.information, index.depth, *vars(index.hypernyms).values():
        with pytest.raises(ValueError, match="read-only"):
            table[0] = 1


@pytest.mark.parametrize("a, b", [([-1], [0]), ([0], [117_659]), ([2**32], [0]), ([0, 1], [0]), ([0.5], [0])])
def test_bad_sense_ids_are_refused(index, a, b):
    for method in index.shared_information, index.gloss_overlap, lambda a, b: index.best_route(a, b, np.add):
        with pytest.raises(LexchainError):
            method(np.array(a), np.array(b))


def test_bad_look_ups_are_refused(index):
    for name in "bank", "bank.n.00", "bank.n.99", "bank.x.01", "bank..01", "qwzx.n.01":
        with pytest.raises(LexchainError, match="no sense"):
            index.sense(name)
    with pytest.raises(LexchainError, match="part of speech"):
        index.senses(["dog"], "noun")
    with pytest.raises(LexchainError, match="many words"):
        index.senses("dog")
