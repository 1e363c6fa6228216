import json
import math
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from lexchain import LexchainError, TextClassifier
from lexchain_builtin.encoders import cache as vector_cache
from lexchain_builtin.encoders.network import Network


def formulas(weights_file, ids):
    """all-MiniLM-L6-v2 by the formulas of BERT, from the original weights."""
    raw = np.memmap(weights_file, np.uint8, "r")
    start = 8 + int(raw[:8].view("<u8")[0])
    header = json.loads(bytes(raw[8:start]))

    def get(name):
        first, last = header[name]["data_offsets"]
        return raw[start + first : start + last].view("<f4").reshape(header[name]["shape"])

    def dense(x, name):
        return x @ get(f"{name}.weight").T + get(f"{name}.bias")

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * get(f"{name}.LayerNorm.weight") + get(f"{name}.LayerNorm.bias")

    rows = {"word": ids, "position": range(len(ids)), "token_type": [0]}
    x = norm(sum(get(f"embeddings.{k}_embeddings.weight")[list(v)] for k, v in rows.items()), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(6)):
        q, k, v = (
            dense(x, f"{layer}.attention.self.{part}").reshape(-1, 12, 32).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attention = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(32))
        mixed = (attention / attention.sum(2, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
        x = norm(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = norm(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x.mean(0) / np.linalg.norm(x.mean(0))


def test_minilm_agrees_with_the_original_weights(minilm, fitted, corpus):
    from huggingface_hub import hf_hub_download

    original = "sentence-transformers/all-MiniLM-L6-v2"
    weights = hf_hub_download(original, "model.safetensors")
    vocabulary = Path(hf_hub_download(original, "vocab.txt")).read_text("utf-8").split("\n")
    exact = fitted(model=minilm.model, precision="float32")
    for text in ("This is an example sentence", "Each sentence is converted", ""):
        ids = [vocabulary.index(token) for token in ["[CLS]", *text.lower().split(), "[SEP]"]]
        wanted = formulas(weights, ids)
        np.testing.assert_allclose(exact.transform(corpus([text]))[0], wanted, atol=2e-6)
        assert 0.97 < minilm.transform(corpus([text]))[0] @ wanted < 0.99999


@pytest.mark.parametrize(("outlier", "precision"), [(1, "int8"), (1000, "float32")])
def test_int8_is_the_default_only_where_it_keeps_the_vectors(fitted, folder, table, outlier, precision, monkeypatch):
    monkeypatch.setattr("lexchain_builtin.encoders.precision.PROBES", ["red", "green", "blue", "cat"])
    table[:, 0] = outlier
    assert fitted(model=folder(matrix=np.eye(4, dtype=np.float32))).recipe_["precision"] == precision


@pytest.mark.parametrize("opset", [11, 18])
def test_int8_rounds_each_token_and_each_column_by_its_own_scale(fitted, folder, corpus, table, opset):
    table *= np.array([[1], [1e-3], [1e3], [0], [1], [1]], np.float32)
    matrix = (np.random.default_rng(0).normal(size=(4, 3)) * [1, 100, 0]).astype(np.float32)

    def rounded(values, steps, axis):
        step = np.abs(values).max(axis, keepdims=True) / steps + 1e-30
        return np.rint(values / step) * step

    encoder = fitted(model=folder(matrix=matrix, opset=opset), precision="int8")
    vectors = encoder.transform(corpus(["red", "green", "blue"]))
    np.testing.assert_allclose(vectors, rounded(table[1:4], 127, 1) @ rounded(matrix, 63, 0), 1e-3)


def test_an_export_takes_its_length_from_the_model_that_it_was_made_from(minilm, corpus):
    def reads_word(number):
        cat, dog = minilm.transform(corpus(["red " * (number - 1) + last for last in ("cat", "dog")]))
        return not np.array_equal(cat, dog)

    assert reads_word(254) and not reads_word(255)  # 256, less [CLS] and [SEP]


def test_a_vector_depends_on_neither_batch_nor_threads(minilm, corpus, example, restart, monkeypatch):
    texts = [*example[0][:120], "", " ", "a", "b", "\ud800", "很好", "long " * 300]
    restart()
    monkeypatch.setenv("LEXCHAIN_THREADS", "3")
    together = minilm.transform(corpus(texts))
    restart()
    monkeypatch.setenv("LEXCHAIN_THREADS", "1")
    assert np.array_equal(together, np.vstack([minilm.transform(corpus([text])) for text in texts]))


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ("mean_tokens", lambda rows: rows.mean(0)),
        ("cls_token", lambda rows: rows[0]),
        ("max_tokens", lambda rows: rows.max(0)),
        ("lasttoken", lambda rows: rows[-1]),
    ],
)
@pytest.mark.parametrize("last_steps", [(), ("Normalize",)])
def test_the_declared_recipe_is_followed(fitted, folder, corpus, table, pooling, pool, last_steps):
    encoder = fitted(model=folder(pooling, ("Transformer", "Pooling", *last_steps), length=3))
    wanted = pool(table[[1, 4, 3]])
    wanted = wanted / np.linalg.norm(wanted) if last_steps else wanted
    np.testing.assert_allclose(encoder.transform(corpus(["red cat blue dog", ""])), [wanted, 0 * wanted], 1e-5)


def test_options_override_what_is_declared(fitted, folder, corpus, table):
    encoder = fitted(model=folder("cls_token"), pooling="mean", max_tokens=3, prefix="dog ")
    np.testing.assert_allclose(encoder.transform(corpus(["red cat blue"]))[0], table[[5, 1, 4]].mean(0), 1e-5)


def test_a_folder_that_declares_nothing_gets_the_unit_mean_and_a_notice(fitted, folder, corpus, table, caplog):
    vector, total = fitted(model=folder(None)).transform(corpus(["red cat"]))[0], table[1] + table[4]
    np.testing.assert_allclose(vector, total / np.linalg.norm(total), 1e-5)
    assert "declares no pooling" in caplog.text


@pytest.fixture
def encoded(monkeypatch):
    """How often each text, as token ids, went through a network."""
    seen, run = [], Network._run

    def counting(self, tokens):
        seen.extend(map(tuple, tokens))
        return run(self, tokens)

    monkeypatch.setattr(Network, "_run", counting)
    return seen


def numbered(count):
    return [" ".join(("red", "blue")[int(bit)] for bit in f"{number:b}") for number in range(count)]


def test_each_text_is_encoded_once_for_all_folds_and_chains(fitted, folder, encoded, monkeypatch):
    monkeypatch.setenv("LEXCHAIN_THREADS", "3")
    monkeypatch.setattr(vector_cache, "SPARE_ROWS", 10)
    spec, texts = f"encoder(model='{folder()}')", numbered(300) * 2
    fitted(model=folder())
    encoded.clear()
    for representation in (spec, f"wvtf + {spec}"):
        TextClassifier(representation=representation).fit(texts, [0, 1] * 300).predict(texts)
    assert Counter(Counter(encoded).values()) == {1: 300}


def test_a_thread_waits_for_a_text_that_another_is_encoding():
    cache, begun, finish = vector_cache.VectorCache(), threading.Event(), threading.Event()

    def slow(keys):
        begun.set()
        finish.wait(30)
        return np.array([[1.0]])

    with ThreadPoolExecutor(1) as pool:
        pool.submit(cache.fill, [b"a"], slow)
        begun.wait(30)
        places = cache.fill([b"a", b"b"], lambda keys: np.full((len(keys), 1), 2.0))
        finish.set()
    assert [batch.result()[row, 0] for batch, row in places.values()] == [1, 2]


def test_an_interrupted_batch_is_tried_again():
    def interrupted(keys):
        raise KeyboardInterrupt

    cache = vector_cache.VectorCache()
    with pytest.raises(KeyboardInterrupt):
        cache.fill([b"a"], interrupted)
    assert cache.find([b"a"]) == {}


def test_predicting_does_not_grow_the_cache(fitted, folder, corpus, table, monkeypatch):
    monkeypatch.setattr(vector_cache, "SPARE_ROWS", 10)
    encoder, texts = fitted(model=folder()), numbered(500)
    wanted = [table[[1 if word == "red" else 3 for word in text.split()]].mean(0) for text in texts]
    np.testing.assert_allclose(encoder.transform(corpus(texts)), wanted, atol=1e-6)
    assert len(encoder._network().vectors._places) == 10 + 2 * 2


@pytest.mark.parametrize(
    ("made", "options", "message"),
    [
        ({"mixes_rows": True}, {}, "another vector in another batch"),
        ({"steps": ("Transformer", "Pooling", "Dense")}, {}, "cannot run: Dense"),
        ({"pooling": "weightedmean_tokens"}, {}, "Set pooling"),
        ({}, {"max_tokens": 600}, "512 tokens at most"),
    ],
)
def test_an_encoder_that_would_give_wrong_vectors_is_refused(fitted, folder, made, options, message):
    with pytest.raises(LexchainError, match=message):
        fitted(model=folder(**made), **options)
