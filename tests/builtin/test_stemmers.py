import pytest
from nltk.stem import LancasterStemmer

from lexchain.registry.registry import Registry


def stems(spec, words):
    return list(Registry().create("stemmer", spec).stem(words))


@pytest.mark.parametrize(
    ("spec", "vectors"),
    [
        ("porter", "porter"),
        ("snowball", "english"),
        ("snowball(language=dutch)", "dutch"),
        ("snowball(language=dutch_porter)", "dutch_porter"),
        ("dutch_simple", "dutch_simple"),
    ],
)
def test_every_line_of_the_vectors(shared, spec, vectors):
    lines = (shared / "data" / "stemmers" / f"{vectors}.tsv").read_text("utf-8").splitlines()
    words, expected = zip(*(line.split("\t") for line in lines), strict=True)
    assert stems(spec, list(words)) == list(expected)


def test_lancaster():
    assert stems("lancaster", ["maximum", "presumably", "owed"]) == ["maxim", "presum", "ow"]


def test_lancaster_equals_nltks(shared):
    words = (shared / "data" / "stemmers" / "porter.tsv").read_text("utf-8").split()[::2]
    words = list(filter(str.isalpha, words))
    assert stems("lancaster", words) == list(map(LancasterStemmer().stem, words))


def test_dutch_simple_neither_doubles_vowels_nor_removes_ge():
    assert stems("dutch_simple", ["kopen", "gewerkt", "mogelijkheden", "bakken"]) == [
        "kop",
        "gewerk",
        "mogelijk",
        "bak",
    ]


def test_domain_suffixes_are_cut_in_any_inflection_and_leave_a_stem():
    words = ["verkoopmedewerkers", "verpleegkundige", "verpleegkundigen", "medewerker"]
    found = stems("dutch_simple(suffixes=[medewerker, kundige])", words)
    assert found == ["verkoop", "verpleeg", "verpleeg", "medewerker"]
