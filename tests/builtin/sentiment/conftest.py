import pytest


@pytest.fixture(params=["rules", "spacy"])
def parser(request):
    if request.param == "spacy":
        pytest.importorskip("en_core_web_sm", reason="needs spaCy's en_core_web_sm")
    return request.param


@pytest.fixture(scope="session")
def reviews():
    """Model-written sentences, as (texts, labels). No lexicon knows "zorpy" or "blarg"."""
    nouns = ["chair", "desk", "waiter", "delivery", "phone", "driver"]
    words = {"happy": ["great", "lovely", "zorpy"], "sad": ["awful", "ugly", "blarg"]}
    rows = [(f"The {noun} was {word}.", label) for noun in nouns for label in words for word in words[label]]
    return [text for text, _ in rows], [label for _, label in rows]
