import json
import logging

import numpy as np
import pytest

from lexchain.data.dataset import Dataset
from lexchain.data.texts import Texts
from lexchain.errors import LexchainError
from lexchain.gate.target import Target
from lexchain.model import fitting
from lexchain.model.fitting import train
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.tasks.search import plan_chain

REGISTRY = Registry()


def choose_chain(registry, texts, labels, chain="auto", **options):
    return plan_chain(registry, chain, **options).run(Dataset.of(texts, labels))


@pytest.fixture(scope="module")
def choice(example):
    return choose_chain(REGISTRY, *example, effort="low")


def test_the_printed_text_is_the_winners_chain_file(choice, tmp_path):
    (tmp_path / "kept.toml").write_text(choice.to_toml())
    assert Chain.resolve(REGISTRY, tmp_path / "kept.toml") == choice.chain
    assert json.loads(json.dumps(choice.to_dict()))["tried"][0]["chain"] == choice.chain.model_dump()


def test_the_result_depends_on_neither_row_order_nor_threads(choice, example, monkeypatch):
    monkeypatch.setenv("LEXCHAIN_THREADS", "3")
    assert choose_chain(REGISTRY, *(column[::-1] for column in example), effort="low") == choice


def test_each_effort_adds_candidates_and_only_an_encoder_brings_one_in():
    low, medium, high = (plan_chain(REGISTRY, "auto", effort=e).candidates for e in ("low", "medium", "high"))
    assert low[0] == Chain.resolve(REGISTRY)
    assert set(low) < set(medium) < set(high)
    assert not any("encoder" in chain.representation for chain in high)
    added = set(plan_chain(REGISTRY, "auto", effort="high", encoder="my models/a(1)b").candidates) - set(high)
    assert added
    assert all('encoder(model="my models/a(1)b")' in chain.representation for chain in added)


def test_a_fixed_slot_holds_in_every_candidate():
    slots = {"classifier": "logreg", "stemmer": None}
    chains = plan_chain(REGISTRY, "auto", slots, {"reliability": "meta"}, also=["cber"]).candidates
    assert {(chain.classifier, chain.reliability) for chain in chains} == {("logreg", "meta")}
    assert len(set(chains)) == len(chains) > 2
    assert chains[-1].stemmer == "wordnet"


def test_an_added_chain_wins_where_it_is_best(tmp_path):
    labels = np.random.default_rng(0).integers(0, 2, 80)
    texts = [f"word{n} and more{'.,'[label]}" for n, label in enumerate(labels)]
    (tmp_path / "marks.toml").write_text('tokenizer = "whitespace"')
    found = choose_chain(REGISTRY, texts, labels, effort="low", also=[tmp_path / "marks.toml"])
    assert found.chain.tokenizer == "whitespace"


def test_several_codes_are_searched_by_f1_with_their_context(tmp_path):
    # Only the characters tell the rare code, and a row that has it is wrong either way, so accuracy would not see it.
    random, rows = np.random.default_rng(0), range(300)
    texts = [f"{'zzzz' * (n % 3 == 0)}word{n} and more" for n in rows]
    codes = [["all", f"desk{n % 2}", *(["rare", f"noise{random.integers(20)}"] * (n % 3 == 0))] for n in rows]
    (tmp_path / "mine.toml").write_text('candidates = [{representation = "bow"}, {representation = "chars"}]')
    search = plan_chain(REGISTRY, tmp_path / "mine.toml")
    texts = Texts(texts, {"desk": [f"d{n % 2}" for n in rows]})
    model = train(search, REGISTRY, Dataset.of(texts, codes))
    assert model.chain.representation == "chars + 0.5*context" and "macro F1" in search.choice.to_toml()
    assert model.predict(Texts(["word and more"], {"desk": ["d1"]})) == [["all", "desk1"]]


def test_a_failed_candidate_is_reported(example, tmp_path):
    listing = '[[candidates]]\nrepresentation = "bow(min_df=999)"\n[[candidates]]\nrepresentation = "bow"'
    (tmp_path / "mine.toml").write_text(f'classifier = "nb"\n{listing}')
    found = choose_chain(REGISTRY, *example, chain=tmp_path / "mine.toml")
    assert (found.chain.representation, found.chain.classifier) == ("bow", "nb")
    assert "failed" in found.to_toml() and "leaves no features" in found.to_toml()


def test_the_search_never_sees_a_row_that_is_set_aside(example, monkeypatch):
    search = plan_chain(REGISTRY, "auto", {"representation": "bow"}, effort="low")
    monkeypatch.setattr(fitting, "PLENTY", 100)
    model = train(search, REGISTRY, Dataset.of(*example), target=Target(0.3))
    assert search.choice.rows == model.rows < len(example[0])
    assert model.chain == search.choice.chain


@pytest.mark.parametrize("texts", [["yes", "no"], ["same", "same"], ["yes", "no", "yes", ""]])
def test_with_too_few_rows_to_compare_the_default_wins(texts):
    found = choose_chain(REGISTRY, texts, np.arange(len(texts)) % 2, effort="low")
    assert found.chain == Chain.resolve(REGISTRY)


def test_candidates_give_no_notices_but_a_chosen_chain_does(caplog):
    texts, labels = (
        [f"ziekenverzorgster{n % 2} afdeling{n} {'hotel' * (n % 3 == 0)}" for n in range(40)],
        np.arange(40) % 2,
    )
    with caplog.at_level(logging.WARNING, "lexchain"):
        choose_chain(REGISTRY, texts, labels, effort="low")
        assert not caplog.records
        train(Chain.resolve(REGISTRY, None, {"representation": "wvtf + concepts"}), REGISTRY, Dataset.of(texts, labels))
    assert "WordNet knows only" in caplog.text


@pytest.mark.parametrize(
    ("chain", "options", "message"),
    [
        ("auto", {"effort": "hihg"}, "Did you mean 'high'"),
        ("auto", {"also": ["nothing"]}, "Unknown preset"),
        ("auto", {"encoder": "a/b", "slots": {"representation": "bow"}}, "no place for an encoder"),
        (None, {"effort": "low"}, "Set the chain to auto"),
    ],
)
def test_bad_options_fail_before_any_work(chain, options, message):
    with pytest.raises(LexchainError, match=message):
        plan_chain(REGISTRY, chain, **options)
