import inspect

import numpy as np
import pytest

from lexchain import LexchainError, TextClassifier, TextFeatures, load, plugin
from lexchain.data.dataset import Dataset
from lexchain.model.fitting import train
from lexchain.plugin import Representation, Stemmer, Tokenizer
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry


class Seeded(Tokenizer):
    def tokenize(self, texts):
        return [[*text.split(), f"t{self.seed}"] for text in texts]


class Marked(Stemmer):
    def stem(self, words):
        return [f"{word}s{self.seed}" for word in words]


class Lengths(Representation):
    def fit(self, corpus, labels):
        self.unit_ = 10

    def transform(self, corpus):
        return np.array([[len(text) / self.unit_, text.count("e")] for text in corpus.texts]).reshape(-1, 2)

    def column_names(self):
        return np.array(["letters", "e"])


def test_tokenizers_and_stemmers_get_the_seed():
    transformer = TextFeatures(tokenizer=Seeded, stemmer=Marked, representation="bow", seed=7).fit(["a"])
    assert list(transformer.get_feature_names_out()) == ["as7", "t7s7"]


def test_column_names_may_be_an_array_under_a_sum():
    names = TextFeatures(representation=Lengths() + "bow").fit(["a"]).get_feature_names_out()
    assert list(names) == ["lengths:letters", "lengths:e", "bow:a"]


def test_top_never_names_a_class_that_training_did_not_see(example):
    rows, registry = Dataset.of(*example), Registry()
    model = train(Chain.resolve(registry), registry, rows.take(np.flatnonzero(rows.targets > 0)))
    ranked = model.decide(rows.texts, top=6).others
    assert 0 not in ranked and (ranked[:, -1] == -1).all()
    with pytest.raises(LexchainError, match="at least 1"):
        model.decide(rows.texts, top=0)


def test_an_ensemble_asks_any_member_what_it_can_take(example):
    signed = "wvtf + sklearn(HashingVectorizer(n_features=64))"
    model = TextClassifier(representation=signed, classifier="ensemble([svm, sklearn(MultinomialNB)])").fit(*example)
    assert model.model_.predictor.classifier.blocks_ == [[0, 1], [0]]


def test_a_plugin_migrates_its_old_state(example, tmp_path):
    old = TextClassifier(representation=Lengths).fit(*example)
    old.save(tmp_path / "model")

    def migrate(cls, version, options, state):
        state["factor_"] = 1 / state.pop("unit_")

    def transform(self, corpus):
        return np.array([[len(text) * self.factor_, text.count("e")] for text in corpus.texts])

    later = {"state_version": 2, "transform": transform}
    with pytest.raises(LexchainError, match="holds version 1 .* reads version 2"):
        load(tmp_path / "model", [type("Lengths", (Representation,), later)])
    new = load(tmp_path / "model", [type("Lengths", (Representation,), later | {"migrate": classmethod(migrate)})])
    assert new.decide(example[0]).equals(old.decide(example[0]))


@pytest.mark.parametrize("name", [name for name in plugin.__all__ if inspect.isclass(getattr(plugin, name))])
def test_every_member_that_a_built_in_uses_is_in_the_reference(name, pytestconfig):
    owner, root = getattr(plugin, name), pytestconfig.rootpath
    members = {member for member in [*vars(owner), *getattr(owner, "__annotations__", ())] if member[0] != "_"}
    source = "".join(path.read_text("utf-8") for path in root.glob("plugins/**/*.py"))
    reference = (root / "docs" / "reference" / "plugins.md").read_text("utf-8")
    quoted = " ".join(reference.replace("```", "").split("`")[1::2])
    assert [member for member in members if f".{member}" in source and member not in quoted] == []
