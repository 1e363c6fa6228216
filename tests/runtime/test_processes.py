"""A fitted model in other processes, and in a Python whose surroundings are odd."""

import multiprocessing
import pickle
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest

from lexchain import LexchainError, TextClassifier
from lexchain.runtime.scheduler import pack

CHAINS = [
    {"max_error": 0.4},
    {"representation": "bow + pairs + opening + so_pmi", "classifier": "ensemble([knn, nb, logreg])"},
    {"chain": "cber"},
]


@pytest.mark.parametrize("options", CHAINS, ids=str)
def test_a_memory_mapped_model_gives_its_answers(example, tmp_path, options):
    texts, labels = example
    model = TextClassifier(**options).fit(texts, labels)
    expected = model.decide(texts)
    joblib.dump(model, tmp_path / "model")
    assert joblib.load(tmp_path / "model", mmap_mode="r").decide(texts).equals(expected)


def test_a_model_works_in_joblib_workers(example):
    texts, labels = example
    model = TextClassifier().fit(texts, labels)
    expected = model.predict(texts)
    halves = joblib.Parallel(2, max_nbytes=0)(joblib.delayed(model.predict)(half) for half in (texts[:9], texts[9:]))
    assert np.array_equal(np.concatenate(halves), expected)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("options", [{}, {"tokenizer": "regex"}, {"representation": "so_pmi"}], ids=str)
def test_a_forked_pool_works_or_says_why_not(example, options):
    texts, labels = example
    model = TextClassifier(**options).fit(texts, labels)
    expected = model.decide(texts)["predicted"].to_list()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pending = pool.apply_async(model.predict, [texts])
        if options:
            with pytest.raises(LexchainError, match="spawn"):
                pending.get(60)
        else:
            assert pending.get(60).tolist() == expected


def test_what_is_sent_to_workers_names_no_kind_of_path():
    packed = pack({"lexicon": Path("lists", "mine.txt")})
    assert type(Path()).__name__.encode() not in packed
    assert pickle.loads(packed) == {"lexicon": Path("lists/mine.txt")}


def test_a_path_object_or_a_damaged_package_stops_nothing(python, tmp_path, tickets):
    for name, content in {"a": b"no section", "b": b"[console_scripts]\nno value", "c": b"\xff\xfe[x]"}.items():
        (tmp_path / f"{name}-1.dist-info").mkdir()
        (tmp_path / f"{name}-1.dist-info/METADATA").write_text(f"Name: {name}\nVersion: 1")
        (tmp_path / f"{name}-1.dist-info/entry_points.txt").write_bytes(content)
    script = """
import pathlib, sys
sys.path.insert(0, pathlib.Path("."))
import lexchain
lexchain.TextClassifier(stemmer="porter").fit(["a b", "c d", "a e", "c f"], ["x", "y"] * 2).save("model")
print(*lexchain.load("model").decide(["c"])["predicted"])
"""
    done = python("-c", script, site=tmp_path, cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("y\n", "")
    done = python("-m", "lexchain", "predict", "model", tickets, site=tmp_path, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
