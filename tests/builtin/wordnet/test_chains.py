import re
from pathlib import Path

import numpy as np
import pytest

import lexchain

PAGE = Path(__file__).parents[3] / "docs" / "guides" / "wordnet.md"


@pytest.mark.parametrize(
    "example", re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S), ids=["train", "index"]
)
def test_the_manuals_examples_run(example):
    exec(example, {"__name__": "example"})


@pytest.mark.parametrize(
    "slots, least",
    [({}, 0.80), ({"representation": "sawn_wvtf(min_df=2) + concepts", "classifier": "nb(variant=complement)"}, 0.83)],
)
def test_accuracy_on_snippets_survives_saving(dataset, tmp_path, slots, least):
    lexchain.TextClassifier(chain="cber", **slots).fit(*dataset("snippets")).save(tmp_path / "model")
    assert lexchain.load(tmp_path / "model").score(*dataset("snippets", "test")) >= least


def test_concepts_help_with_ten_rows_a_class(dataset):
    texts, labels = map(np.array, dataset("snippets"))
    random = np.random.default_rng(0)
    rows = np.concatenate([random.choice(np.flatnonzero(labels == c), 10, False) for c in np.unique(labels)])
    plain, enriched = (
        lexchain.TextClassifier(chain="cber", representation=spec)
        .fit(texts[rows], labels[rows])
        .score(*dataset("snippets", "test"))
        for spec in ("wvtf", "wvtf + concepts")
    )
    assert enriched >= plain + 0.05
