import io
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain import LexchainError, TextClassifier
from lexchain.data.dataset import Dataset
from lexchain.gate.target import Target
from lexchain.model.calibration import from_sample
from lexchain.model.model import Model
from lexchain.model.storage import save_model
from lexchain.plugin import Classifier, Representation, Tokenizer
from lexchain.registry.registry import Registry
from lexchain.tasks.columns import as_frame
from lexchain.tasks.explain import explanation
from lexchain.tasks.explain.explanation import explain
from lexchain.tasks.explain.spans import find_words, without

TEXT = "My parcel came late so I want a refund for my parcel"


def train(texts, labels, **slots):
    return TextClassifier(**slots).fit(texts, labels).model_


def words(side):
    return [word.word for word in side]


@pytest.fixture(scope="module")
def model(example):
    return train(*example)


@pytest.fixture(scope="module")
def model_file(example, tmp_path_factory):
    path = tmp_path_factory.mktemp("explain") / "model"
    TextClassifier().fit(*example).save(path)
    return path


class Moods(Representation):
    """Reads the raw texts, and never their tokens."""

    def transform(self, corpus):
        return np.array([[text.count(cue) for cue in ("good", "bad", "!")] for text in corpus.texts])

    def notes(self, corpus):
        return [f"{len(corpus.texts[0])} characters"]


class Fixed(Classifier):
    """Scores in the manner of naive Bayes: all fall as a text grows."""

    def fit(self, features, labels):
        pass

    def scores(self, features):
        return features @ np.array([[-9, -7, -9], [-8, -9, -9], [-9, -8.5, -9]], np.float32)


def test_effects_worked_by_hand_for_a_third_party_chain():
    texts = [f"{cue} {letter}" for letter in "abcde" for cue in ("bad", "good", "!")]
    model = train(texts, [10, 20, 30] * 5, representation=Moods(), classifier=Fixed())
    result = explain(model, "good, good and bad!")
    assert (result.predicted, result.runner_up) == (20, 10)
    # The scores are -35, -31.5 and -36, so the lead is 3.75. Without "good" it is -17.5 + 17.25.
    assert [(word.word, word.effect, word.label_without, word.spans) for word in result.words_for] == [
        ("good", 4.0, 10, [(0, 4), (6, 10)]),
        ("!", 0.5, 20, [(18, 19)]),
    ]
    assert [(word.word, word.effect) for word in result.words_against] == [("bad", -0.75)]
    assert list(result.notes.values()) == [["19 characters"]]


@pytest.mark.parametrize(
    "slots", [{}, {"chain": "cber"}, {"classifier": "knn"}, {"tokenizer": "whitespace", "stemmer": "porter"}], ids=str
)
def test_effects_are_those_of_really_deleting_the_words(example, slots):
    model = train(*example, **slots)
    result, distinct = explain(model, TEXT), list(dict.fromkeys(TEXT.lower().split()))
    variants = [" ".join(word for word in TEXT.split() if word.lower() != gone) for gone in ["", *distinct]]
    scores = model.answer(variants).scores
    rivals = np.delete(scores, scores[0].argmax(), axis=1)
    leads = scores[:, scores[0].argmax()] - rivals.max(axis=1) / 2 - rivals.mean(axis=1) / 2
    effects = {word.word.lower(): word.effect for word in result.words_for + result.words_against}
    np.testing.assert_allclose([effects.get(word, 0) for word in distinct], leads[0] - leads[1:], atol=1e-4)
    assert result.words_for[0].effect == max(effects.values()) > 0
    assert result.words_against[0].effect == min(effects.values()) < 0
    coded = as_frame(model, model.decide([TEXT], top=2)).select("predicted", "confidence", "predicted_2")
    assert (result.predicted, result.confidence, result.runner_up) == coded.row(0)


def test_character_ngrams_count_for_their_word(model):
    assert words(explain(model, "please refundd it").words_for)[0] == "refundd"


@pytest.mark.parametrize("tokenizer", ["words", "regex", "whitespace"])
def test_unspaced_chinese(tokenizer):
    texts = [f"{thing}真的很{mood}啊" for thing in ("这个手机", "那家饭店", "今天天气") for mood in "好差"]
    model = train(texts * 2, ["good", "bad"] * 6, tokenizer=tokenizer, representation="chars(shortest=1)")
    result = explain(model, "我觉得电影差极了")
    assert (result.predicted, words(result.words_for)[0]) == ("bad", "差")


def test_sawn_names_its_senses_once(example):
    notes = explain(train(*example, representation="sawn + concepts"), "a refund of my payment").notes
    assert list(notes) == ["sawn"] and any(note.startswith("refund: refund.n.") for note in notes["sawn"])


class Pairs(Tokenizer):
    def tokenize(self, texts):
        return [[text[at : at + 2] for at in range(0, len(text), 2)] for text in texts]


class Initials(Tokenizer):
    def tokenize(self, texts):
        return [[word[0] for word in text.split()] for text in texts]


def tokenizer(name):
    return Registry().create("tokenizer", name) if isinstance(name, str) else name


@pytest.mark.parametrize(
    ("name", "text", "wanted"),
    [
        ("words", "Don’t pay €3.50, STRASSE Straße!", ["Don’t", "pay", "€", "3.50", ",", "STRASSE", "!"]),
        ("words", "cafe\u0301 café हिन्दी", ["cafe\u0301", "हिन्दी"]),
        ("whitespace", "e-mail me, me", ["e-mail", "me,", "me"]),
        ("treebank", 'I don\'t "go"', ["I", "do", "n't", '"', "go"]),
        ("tweet", "#fail :-) sooooo", ["#fail", ":-)", "sooooo"]),
        (Pairs(), "手机很好", ["手机", "很好"]),
        (Initials(), "hello there", ["hello", "there"]),
    ],
)
def test_words_follow_the_tokenizer(name, text, wanted):
    assert list(find_words(text, tokenizer(name))) == wanted


@given(st.text(), st.sampled_from([*map(tokenizer, ["words", "whitespace", "regex"]), Pairs()]))
def test_the_words_cover_the_text_once(text, chosen):
    spans = sorted(span for spans in find_words(text, chosen).values() for span in spans)
    assert "".join(text[start:end] for start, end in spans) == "".join(text.split())
    assert not without(text, spans).strip()


@pytest.mark.parametrize(
    ("text", "spans", "wanted"),
    [
        ("a b c", [(0, 1)], "b c"),
        ("a b c", [(2, 3)], "a c"),
        ("a b c", [(4, 5)], "a b"),
        ("e-mail", [(1, 2)], "e mail"),
        ("很好啊", [(1, 2)], "很啊"),
    ],
)
def test_a_deletion_leaves_no_trace_and_joins_no_words(text, spans, wanted):
    assert without(text, spans) == wanted


def test_a_long_text_gets_the_same_first_words_for_linear_work(model, example, monkeypatch):
    text = " ".join(example[0][::2])
    exact = explain(model, text)
    monkeypatch.setattr(explanation, "TRIED_CHARACTERS", 0)
    read, answer = [], Model.answer
    monkeypatch.setattr(Model, "answer", lambda self, texts: read.extend(texts) or answer(self, texts))
    short = explain(model, text)
    assert exact.words_untried == 0 < short.words_untried
    assert short.words_for[:2] == exact.words_for[:2] and short.words_against[0] == exact.words_against[0]
    assert sum(map(len, read)) < 60 * len(text)


def test_a_blank_text_and_a_list(model):
    result = explain(model, " \n")
    assert (result.predicted, result.confidence, result.words_for) == (None, None, [])
    with pytest.raises(LexchainError, match="one text"):
        explain(model, [TEXT])


def test_json_from_standard_input(cli, model, model_file, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(TEXT))
    printed = json.loads(cli("explain", model_file, "-", "--json").out)
    assert printed == json.loads(json.dumps(explain(model, TEXT).to_dict()))


def test_standard_input_that_cannot_be_decoded(cli, model_file, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"caf\xe9 refund"), "utf-8"))
    result = cli("explain", model_file, "-")
    assert result.code == 2 and "not utf-8" in result.err


def test_the_report_is_plain_in_a_pipe_and_coloured_in_a_terminal(cli, model_file, monkeypatch):
    for name in ("FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    text = "refund [blink]this[/blink] \x1b]0;title\x07 :smile: parcel \x1b[2J"
    plain = cli("explain", model_file, text).out
    assert "\x1b" not in plain and "runner-up" in plain and "For returns" in plain
    assert plain.startswith(r"refund [blink]this[/blink] \x1b]0;title\x07 :smile: parcel \x1b[2J")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    coloured = cli("explain", model_file, text).out
    assert "\x1b[1;32mrefund" in coloured and "\x1b[1;31mparcel" in coloured
    assert not any(code in coloured for code in ("\x1b]", "\x07", "\x1b[2J", "\x1b[5m"))


@pytest.mark.parametrize(("text", "said"), [("", "the text is blank"), ("ЖЖЖ", "changes nothing")])
def test_the_report_says_when_it_has_no_words(cli, model_file, text, said):
    result = cli("explain", model_file, text)
    assert result.code == 0 and said in result.out


def promised(model, right):
    """The model with a promise from new texts that it is sure of, and whose labels are all right or all wrong."""
    texts = [f"I want to return the coat for a refund {number}" for number in range(200)]
    rows = Dataset.of(texts, ["returns" if right else "delivery"] * len(texts), like=model.labels)
    promise = from_sample(model, rows, Target(0.05, 0.95))
    terms = promise.terms.model_copy(update={"threshold": 0.85}) if right else promise.terms
    return replace(model, promise=replace(promise, terms=terms))


@pytest.mark.parametrize(
    ("text", "right", "reason", "said"),
    [
        ("I want to return the coat for a refund", True, None, "reaches the"),
        ("My parcel came late, so I want a refund", True, "unsure", "that the promise of at most 5% errors needs"),
        ("ЖЖЖ", True, "unknown_words", "none of its words"),
        (" ", True, "empty", "no text"),
        (TEXT, False, "no_promise", "to promise at most 5% errors"),
    ],
)
def test_the_decision_is_put_in_words(cli, model, tmp_path, text, right, reason, said):
    model = promised(model, right)
    result = explain(model, text)
    assert (result.decision, result.reason) == ("review" if reason else "accept", reason)
    save_model(model, tmp_path / "model")
    assert said in " ".join(cli("explain", tmp_path / "model", text).out.split())


def test_ninedim_names_its_groups(example):
    notes = explain(train(*example, chain="ninedim"), "not a good parcel, a terrible one").notes
    assert any("terrible" in note for note in notes["ninedim"])
