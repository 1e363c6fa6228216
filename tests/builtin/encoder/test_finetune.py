import shlex
import shutil
import sys

import numpy as np
import pytest

from lexchain import LexchainError, TextClassifier
from lexchain.plugin import Features
from lexchain.testing import check
from lexchain_builtin.classifiers.finetune import Finetune
from lexchain_builtin.encoders.examples import Examples

WORDS = ["red", "green", "blue", "cat", "dog"]


def sentences(count, seed=0):
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(WORDS, random.integers(3, 8))) for _ in range(count)]


def given(texts):
    return Features(Features.of(np.ones((len(texts), 1))).blocks, texts)


def starts_with_a_colour(texts):
    return np.array([text.split()[0] in ("red", "green") for text in texts], int)


@pytest.fixture
def tuned(bert):
    def fit(texts, labels, weights=None, seed=0, **options):
        classifier = Finetune(**{"model": bert, "rate": 0.01} | options)
        classifier.seed = seed
        classifier.fit(given(texts), np.asarray(labels), weights)
        return classifier

    return fit


@pytest.mark.parametrize("bfloat16", [False, True])
def test_it_learns_what_the_frozen_network_cannot_tell(tuned, bfloat16, monkeypatch):
    monkeypatch.setattr("lexchain_builtin.encoders.head.has_bfloat16", lambda device: bfloat16)
    texts, new = sentences(300), sentences(200, seed=1)

    def accuracy(**options):
        scores = tuned(texts, starts_with_a_colour(texts), **options).scores(given(new))
        return (scores.argmax(1) == starts_with_a_colour(new)).mean()

    assert accuracy(epochs=1, rate=1e-9) < 0.85 and accuracy(epochs=5) > 0.97


def test_it_goes_on_only_while_rows_set_aside_gain(tuned):
    texts = sentences(800)
    noise = np.random.default_rng(0).integers(2, size=len(texts))
    assert tuned(texts, starts_with_a_colour(texts), rate=0.002).epochs_ > 3 >= tuned(texts, noise, rate=0.002).epochs_


def test_several_codes_are_each_above_zero_for_yes(tuned):
    def codes(texts):
        return np.array([[word in text for word in ("red", "dog", "absent")] for text in texts])

    texts, new = sentences(300), sentences(100, seed=1)
    assert ((tuned(texts, codes(texts), epochs=6).scores(given(new)) > 0) == codes(new)).all(axis=1).mean() > 0.95


def test_weights_set_the_odds_of_a_text_with_two_labels(tuned):
    texts, labels = ["red cat", "red cat", "blue dog", "blue dog"] * 8, [0, 1] * 16
    classifier = tuned(texts, labels, np.array([3.0, 1, 1, 4] * 8), epochs=60, rate=0.002, precision="float32")
    np.testing.assert_allclose(np.exp(np.diff(classifier.scores(given(texts[1:3]))))[:, 0], [1 / 3, 4], rtol=0.2)


def test_scores_depend_on_the_seed_but_on_neither_threads_nor_batch(tuned, restart, monkeypatch):
    texts, new = sentences(70), [*sentences(30, seed=1), "", "dog " * 40]

    def fit(threads, seed):
        monkeypatch.setenv("LEXCHAIN_THREADS", threads)
        restart()
        return tuned(texts, starts_with_a_colour(texts), seed=seed)

    together, again = fit("3", 0).scores(given(new)), fit("1", 0)
    assert np.array_equal(together, np.vstack([again.scores(given([text])) for text in new]))
    assert not np.allclose(together, fit("1", 1).scores(given(new)))


@pytest.mark.parametrize("pooling", ["mean", "cls", "max", "last"])
def test_the_saved_network_scores_as_the_trained_one_did(tuned, pooling, monkeypatch):
    from lexchain_builtin.encoders.tuning import Tuner

    tuners, run = [], Tuner.run
    monkeypatch.setattr("lexchain_builtin.encoders.head.has_bfloat16", lambda device: False)
    monkeypatch.setattr(Tuner, "run", lambda self, epochs: tuners.append(self) or run(self, epochs))
    texts = sentences(20)
    classifier = tuned(texts, np.arange(20) % 3, pooling=pooling, precision="float32", prefix="cat ")
    padded = tuners[0].scorer([[WORDS.index(word) + 1 for word in f"cat {text}".split()] for text in texts])
    np.testing.assert_allclose(classifier.scores(given(texts)), padded.detach().numpy(), atol=1e-3)


def test_predicting_needs_neither_torch_nor_the_folder(bert, write_csv, modules_after, tmp_path):
    folder, texts = shutil.copytree(bert, tmp_path / "bert"), ["red cat", "red dog", "blue cat", "blue dog"] * 5
    model = TextClassifier(classifier=Finetune(model=str(folder))).fit(texts, [text.split()[0] for text in texts])
    model.save(tmp_path / "model")
    shutil.rmtree(folder)
    loaded = modules_after("predict", tmp_path / "model", write_csv("new.csv", text=texts), "-o", tmp_path / "out.csv")
    assert "onnxruntime" in loaded and not loaded & {"torch", "transformers", "huggingface_hub"}
    assert (tmp_path / "out.csv").read_text("utf-8").count("blue dog,blue") == 5


def test_listing_the_plugins_imports_no_network_library(modules_after):
    assert not modules_after("plugins") & {"torch", "transformers", "onnx", "onnxruntime"}


def test_a_missing_extra_prints_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(LexchainError, match=r'pip install "\.\[finetune\]"'):
        Finetune().fit(given(["red", "blue"]), np.arange(2))


def test_conformance(bert):
    check(Finetune(model=bert, epochs=1))


@pytest.mark.parametrize("seed", range(3))
def test_rows_set_aside_share_no_text_and_take_no_whole_class(seed):
    random = np.random.default_rng(seed)
    tokens = [[number] for number in random.integers(1500, size=3000)]
    labels, weights = np.r_[np.arange(300), np.zeros(2700, int)], np.r_[np.ones(2900), np.zeros(100)]
    examples = Examples(tokens, labels, weights)
    rows, aside = examples.split(random)
    assert sorted([*rows, *aside]) == list(range(2900)) and 100 < len(aside) < 400
    assert not {tokens[row][0] for row in rows} & {tokens[row][0] for row in aside}
    assert len(set(labels[rows])) == 300
    assert sorted(np.concatenate(examples.batches(rows, random))) == list(rows)


def test_the_example_in_the_docs_runs(bert, cli, pytestconfig, tmp_path, monkeypatch):
    """With the tiny network in place of the default one."""
    shutil.copytree(pytestconfig.rootpath / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    page = (pytestconfig.rootpath / "docs" / "guides" / "finetuning.md").read_text("utf-8")
    lines = page.replace("--classifier finetune", f"--classifier \"finetune(model='{bert}')\"").splitlines()
    assert [cli(*shlex.split(line)[1:]).code for line in lines if "tickets.lexchain" in line] == [0, 0]
    assert "payment twice this month," in (tmp_path / "coded.csv").read_text("utf-8")


def test_a_promise_on_several_weighted_codes_costs_one_fit(bert, monkeypatch):
    fits, fit = [], Finetune.fit
    monkeypatch.setattr(Finetune, "fit", lambda *given, **named: fits.append(named) or fit(*given, **named))
    texts = sentences(250)
    codes = [[word for word in ("red", "dog") if word in text] for text in texts]
    model = TextClassifier(classifier=Finetune(model=bert, rate=0.01, epochs=6), max_error=0.2)
    model.fit(texts, codes, sample_weight=1 + np.arange(250) % 2)
    assert len(fits) == 1 and fits[0]["weights"].std() > 0
    assert [sorted(found) for found in model.predict(["cat red red", "red dog dog"])] == [["red"], ["dog", "red"]]


def test_only_the_top_six_layers_of_a_deep_network_learn(bert):
    from transformers import AutoConfig, AutoModel

    from lexchain_builtin.encoders.head import Scorer

    network = Scorer(
        AutoModel.from_config(AutoConfig.from_pretrained(bert, num_hidden_layers=8)), "mean", 2, False
    ).network
    learning = {tuple(name.split(".")[:3]) for name, weights in network.named_parameters() if weights.requires_grad}
    assert learning == {("encoder", "layer", str(layer)) for layer in range(2, 8)}
