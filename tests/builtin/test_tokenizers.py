import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain.registry.registry import Registry

registry = Registry()


def tokens(spec, *texts):
    return [list(found) for found in registry.create("tokenizer", spec).tokenize(list(texts))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C developer, R developer!", "c developer r developer"),
        ("C# or C++", "c # or c + +"),
        ("Straße ＡＢＣ ﬁne", "strasse abc fine"),
        ("clie\u0308nt\u00a0cliënt", "cliënt cliënt"),
        ("Don’t pay €3.50, or 1,000 'now'.", "don't pay € 3.50 or 1,000 now"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("good👍🏽👍 👨‍👩‍👧 🇳🇱🇧🇪 ❤️❤", "good 👍🏽 👍 👨‍👩‍👧 🇳🇱 🇧🇪 ❤ ❤"),
        ("我爱北京abc", "我 爱 北 京 abc"),
        ("soft\u00adware e-mail a_b", "software e mail a b"),
        (" ... \0 ", ""),
    ],
)
def test_words(text, expected):
    assert tokens("words", text) == [expected.split()]


@given(st.lists(st.text() | st.text("a1.' \u200d👍\u0301"), max_size=5))
def test_words_loses_no_letter_and_reads_each_text_alone(texts):
    found = tokens("words", *texts)
    assert found == [tokens("words", text)[0] for text in texts]
    for text, words in zip(texts, found, strict=True):
        folded = unicodedata.normalize("NFKC", text).casefold().replace("\u02bc", "")
        assert list(filter(str.isalnum, "".join(words))) == list(filter(str.isalnum, folded))


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("whitespace", "don't @me, #ok :-)"),
        ("whitespace(lowercase=false)", "Don't @me, #OK :-)"),
        ("regex", "don t me ok"),
        (r"regex(pattern='[@#]\w+')", "@me #ok"),
        ("treebank", "do n't @ me , # ok : - )"),
        ("tweet", "don't @me , #ok :-)"),
    ],
)
def test_the_other_tokenizers(spec, expected):
    assert tokens(spec, "", "Don't @me, #OK :-)", " ") == [[], expected.split(), []]
