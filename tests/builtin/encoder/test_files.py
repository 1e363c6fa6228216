import shlex
import shutil
import socket
import sys
from pathlib import Path

import numpy as np
import pytest

import lexchain
from lexchain import LexchainError, TextClassifier
from lexchain.testing import check

TEXTS, LABELS = ["red cat", "red dog", "blue cat", "blue dog"] * 3, ["r", "r", "b", "b"] * 3


def train(model):
    return TextClassifier(representation=f"encoder(model='{model}')").fit(TEXTS, LABELS)


@pytest.fixture
def no_network(monkeypatch):
    """Call it to refuse every connection and request, and to get the list of attempts."""
    attempts = []

    def refuse(*arguments, **options):
        attempts.append(arguments)
        raise OSError("no network in this test")

    def cut():
        monkeypatch.setattr(socket.socket, "connect", refuse)
        monkeypatch.setattr(socket, "getaddrinfo", refuse)
        for function in ("hf_hub_download", "snapshot_download"):
            monkeypatch.setattr(f"huggingface_hub.{function}", refuse)
        return attempts

    return cut


def test_a_hub_model_is_pinned_and_loads_from_the_cache_alone(minilm, tmp_path, restart, no_network):
    model = train(minilm.model)
    model.save(tmp_path / "model")
    wanted = model.predict_proba(TEXTS)
    assert (tmp_path / "model").stat().st_size < 100_000
    restart()
    attempts, loaded = no_network(), lexchain.load(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(TEXTS), wanted) and not attempts
    assert len(loaded.model_.predictor.representation.commit_) == 40


def test_a_folder_travels_inside_the_model(folder, tmp_path, restart, no_network):
    attempts, path = no_network(), folder()
    model = train(path)
    model.save(tmp_path / "model")
    wanted = model.predict_proba(TEXTS)
    shutil.rmtree(path)
    restart()
    assert np.array_equal(lexchain.load(tmp_path / "model").predict_proba(TEXTS), wanted) and not attempts


def test_a_folder_is_read_again_once_it_has_changed(fitted, folder, corpus, table):
    fitted(model=folder())
    table += 1
    assert np.array_equal(fitted(model=folder()).transform(corpus(["red"]))[0], table[1])


def test_a_changed_file_in_the_hub_cache_is_refused(fitted, folder, corpus, tmp_path, restart, monkeypatch):
    commit = "a" * 40
    cached = Path(folder(at=tmp_path / "models--some--tiny" / "snapshots" / commit))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: cached)
    encoder = fitted(model="some/tiny")
    assert encoder.commit_ == commit
    (cached / "model.onnx").write_bytes((cached / "model.onnx").read_bytes() + b" ")
    restart()
    with pytest.raises(LexchainError, match="model.onnx .* its hash differs"):
        encoder.transform(corpus(["red"]))


def test_a_changed_file_in_the_model_is_refused(fitted, folder, corpus, restart):
    encoder = fitted(model=folder())
    encoder.files_ = encoder.files_ | {"onnx/model.onnx": encoder.files_["onnx/model.onnx"][:-1]}
    restart()
    with pytest.raises(LexchainError, match="its hash differs"):
        encoder.transform(corpus(["red"]))


@pytest.mark.parametrize("field", ["model", "commit_"])
def test_a_saved_name_is_never_a_path(fitted, folder, corpus, restart, no_network, field):
    path = folder()
    encoder, attempts = fitted(model=path), no_network()
    vars(encoder).update({"model": "some/tiny", "commit_": "a" * 40, "files_": {}, field: path})
    restart()
    with pytest.raises(LexchainError, match="hub name and commit"):
        encoder.transform(corpus(["red"]))
    assert not attempts


def test_weights_in_another_file_are_not_read(fitted, folder, table, monkeypatch):
    import onnxruntime

    path = Path(folder(outside="weights.bin"))
    (path / "weights.bin").write_bytes(table.tobytes())
    monkeypatch.chdir(path)
    unguarded = onnxruntime.InferenceSession("model.onnx")
    assert np.array_equal(unguarded.run(None, {"input_ids": np.array([1])})[0], table[[1]])
    with pytest.raises(LexchainError, match="keeps weights in other files"):
        fitted(model=str(path))


def test_what_is_missing_is_named(fitted, folder, tmp_path, no_network):
    with pytest.raises(LexchainError, match="neither a folder nor a model"):
        fitted(model=str(tmp_path / "absent"))
    (Path(folder()) / "model.onnx").unlink()
    with pytest.raises(LexchainError, match="has no onnx/model.onnx or model.safetensors"):
        fitted(model=str(tmp_path / "tiny"))
    no_network()
    with pytest.raises(LexchainError, match="Cannot download the encoder 'some/other'"):
        fitted(model="some/other")


def test_a_missing_extra_prints_its_install_command(cli, write_csv, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    data = write_csv("data.csv", text=TEXTS, label=LABELS)
    result = cli("train", data, "-o", tmp_path / "model", "--representation", "encoder")
    assert result.code == 2 and 'pip install ".[encoder]"' in result.err


def test_conformance(minilm):
    check(minilm.fresh())


def test_the_example_in_the_docs_runs(minilm, cli, tmp_path, monkeypatch):
    """Here, since the test of all pages cannot skip one for want of the extra."""
    root = Path(__file__).parents[3]
    shutil.copytree(root / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    lines = (root / "docs" / "guides" / "encoders.md").read_text("utf-8").splitlines()
    assert [cli(*shlex.split(line)[1:]).code for line in lines if "tickets.lexchain" in line] == [0, 0]
    assert "payment twice this month,billing" in (tmp_path / "coded.csv").read_text("utf-8")
