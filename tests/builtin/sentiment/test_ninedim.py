import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain import LexchainError, TextClassifier
from lexchain.api.transformer import TextFeatures
from lexchain_builtin.sentiment import dependencies, orientations, tagger
from lexchain_builtin.sentiment.categories import pertinence
from lexchain_builtin.sentiment.passage import Passage

WORKED = "The designer is brilliant but the chair is ugly"


def verdicts(text, spec="ninedim", training=(["a"], None)):
    """The sums for process, product and people."""
    return TextFeatures(representation=spec).fit(*training).transform([text]).reshape(3, 3).sum(axis=1)


def notes(text, spec):
    named = TextFeatures(representation=spec).fit([text]).features_
    return named.representation.notes(named.preprocessor([text]))


@pytest.fixture(scope="module")
def fitted(reviews):
    return TextFeatures(representation="ninedim + so_pmi + ninedim(orientation=paper)").fit(
        [*reviews[0], "good chair", "bad desk"], [*reviews[1], "happy", "sad"]
    )


@pytest.mark.parametrize("labelled", [False, True])
def test_the_worked_sentence_and_negation(parser, reviews, labelled):
    spec, training = f"ninedim(parser={parser})", (reviews[0], reviews[1] if labelled else None)
    _, product, people = verdicts(WORKED, spec, training)
    assert people > 0.5 and product < -0.5
    assert (verdicts("not good", spec, training) < 0).all()


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("The designer of the chair is brilliant", (0, 0, 1)),
        ("I think the chair is ugly", (0, -1, 0)),
        ("I love the chair", (0, 1, 0)),
        ("I am not happy with this phone", (0, -1, 0)),
        ("It is beautiful, elegant and attractive", (0, 1, 0)),
        ("The waiter was rude. The food was delicious. Delivery was terrible!", (-1, 1, -1)),
        ("A lovely waiter brought a horrible sandwich", (0, -1, 1)),
        ("She was not rude", (0, 0, 1)),
        ("The chair is not only beautiful", (0, 1, 0)),
        ("The chair couldn't be better", (0, 1, 0)),
        ("No, the chair is great", (0, 1, 0)),
    ],
)
def test_opinions_land_in_their_category(parser, text, signs):
    found = verdicts(text, f"ninedim(parser={parser})")
    assert tuple(np.sign(found) * (abs(found) > 0.2 * abs(found).max())) == signs


def test_every_spelling_of_a_contraction_negates():
    for spelling in ("isn't", "isn 't", "is n't", "isn’t", "ISN'T", "is not"):
        assert verdicts(f"it {spelling} good") == pytest.approx(verdicts("it is not good"))
    assert verdicts("it isnt good")[1] < 0


def test_the_papers_cells_by_hand():
    texts = ["good sturdy chair", "bad designer", "great builds"]
    so = dict(orientations(texts, orientation="paper").select("word", "orientation").rows())
    # Of chair's five senses three are artifacts, one is an act and one a person. A designer is a person.
    chair, designer = np.array([1, 3, 1]) / 5, np.array([0, 0, 1])
    expected = np.outer(chair, [so["chair"], so["builds"], so["sturdy"]])
    expected += np.outer(designer, [so["designer"], so["builds"], so["bad"]])
    features = TextFeatures(representation="ninedim(orientation=paper)").fit(texts)
    assert features.transform(["The bad designer builds a sturdy chair"])[0] == pytest.approx(expected.ravel() / 5**0.5)
    assert features.transform(["not good"]).sum() > 0


def test_categories():
    # A belief is a cognition. Happiness is a state in one sense and a feeling in the other.
    found = pertinence(["waiters", "sofa", "belief", "happiness", "we", "it", "zorp"], faithful=True)
    expected = [(0, 0, 1), (0, 1, 0), (0.5, 0, 0.5), (1 / 6, 1 / 6, 2 / 3), (0, 0, 1), (0, 1, 0), [1 / 3] * 3]
    assert found == pytest.approx(np.array(expected))
    assert pertinence(["food", "person"], faithful=False).argmax(axis=1).tolist() == [1, 2]
    assert verdicts("a great player", "ninedim(product=[Player])").nonzero()[0].tolist() == [1]


def test_tags_agree_with_textblob(example):
    from textblob.en import parser

    passage = Passage.read(example[0])
    words = [passage.words[number] for number in passage.ids]
    theirs = np.array([tagger.coarse(*pair) for pair in parser.find_tags(words)])
    assert (theirs == tagger.tag(passage))[passage.is_word].mean() > 0.93


PIECES = ["not", "good", "bad", "but", "the", "chair", "was", "I", "love", "zorpy", ".", ",", "n't", "this", "😀"]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map(" ".join) | st.text(), min_size=1, max_size=6))
def test_a_row_does_not_depend_on_its_batch(fitted, texts):
    assert np.array_equal(fitted.transform(texts), np.vstack([fitted.transform([text]) for text in texts]))


def test_odd_texts_alone_and_together(parser, example):
    texts = ["", "...", "good \ud800 chair", "\0", "great chair " * 250, *example[0][:10]]
    features = TextFeatures(representation=f"ninedim(parser={parser})").fit(texts)
    together = features.transform(texts)
    assert np.array_equal(together, np.vstack([features.transform([text]) for text in texts]))
    assert together.any(axis=1)[:5].tolist() == [False, False, True, False, True]
    assert features.transform([]).shape == (0, 9)


def test_the_chains_preprocessing_changes_nothing(reviews):
    other = TextFeatures("ninedim", tokenizer="whitespace", stopwords="english", stemmer="porter")
    assert np.array_equal(other.fit_transform(*reviews), TextFeatures("ninedim").fit_transform(*reviews))


def test_notes():
    assert notes("The waiter wasn't friendly", "ninedim(lexicon=vader)")[0].startswith(
        "waiter (people 100%): waiter +0.00, was +0.00, n't +0.00, friendly (negated) -"
    )
    assert [line.split()[0] for line in notes(WORKED, "ninedim")] == ["designer", "chair"]
    assert [line[:7] for line in notes("Great. Awful!", "so_pmi")] == ["great +", "awful -"]


def test_a_missing_spacy_model_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "en_core_web_sm", None)
    monkeypatch.setattr(dependencies, "_pipeline", dependencies._pipeline.__wrapped__)
    with pytest.raises(LexchainError, match="spacy download en_core_web_sm"):
        verdicts("good", "ninedim(parser=spacy)")


def test_predicting_imports_no_heavy_library(tmp_path, reviews, write_csv):
    TextClassifier("ninedim").fit(*reviews).save(tmp_path / "model")
    arguments = ["predict", str(tmp_path / "model"), str(write_csv("new.csv", text=["a great chair"]))]
    heavy = "{'nltk', 'textblob', 'spacy', 'sklearn'} & set(sys.modules)"
    script = f"import sys; from lexchain.cli import run; run({arguments}); print({heavy})"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "happy" in out and out.endswith("set()\n")


@pytest.mark.parametrize(
    ("train", "test", "lead"),
    [("cr", "cr", -0.03), ("mr", "mr", -0.03), ("uci_amazon", "uci_yelp", 0.05), ("uci_yelp", "uci_amazon", 0.05)],
)
def test_the_preset_against_bag_of_words(dataset, train, test, lead):
    nine, bow = (
        TextClassifier("ninedim", representation=spec).fit(*dataset(train)).score(*dataset(test, "test"))
        for spec in (None, "bow")
    )
    assert nine >= bow + lead
