import json
import re

import pytest

import lexchain.plugin
from lexchain.contracts.kinds import KINDS
from lexchain.registry.catalog import catalog
from lexchain.registry.registry import Registry
from lexchain.testing import run_checks

BUILT_IN = [(e.kind, e.name) for e in Registry().entries if e.package == "lexchain" and e.kind in KINDS]
NEED_OPTIONS = {
    ("classifier", "sklearn"): "sklearn(RidgeClassifier)",
    ("representation", "sklearn"): "sklearn(TfidfVectorizer(ngram_range=[1, 2], stop_words=[the, a]))",
}


@pytest.mark.parametrize(("kind", "name"), BUILT_IN)
def test_every_built_in_passes_the_kit(kind, name):
    if name in ("encoder", "finetune"):
        pytest.skip("needs an extra and a download; the encoder's own tests run the kit on it")
    results = run_checks(NEED_OPTIONS.get((kind, name), name), kind)
    assert not [str(result) for result in results if result.status != "passed"]


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_listing_imports_nothing_heavy(modules_after, flags):
    heavy = {"pydantic", "scipy", "numba", "polars", "sklearn", "nltk", "joblib", "matplotlib", "onnxruntime"}
    assert sorted(heavy & modules_after("plugins", *flags)) == []


def test_the_listing_has_presets_and_no_errors(cli):
    records = [one for one in json.loads(cli("plugins", "--json").out) if one["package"] == "lexchain"]
    assert {(one["kind"], one["name"]) for one in records} > {*BUILT_IN, ("preset", "default")}
    assert not [one for one in records if one["error"] or not one["summary"]]


def test_every_option_is_explained():
    records = [one for one in catalog(Registry()) if one["package"] == "lexchain"]
    assert not [(one["name"], o["name"]) for one in records for o in one["options"] if not o["help"]]


def test_every_public_name_is_in_the_reference(pytestconfig):
    reference = (pytestconfig.rootpath / "docs/reference/plugins.md").read_text("utf-8")
    assert not [name for name in lexchain.plugin.__all__ if not re.search(rf"`@?{name}\b", reference)]
