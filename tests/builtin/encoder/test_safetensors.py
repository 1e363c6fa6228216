import json
import shutil
import sys

import numpy as np
import pytest

from lexchain import LexchainError
from lexchain_builtin.encoders.sources import locate_weights


def test_safetensors_give_the_vectors_of_transformers(bert, fitted, corpus):
    import torch
    from transformers import AutoModel

    network, encoder = AutoModel.from_pretrained(bert), fitted(model=bert, precision="float32")
    for text, ids in {"red": [1], "dog blue cat red red": [5, 3, 4, 1, 1]}.items():
        wanted = network(torch.tensor([ids])).last_hidden_state[0].mean(0).detach().numpy()
        np.testing.assert_allclose(encoder.transform(corpus([text]))[0], wanted / np.linalg.norm(wanted), atol=1e-5)


@pytest.fixture
def hub(monkeypatch):
    """A stand-in for the hub: a dict from names to folders."""
    folders = {}
    monkeypatch.setattr("lexchain_builtin.encoders.sources.snapshot", lambda model, *_: folders.get(model))
    return folders


def test_a_converted_model_needs_no_hub_and_no_torch_again(bert, hub, fitted, corpus, tmp_path, restart, monkeypatch):
    hub["some/bert"] = shutil.copytree(bert, tmp_path / ("a" * 40))
    encoder = fitted(model="some/bert")
    wanted = encoder.transform(corpus(["red cat"]))
    shutil.rmtree(hub.pop("some/bert"))
    monkeypatch.setitem(sys.modules, "torch", None)
    restart()
    assert np.array_equal(encoder.transform(corpus(["red cat"])), wanted) and encoder.commit_ == "a" * 40


def test_an_export_is_tuned_from_the_model_that_it_was_made_from(folder, hub, tmp_path):
    for name in ("export", "original"):
        folder(at=hub.setdefault(f"some/{name}", tmp_path / name))
    (tmp_path / "original" / "model.safetensors").touch()
    with pytest.raises(LexchainError, match="has no model.safetensors"):
        locate_weights("some/export", "main")
    (tmp_path / "export" / "config.json").write_text('{"_name_or_path": "some/original"}')
    assert locate_weights("some/export", "main").folder == tmp_path / "original"


def test_converting_names_the_extra_that_it_needs(fitted, folder, tmp_path, monkeypatch):
    folder(at=tmp_path)
    (tmp_path / "model.onnx").rename(tmp_path / "model.safetensors")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(LexchainError, match=r'has no ONNX file.*pip install "\.\[finetune\]"'):
        fitted(model=str(tmp_path))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"num_hidden_layers": 2}, "its weights lack encoder.layer.1"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}, "custom code"),
    ],
)
def test_a_model_that_is_incomplete_or_needs_its_own_code_is_refused(bert, fitted, tmp_path, change, message):
    config = shutil.copytree(bert, tmp_path / "bert") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(LexchainError, match=message):
        fitted(model=str(config.parent))
