from lexchain import TextClassifier
from lexchain.testing import check


def test_it_keeps_the_contract():
    check("bm25", kind="representation")


def test_a_chain_learns_with_it():
    texts = ["the parcel is late", "a late parcel again", "refund my money", "money back or a refund"] * 5
    labels = ["delivery", "delivery", "billing", "billing"] * 5
    model = TextClassifier(representation="bm25").fit(texts, labels)
    assert list(model.predict(["late parcel", "a refund"])) == ["delivery", "billing"]
