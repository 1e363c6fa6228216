"""What a release saved keeps opening, with the same answers. scripts/pin_release.py made these files."""

from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lexchain

MODELS = sorted(Path(__file__).parent.glob("*/*.lexchain"))
SAMPLES = sorted(Path(__file__).parent.glob("*/margin-sample.csv"))


def name_of(path):
    return f"{path.parent.name}/{path.stem}"


def assert_answers(model, answers):
    expected = pl.read_csv(answers).drop("id", strict=False)
    found = model.decide(expected["text"], top=1 + ("predicted_2" in expected))
    assert_frame_equal(found, expected.drop("text"), abs_tol=2e-4)


@pytest.mark.parametrize("path", MODELS, ids=name_of)
def test_a_model_gives_its_answers_also_once_saved_again(path, tmp_path, request):
    if path.stem == "encoder":
        request.getfixturevalue("hub_encoder")
    plugins = [path.with_name("endings.py")]
    model = lexchain.load(path, plugins)
    assert_answers(model, path.with_suffix(".csv"))
    model.save(tmp_path / "again")
    assert_answers(lexchain.load(tmp_path / "again", plugins), path.with_suffix(".csv"))


@pytest.mark.parametrize("path", SAMPLES, ids=name_of)
def test_a_sample_that_is_out_with_coders_still_certifies(path):
    certified = lexchain.load(path.with_name("margin.lexchain")).certify(pl.read_csv(path), max_error=0.35)
    pinned = lexchain.load(path.with_name("certified.lexchain"))
    assert certified.promise_["threshold"] == pinned.promise_["threshold"] is not None
    assert certified.promise_["batch"] == pinned.promise_["batch"]
