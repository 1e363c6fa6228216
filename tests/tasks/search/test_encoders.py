"""Which encoders a search tries, with stand-ins that need no download."""

import zlib

import numpy as np
import pytest

from lexchain.data.dataset import Dataset
from lexchain.errors import LexchainError
from lexchain.plugin import Classifier, Representation
from lexchain.registry.registry import Registry
from lexchain.tasks.search import candidates, plan_chain
from lexchain.tasks.search.language import language_of

LISTING = """
encoder = "pretend(model={model})"
representation = "wvtf"
encoders = [
    { model = "blind", language = "english" },
    { model = "keen", prefix = "q: ", language = "english" },
    { model = "gone", language = "english" },
    { model = "polyglot", language = "other" },
]
candidates = [
    {},
    { representation = "bow", language = "other" },
    { representation = "wvtf + {encoder}" },
    { classifier = "tuned({options})", effort = "high", needs = ["json"] },
    { classifier = "nb", needs = ["json", "no_such_library"] },
]
"""
FITS = []


def secret(text):
    return zlib.crc32(text.encode()) % 2


class Pretend(Representation):
    model: str
    prefix: str = ""

    def transform(self, corpus):
        if self.model == "gone":
            raise LexchainError("No such model.")
        return np.eye(2)[[secret(text) if self.model == "keen" else 0 for text in corpus.texts]]


class Tuned(Classifier):
    costly = True
    model: str
    prefix: str = ""

    def fit(self, features, labels):
        FITS.append((self.model, self.prefix, len(labels)))

    def scores(self, features):
        return np.eye(2)[[secret(text) for text in features.texts]]


REGISTRY = Registry.with_plugins([Pretend, Tuned])


@pytest.fixture
def search(tmp_path):
    FITS.clear()
    (tmp_path / "mine.toml").write_text(LISTING)
    return lambda rows, **options: plan_chain(REGISTRY, tmp_path / "mine.toml", **options).run(rows)


def test_encoders_are_picked_by_the_language_and_only_the_best_is_tuned(search, example, caplog):
    choice = search(Dataset.of(example[0], list(map(secret, example[0]))), encoder="auto", effort="high")
    assert choice.chain.representation == 'wvtf + pretend(model=keen, prefix="q: ")'
    assert [fit[:2] for fit in FITS] == [("keen", "q: ")] and "goes on without pretend(model=gone)" in caplog.text
    assert len(choice.tried) == 4 and "polyglot" not in choice.to_toml()


def test_a_costly_classifier_is_tried_once_on_few_rows_and_in_a_blend(search, example, tmp_path, monkeypatch):
    monkeypatch.setattr("lexchain.tasks.search.search.COSTLY_ROWS", 50)
    (tmp_path / "mine.toml").write_text(f'blend = "ensemble({{classifiers}}, weights=[1, 9])"{LISTING}')
    choice = search(Dataset.of(example[0], list(map(secret, example[0]))), encoder="blind", effort="high")
    assert choice.chain.classifier == "ensemble(members=[svm, tuned(model=blind)], weights=[1, 9])"
    assert FITS == [("blind", "", 50)]


def test_other_languages_get_their_own(search):
    texts = [f"de {word} werkt niet sinds week {n}" for n in range(10) for word in ("verwarming", "deurbel")]
    tried = search(Dataset.of(texts, [0, 1] * 10), encoder="auto").tried
    assert {entry.chain.representation for entry in tried} == {"wvtf", "bow", "wvtf + pretend(model=polyglot)"}


def test_with_no_row_to_score_the_encoder_is_taken(search, example):
    rows = Dataset.of(*example, train_only=np.ones(270))
    assert search(rows, encoder=["blind", "keen"]).chain.representation == "wvtf + pretend(model=blind)"
    assert search(rows).chain.representation == "wvtf" and "nothing to compare" in search(rows).to_toml()


def test_a_named_encoder_that_fails_stops_the_search(search, example):
    with pytest.raises(LexchainError, match="No such model"):
        search(Dataset.of(*example), encoder=["keen", "gone"])


def test_when_no_picked_encoder_works_there_is_one_error_and_no_notice(search, example, monkeypatch, caplog):
    def fail(self, corpus):
        raise LexchainError("No such extra.")

    monkeypatch.setattr(Pretend, "transform", fail)
    with pytest.raises(LexchainError, match="No such extra"):
        search(Dataset.of(*example), encoder="auto")
    assert "goes on" not in caplog.text


@pytest.mark.parametrize(("entries", "message"), [("[]", "to pick from"), ('[{model = "a"}]', "its language")])
def test_a_list_without_sound_encoders_cannot_pick_one(tmp_path, entries, message):
    (tmp_path / "mine.toml").write_text(
        f'encoder = "pretend(model={{model}})"\nencoders = {entries}\ncandidates = [{{}}]'
    )
    with pytest.raises(LexchainError, match=message):
        plan_chain(REGISTRY, tmp_path / "mine.toml", encoder="auto")


def test_the_built_in_list_tunes_only_with_the_extra_and_knows_a_models_prefix(monkeypatch):
    def classifiers(**options):
        return {chain.classifier for chain in plan_chain(REGISTRY, "auto", **options).candidates}

    tuned, options = 'finetune(model=intfloat/e5-small-v2, prefix="query: ")', {"encoder": "intfloat/e5-small-v2"}
    monkeypatch.setattr(candidates, "find_spec", lambda name: True)
    assert tuned in classifiers(effort="high", **options) - classifiers(**options) - classifiers(effort="high")
    monkeypatch.setattr(candidates, "find_spec", lambda name: None)
    assert tuned not in classifiers(effort="high", **options)


def test_a_plain_chain_takes_every_named_encoder_or_searches_for_one(tmp_path):
    slots = {"representation": "bow"}
    chain = plan_chain(REGISTRY, None, slots, encoder=["a/b", "pretend(model=x)"])
    assert chain.representation == "bow + 2*encoder(model=a/b) + 2*pretend(model=x)"
    assert str(tmp_path) in plan_chain(REGISTRY, None, slots, encoder=tmp_path).representation
    picked = plan_chain(REGISTRY, None, slots, encoder="auto").candidates
    assert len(picked) == 3 and all(chain.representation.count("+") == 1 for chain in picked)


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["My parcel never arrived", "too expensive!!", "N/A"], "english"),
        (["Le service client est trop lent", "la livraison arrive en retard", "prix élevé"], "other"),
        (["送货太慢了", "доставка слишком медленная"], "other"),
        (["123", ""], "other"),
    ],
)
def test_english_is_told_from_other_languages(texts, language):
    assert language_of(texts) == language
