"""A model file is untrusted: whatever is in it, it works or gives one clear error."""

import io
import json
import random
import sys
import zipfile

import numpy as np
import pytest
import skops.io
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import lexchain
from lexchain import LexchainError, TextClassifier
from lexchain.model.storage.estimators import dump_estimator, load_estimator

CHAINS = [
    {},
    {"representation": "sawn_wvtf + concepts", "classifier": "nb", "stopwords": "english"},
    {"representation": "bow + ninedim + so_pmi", "classifier": "knn", "max_error": 0.4},
    {"classifier": "ensemble"},
]
ODD_VALUES = [None, -1, 0, 2**31, 10**12, 1.5, "", "os:system", [], {}, {"array": "0.npy"}, {"float": "nan"}]


def members_of(model, path):
    model.save(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


@pytest.fixture
def saved(example, tmp_path):
    return members_of(TextClassifier().fit(*example), tmp_path / "model")


def edited(members, old, new):
    assert old in members["manifest.json"]
    return members | {"manifest.json": members["manifest.json"].replace(old, new)}


def test_a_model_is_a_manifest_and_plain_arrays_and_is_saved_the_same_each_time(saved, example, tmp_path):
    manifest = json.loads(saved["manifest.json"])
    assert (manifest["format_version"], manifest["chain"]["classifier"], len(manifest["classes"])) == (2, "svm", 6)
    assert all(name.endswith(".npy") for name in saved.keys() - {"manifest.json"})
    TextClassifier().fit(*example).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "model").read_bytes()


def test_a_model_holds_its_stop_list(example, tmp_path):
    (tmp_path / "stop.txt").write_text("Password\nparcel, invoice")
    model = TextClassifier(stopwords=tmp_path / "stop.txt").fit(*example)
    model.save(tmp_path / "model")
    (tmp_path / "stop.txt").unlink()
    assert lexchain.load(tmp_path / "model").decide(["my password"]).equals(model.decide(["my"]))


def test_files_that_are_not_models(saved, tmp_path):
    whole = (tmp_path / "model").read_bytes()
    for content in (b"", b"text,label\n", whole[: len(whole) // 2], whole[:9000] + b"xx" + whole[9002:]):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(LexchainError, match="not a lexchain model, or it is damaged"):
            lexchain.load(tmp_path / "bad")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format_version": 2', b'"format_version": 3', "newer lexchain"),
        (b'"name": "svm"', b'"name": "antigravity:fly"', "not installed"),
        (b'"state_version": 1', b'"state_version": 0', "Train the model again"),
        (b'"intercepts_"', b'"scores"', "damaged"),
        (b'"3.npy"', b'"../../etc/hostname"', "damaged"),
    ],
)
def test_an_edited_manifest_is_refused(saved, tmp_path, old, new, message):
    with pytest.raises(LexchainError, match=message):
        lexchain.load(write(tmp_path / "bad", edited(saved, old, new)))
    assert "antigravity" not in sys.modules


def test_a_pickled_array_is_refused(saved, tmp_path):
    np.save(buffer := io.BytesIO(), np.array([print], object))
    with pytest.raises(LexchainError, match="allow_pickle"):
        lexchain.load(write(tmp_path / "bad", saved | {"0.npy": buffer.getvalue()}))


def test_a_model_past_the_limit_is_refused_before_it_is_unpacked(saved, tmp_path, monkeypatch):
    monkeypatch.setattr("lexchain.limits.MODEL_BYTES", 1000)
    with pytest.raises(LexchainError, match="past the limit"):
        lexchain.load(tmp_path / "model")


def damage_array(data, rng):
    array = np.load(io.BytesIO(data))
    flat = array.reshape(-1)
    if rng.random() < 0.5 and flat.size and array.dtype.kind in "iuf":
        flat[rng.randrange(flat.size)] = np.array(rng.choice([-1, 0, 2**31 - 1, 2**40, 70_000])).astype(array.dtype)
    else:
        array = rng.choice([flat[:-1], flat[:0], flat[::-1], np.tile(flat, 2), array[None], array.astype("f8")])
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def damage_manifest(data, rng):
    def places(node):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from places(node[key])

    manifest = json.loads(data)
    node, key = rng.choice(list(places(manifest)))
    node[key] = rng.choice(ODD_VALUES)
    return json.dumps(manifest)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("chain", CHAINS, ids=str)
def test_fuzzed_models_predict_or_fail_clearly(example, tmp_path, chain, cli, write_csv, request):
    members = members_of(TextClassifier(**chain).fit(*example), tmp_path / "model")
    data = write_csv("data.csv", text=example[0][:20], label=example[1][:20])
    codes = set()
    for seed in range(request.config.getoption("--fuzz")):
        rng = random.Random(seed)
        name = rng.choice(sorted(members)) if seed % 2 else "manifest.json"
        damage = damage_manifest if name == "manifest.json" else damage_array
        path = write(tmp_path / "bad", members | {name: damage(members[name], rng)})
        codes |= {cli("predict", path, data).code, cli("info", path).code}
    assert {0, 2} <= codes <= {0, 2, 3}


@pytest.mark.parametrize(
    "estimator",
    [
        "SVC",
        "HistGradientBoostingClassifier(max_iter=2)",
        "KNeighborsClassifier",
        "CalibratedClassifierCV",
        "GaussianNB",
    ],
)
def test_scikit_learns_classifiers_survive_the_file(example, tmp_path, estimator):
    model = TextClassifier(representation="wvtf(min_df=5)", classifier=f"sklearn({estimator})").fit(*example)
    model.save(tmp_path / "model")
    assert lexchain.load(tmp_path / "model").decide(example[0]).equals(model.decide(example[0]))


def forged_estimators():
    rows, labels = np.eye(4), [0, 1, 0, 1]
    for field, value in (("children_left", 99), ("children_right", 0), ("feature", 99)):
        forest = RandomForestClassifier(1, bootstrap=False).fit(rows, labels)
        getattr(forest.estimators_[0].tree_, field)[0] = value
        yield forest
    narrow = RandomForestClassifier(1).fit(rows, labels)
    narrow.n_features_in_ = 1
    yield narrow
    machine = SVC().fit(rows, labels)
    machine._n_support[0] = 1000
    yield machine
    yield CountVectorizer(input="filename")
    yield FunctionTransformer(print)


@pytest.mark.parametrize("estimator", list(forged_estimators()), ids=lambda estimator: type(estimator).__name__)
def test_an_unsafe_estimator_is_neither_saved_nor_loaded(estimator):
    with pytest.raises(TypeError):
        dump_estimator(estimator)
    with pytest.raises((TypeError, ValueError)):
        load_estimator(skops.io.dumps(estimator))
