from collections import Counter
from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexchain
from lexchain import LexchainError, TextClassifier
from lexchain.api.transformer import TextFeatures
from lexchain_builtin.sentiment import cooccurrence, orientations


def values(texts, labels=None, **options):
    return dict(orientations(texts, labels, **options).select("word", "orientation").rows())


def test_so_pmi_equals_a_hand_calculation():
    texts = ["good sturdy chair", "good, sturdy desk", "good lamp", "bad flimsy chair", "plain sofa"]
    # hits(good) = 3 and hits(bad) = 1, so smoothing's 8 meetings are 6 with good and 2 with bad.
    assert values(texts, orientation="paper") == pytest.approx(
        {
            "good": log2((3 + 6) / 3) - log2((0 + 2) / 1),
            "sturdy": log2((2 + 6) / 3) - log2((0 + 2) / 1),
            "desk": log2((1 + 6) / 3) - log2((0 + 2) / 1),
            "lamp": log2((1 + 6) / 3) - log2((0 + 2) / 1),
            "chair": log2((1 + 6) / 3) - log2((1 + 2) / 1),
            "flimsy": log2((0 + 6) / 3) - log2((1 + 2) / 1),
            "bad": log2((0 + 6) / 3) - log2((1 + 2) / 1),
        }
    )


def test_near_is_ten_words_within_one_text():
    found = values(["good " + "x, " * 9 + "tenth eleventh", "next", "before", "bad"], orientation="pmi")
    assert found["tenth"] > 0
    assert not {"eleventh", "next", "before"} & set(found)


@given(st.lists(st.lists(st.sampled_from(["good", "fine", "bad", "poor", "a", "b", "c"]), max_size=25), max_size=5))
def test_so_pmi_equals_the_formula_in_plain_loops(texts):
    signs = {"good": 1, "fine": 1, "bad": -1, "poor": -1}
    texts = [*texts, list(signs)]
    hits = Counter(word for text in texts for word in text if word in signs)
    near = Counter((w, b) for text in texts for i, w in enumerate(text) for b in text[max(i - 10, 0) : i + 11])
    found = values(map(" ".join, texts), orientation="paper", positive=["Good", "fine"], negative=["bad", "poor"])
    for word in [*signs, "a", "b", "c"]:
        terms = [sign * log2((near[word, b] + 16 * hits[b] / hits.total()) / hits[b]) for b, sign in signs.items()]
        assert found.get(word, 0) == pytest.approx(sum(terms), abs=1e-5)


def test_so_pmi_of_a_text_is_the_mean_over_its_phrases():
    texts = ["good sturdy chair", "good desk", "bad flimsy lamp broke"]
    words = values(texts, orientation="paper")
    features = TextFeatures(representation="so_pmi(orientation=paper)").fit(texts)
    found = features.transform(["the flimsy chair broke", "desk"])[:, 0]
    assert found == pytest.approx([(words["flimsy"] + words["chair"]) / 2, 0])


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [("c.txt", "", "{}\r\n"), ("c.csv", "\ufefftext,id\n", '"{}",1\n'), ("c.tsv", "id\ttext\n", '1\t"{}\n')],
)
def test_a_streamed_corpus_counts_like_training_texts(tmp_path, monkeypatch, name, header, line):
    monkeypatch.setattr("lexchain.tables.reader.READ_CHARACTERS", 20)
    extra = ["good, sturdy chair", "bad flimsy chair", "great desk", "", "a cold and flimsy lamp"]
    (tmp_path / name).write_text(header + "".join(map(line.format, extra)), "utf-8")
    streamed = values(["good lamp"], orientation="paper", corpus=str(tmp_path / name))
    assert streamed == pytest.approx(values(["good lamp", *extra], orientation="paper"))


def test_a_large_corpus_keeps_its_commonest_words_and_an_edit_is_seen(tmp_path, monkeypatch):
    monkeypatch.setattr("lexchain.tables.reader.READ_CHARACTERS", 100)
    monkeypatch.setattr(cooccurrence, "MOST_WORDS", 10)
    path = tmp_path / "corpus.txt"
    path.write_text("".join(f"good sturdy rare{n}\nbad flimsy\n" for n in range(100)))
    found = values(["chair"], orientation="pmi", corpus=str(path))
    assert len(found) == 10 and found["sturdy"] > 0 > found["flimsy"]
    path.write_text("bad sturdy\ngood\n")
    assert values(["chair"], orientation="pmi", corpus=str(path))["sturdy"] < 0


def test_label_pmi_equals_a_hand_calculation():
    texts = ["great chair", "great desk", "awful chair", "awful lamp"]
    expected = {"great": log2(3 / 1), "desk": log2(2 / 1), "lamp": log2(1 / 2), "awful": log2(1 / 3)}
    for labels in ("aabb", "bbaa"):  # The classes' names do not say which is the pleased one.
        assert values(texts, labels, orientation="labels") == pytest.approx(expected)


def test_a_middle_class_is_neutral_and_many_classes_are_topics(caplog):
    found = values(["great zorpy", "plain wug", "awful blarg"], "bca")
    assert found["zorpy"] > 0 > found["blarg"] and found.get("wug", 0) == pytest.approx(0, abs=1e-6)
    texts = ["great zorpy", *["plain"] * 4, "awful"]
    assert "zorpy" not in values(texts, "abcdef") and "look like topics" in caplog.text
    assert values(texts, "abcdef", orientation=["labels", "lexicon"])["zorpy"] > 0


def test_a_row_never_sees_its_own_label_or_its_twins(reviews):
    texts, labels = [*reviews[0], "The wug was feepy", "The wug was feepy"], reviews[1]
    happy, sad = (TextFeatures("ninedim").fit_transform(texts, [*labels, own, own]) for own in ("happy", "sad"))
    assert np.array_equal(happy[-2:], sad[-2:]) and not np.array_equal(happy, sad)


@pytest.mark.parametrize(
    "content",
    [
        "zorpy,3\nblarg,-1\n",
        "\ufeffword;score\r\nZorpy;1,5\r\nblarg;\u22120,5\r\n;\r\n",
        "# ours\nzorpy\t0.3\t[1, 2]\nblarg\t-.1\t[0]\nvery zorpy\t9\n",
        '"zorpy",+6,5\n"blarg",-2,7\n',
        "zorpy 2\nzorpy  4\nblarg -1",
    ],
)
def test_lexicon_files(tmp_path, content):
    (tmp_path / "words").write_text(content, "utf-8")
    assert values(["x"], lexicon=str(tmp_path / "words")) == pytest.approx({"zorpy": 5.25, "blarg": -1.75})


def test_vader_is_read_as_its_package_reads_it():
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    theirs, ours = SentimentIntensityAnalyzer().lexicon, values(["x"], lexicon="vader")
    shared = [word for word in theirs if word in ours]
    assert len(shared) > 0.95 * len(theirs)
    assert np.corrcoef([theirs[word] for word in shared], [ours[word] for word in shared])[0, 1] > 0.999


@pytest.mark.parametrize(
    ("option", "name", "content", "message"),
    [
        ("lexicon", "a.txt", b"good,1\nbad\n", "line 2"),
        ("lexicon", "a.txt", b"good,1\nbad,nan\n", "line 2"),
        ("lexicon", "a.txt", b"good,1\nbad,about,3\n", "line 2"),
        ("lexicon", "a.txt", b"", "orients no word"),
        ("lexicon", "a.txt", b"caf\xe9,1", "UTF-8"),
        ("corpus", "a.csv", b"answer\ngood", "no column 'text'"),
        ("corpus", "a.txt", b"nothing of note", "no basket word"),
        ("corpus", "a.txt", None, "no such file"),
    ],
)
def test_bad_files(tmp_path, option, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(LexchainError, match=message):
        orientations(["good", "bad"], **{option: str(tmp_path / name)})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"orientation": "labels"}, "needs labelled texts"),
        ({"orientation": "paper", "lexicon": "vader"}, "would ignore"),
        ({"orientation": "lexicon", "corpus": "c.txt"}, "would ignore"),
        ({"positive": ["bad"]}, "listed twice"),
        ({"positive": ["top notch"]}, "one word"),
        ({"positive": []}, "positive"),
        ({"labels": ["a"]}, "a label for each text"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(LexchainError, match=message):
        orientations(["good", "bad"], **options)


def test_a_saved_model_needs_none_of_its_files(tmp_path, reviews):
    lexicon, corpus = tmp_path / "lexicon.csv", tmp_path / "corpus.txt"
    lexicon.write_text("snazzy,1\nnaff,-1\n")
    corpus.write_text("good plush\nbad tatty\n" * 50)
    spec = f"ninedim(lexicon='{lexicon}', corpus='{corpus}', positive=[good], negative=[bad])"
    TextClassifier("ninedim", representation=spec).fit(*reviews).save(tmp_path / "model")
    lexicon.unlink()
    corpus.unlink()
    texts = [f"The chair was {word}" for word in ("snazzy", "naff", "plush", "tatty", "zorpy", "not zorpy")]
    assert list(lexchain.load(tmp_path / "model").predict(texts)) == ["happy", "sad"] * 3
