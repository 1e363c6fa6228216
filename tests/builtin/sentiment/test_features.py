import io
import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from lexchain.api.transformer import TextFeatures

NINE = [f"{kind}_{role}" for kind in ("process", "product", "people") for role in ("noun", "verb", "modifier")]

PLUGIN = """
import numpy as np
from lexchain.plugin import Representation, hookimpl

class Prior(Representation):
    def fit(self, corpus, labels):
        self.share_ = float(labels.mean())

    def transform(self, corpus):
        return np.full((len(corpus), 1), self.share_)

@hookimpl
def lexchain_representations():
    return {"prior": Prior}
"""


def written(result):
    assert result.code == 0, result.err
    return pl.read_csv(io.StringIO(result.out))


def test_rows_are_kept_and_need_no_labels(cli, write_csv, tmp_path):
    texts = ["a great chair", "", "a rude waiter"]
    data = write_csv("new.csv", id=["007", "8", "9"], text=texts)
    assert cli("features", data, "--representation", "ninedim", "-o", tmp_path / "out.parquet").code == 0
    table = pl.read_parquet(tmp_path / "out.parquet")
    assert table.columns == ["id", "text", *NINE] and table["id"].to_list() == ["007", "8", "9"]
    assert table[NINE].to_numpy() == pytest.approx(TextFeatures("ninedim").fit_transform(texts), abs=1e-6)


def test_labelled_rows_are_cross_fitted_and_the_others_are_new(cli, write_csv, reviews, monkeypatch):
    monkeypatch.setattr("lexchain.cli.features.BATCH_ROWS", 7)
    texts, labels = reviews
    new = ["a zorpy lamp"] * 9
    data = write_csv("some.csv", text=[*new, *texts, *new], Label=[""] * 9 + labels + [""] * 9)
    features = TextFeatures("ninedim")
    taught = features.fit_transform(texts, labels)
    expected = np.vstack([features.transform(new), taught, features.transform(new)])
    assert written(cli("features", data, "--chain", "ninedim"))[NINE].to_numpy() == pytest.approx(expected, abs=1e-6)


def test_a_model_gives_new_rows_its_features(cli, write_csv, tmp_path, reviews):
    training, model = write_csv("train.csv", text=reviews[0], label=reviews[1]), tmp_path / "model"
    assert cli("train", training, "--chain", "ninedim", "-o", model).code == 0
    data = write_csv("new.csv", text=["a zorpy chair"])
    expected = TextFeatures("ninedim").fit(*reviews).transform(["a zorpy chair"])
    assert expected.sum() > 0
    assert written(cli("features", data, "--model", model))[NINE].to_numpy() == pytest.approx(expected, abs=1e-6)
    assert "--stemmer cannot go with --model" in cli("features", data, "--model", model, "--stemmer", "porter").err


def test_counts_and_names_equal_scikit_learns(cli, write_csv, reviews):
    theirs = CountVectorizer().fit(reviews[0])
    table = written(cli("features", write_csv("new.csv", text=reviews[0]), "--representation", "bow"))
    assert np.array_equal(table[list(theirs.get_feature_names_out())], theirs.transform(reviews[0]).toarray())


def test_names_never_clash(cli, write_csv):
    table = written(cli("features", write_csv("new.csv", text=["text me"]), "--representation", "bow + bow"))
    assert table.width == 5
    table = written(cli("features", write_csv("new.csv", text=["text me"]), "--representation", "bow"))
    assert table.columns == ["text", "lexchain_text", "lexchain_me"]


def test_neutral_texts_get_zeros(cli, write_csv):
    table = written(cli("features", write_csv("new.csv", text=["a chair"]), "--representation", "so_pmi"))
    assert table.rows() == [("a chair", 0)]


def test_a_representation_that_needs_labels(cli, write_csv, tmp_path):
    (tmp_path / "prior.py").write_text(PLUGIN)
    flags = ["--plugin", tmp_path / "prior.py", "--representation", "prior"]
    result = cli("features", write_csv("new.csv", text=["a", "b"]), *flags)
    assert result.code == 2 and "given no labels" in result.err
    data = write_csv("train.csv", text=["a", "b"], code=["x", "y"])
    assert written(cli("features", data, "--label", "code", *flags))["prior:0"].to_list() == [0.5, 0.5]


def test_refusals_write_nothing(cli, write_csv, tmp_path):
    data, out = (
        write_csv("new.csv", text=[" ".join(f"w{n}" for n in range(17_000))], code=["x"]),
        tmp_path / "out.csv",
    )
    for flags, message in [
        (["--representation", "bow"], "17,000 columns"),
        (["--label", "tone"], "no column 'tone'"),
        (["--label", "code"], "two classes"),
    ]:
        result = cli("features", data, "-o", out, *flags)
        assert result.code == 2 and message in result.err and not out.exists()
    out.write_text("good,1\n")
    assert "also an input" in cli("features", data, "--representation", f"ninedim(lexicon='{out}')", "-o", out).err
    assert out.read_text() == "good,1\n"


def test_the_transformer_is_at_home_in_scikit_learn(reviews):
    features = TextFeatures(representation="ninedim")
    with pytest.raises(NotFittedError):
        features.transform(["a"])
    assert cross_val_score(make_pipeline(features, LinearSVC()), *reviews, cv=3).min() == 1
    fitted = pickle.loads(pickle.dumps(clone(features).set_output(transform="polars").fit(*reviews)))
    assert fitted.transform(pl.Series(["good"])).columns == NINE


def test_wide_results_are_sparse(example):
    features = TextFeatures()
    matrix = features.fit_transform(example[0])
    assert matrix.format == "csr" and matrix.shape[1] == len(set(features.get_feature_names_out()))
    assert isinstance(TextFeatures(dense=True).fit_transform(example[0]), np.ndarray)


def test_html_entities_are_read():
    texts = ["I don't like it", "I don&#39;t like it", "I like it"]
    plain, escaped, pleased = TextFeatures(representation="so_pmi(orientation=lexicon)").fit_transform(texts)
    assert plain == escaped < 0 < pleased
