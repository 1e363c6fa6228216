import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain import LexchainError
from lexchain.data.spelling import fold
from lexchain.registry.registry import Registry
from lexchain.registry.stopwords import read_stop_words
from lexchain.tasks.explain.spans import find_words

registry = Registry()


def tokens(spec, *texts):
    return [list(found) for found in registry.create("tokenizer", spec).tokenize(list(texts))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C developer, R developer!", "c developer r developer !"),
        ("C# or C++", "c # or c + +"),
        ("Straße ＡＢＣ ﬁne", "strasse abc fine"),
        ("clie\u0308nt\u00a0cliënt", "cliënt cliënt"),
        ("Don’t pay €3.50, or 1,000 'now'.", "don't pay € 3.50 or 1,000 now"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("good👍🏽👍 👨‍👩‍👧 🇳🇱🇧🇪 ❤️❤", "good 👍 👍 👨‍👩‍👧 🇳🇱 🇧🇪 ❤ ❤"),
        ("我爱北京abc", "我 爱 北 京 abc"),
        ("soft\u00adware e-mail a_b", "software e mail a b"),
        (" ... \0 ", ""),
    ],
)
def test_words(text, expected):
    assert tokens("words", text) == [expected.split()]


@given(st.lists(st.text() | st.text("a1.':-)&; \u200d👍\u0301"), max_size=5))
def test_words_loses_no_letter_and_reads_each_text_alone(texts):
    assert tokens("words", *texts) == [tokens("words", text)[0] for text in texts]
    for text, words in zip(texts, tokens("words(respell=false, emoticons=false)", *texts), strict=True):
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


ALIKE = [
    ("sınır", "SINIR", "Sınır"),
    ("iade", "İade", "İADE", "İade".lower(), "I\u0307ade"),
    ("Straße", "STRASSE", "STRAẞE"),
    ("οδός", "ΟΔΟΣ", "ὁδός"),
    ("Μάιος", "ΜΑΪΟΣ"),
    ("ταΐζω", "ταΐζω".upper()),
    ("مكسور", "مَكْسُورٌ", "مكــسور", "مکسور"),
    ("فارسي", "فارسی", "فارسى"),
    ("שלום", "שָׁלוֹם"),
    ("٣٥", "۳۵", "35"),
    ("👍", "👍🏽", "👍\ufe0f", "&#128077;&#x1F3FD;"),
    ("葛", "葛\U000e0100"),
    ("été", "&#233;t&#xE9;", "&Eacute;t&eacute;", "&amp;#233;t&amp;eacute;"),
    ("don't", "don&#39;t", "don&apos;t"),
]


@pytest.mark.parametrize("spec", ["words", "whitespace", "regex", "treebank", "tweet"])
def test_the_ways_of_typing_a_word_give_one_result(spec):
    for spellings in ALIKE:
        first, *others = tokens(spec, *spellings)
        assert others == [first] * len(others)


def test_letters_that_differ_stay_apart():
    words = ["e", "é", "и", "й", "か", "が", "कल", "काल", "ปา", "ป่า", "سال", "سأل", "z", "ż"]
    assert tokens("words", *words) == [[word] for word in words]


def test_every_letter_is_its_capital_in_texts_and_labels():
    letters = [letter for letter in map(chr, range(sys.maxunicode + 1)) if letter.upper() != letter.lower()]
    for change in (str.upper, str.lower, str.title):
        changed = [change(letter) for letter in letters]
        differing = zip(letters, tokens("whitespace", *letters), tokens("whitespace", *changed), strict=True)
        assert not [letter for letter, a, b in differing if a != b]
        assert list(map(fold, changed)) == list(map(fold, letters))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("turkish", "SINIR SİNİR sınır " + "SİNİR".lower(), "sınır sinir sınır sinir"),
        ("de", "Maße MAẞE Masse", "maße maße masse"),
        ("greek", "Πότε ποτέ", "πότε ποτέ"),
        ("arabic", "عَلى علي", "على علي"),
        ("yiddish", "אַ אָ", "אַ אָ"),
        ("english", "SINIR Maße", "sinir masse"),
    ],
)
def test_a_language_keeps_its_distinctions(language, text, expected):
    assert tokens(f"words(language={language})", text) == [expected.split()]


def test_an_unknown_language_is_refused():
    with pytest.raises(LexchainError, match="turkis.*turkish"):
        tokens("words(language=turkis)")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("came:) :-) =) :))) (: :)thanks", "came :) :) :) :) :) :) thanks"),
        (":( :-( :'( ;-) :D :P :/ <3 ^_^ -_- &lt;3", ":( :( :'( ;) :d :p :/ <3 ^^ -_- <3"),
        ("¿qué? wow!! لا؟ ？", "? qué ? wow ! ! لا ? ?"),
        ("http://a.b Re:Printer 10:30 either:(a) <30", "http a b re printer 10 30 either a < 30"),
        ("R&D this&nothing &notit; &#0;", "r d this nothing notit \ufffd"),
    ],
)
def test_emoticons_and_tone(text, expected):
    assert tokens("words", text) == [expected.split()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(SINIR,sınır)", "( SINIR , sınır )"),
        ("great:-)👍🏽!", "great :-) 👍🏽 !"),
        ("&quot;&#233;t&#233;&quot;,", "&quot; &#233;t&#233; ,"),
        ("مَكْسُورٌ، οδός.", "مَكْسُورٌ ، οδός ."),
    ],
)
def test_explain_finds_respelled_words(text, expected):
    assert list(find_words(text, registry.create("tokenizer", "words"))) == expected.split()


def test_the_stop_lists_keep_negations():
    stopped = {*read_stop_words("english"), *read_stop_words("dutch")}
    assert stopped.isdisjoint(["no", "not", "nor", "neither", "without", "cannot", "niet", "geen", "niets", "zonder"])
    assert not [word for word in stopped if word.endswith("n't")]
