from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexchain import LexchainError
from lexchain.contracts.options import plain
from lexchain.contracts.spec import Spec, alternatives, parse
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry

registry = Registry()


def resolve(chain=None, **slots):
    return Chain.resolve(registry, chain, slots)


@pytest.mark.parametrize(
    ("slot", "written", "printed"),
    [
        ("stemmer", " snowball( dutch ) ", "snowball(language=dutch)"),
        ("classifier", "nb(alpha=1e+0, variant=multinomial)", "nb(alpha=1)"),
        ("representation", "wvtf(min_df=2,ngrams=2)+2.0 * chars()", "wvtf(ngrams=2, min_df=2) + 2*chars"),
        ("tokenizer", r"regex(pattern='\w+|[,(]')", r'regex(pattern="\w+|[,(]")'),
        ("tokenizer", "regex(pattern=12)", 'regex(pattern="12")'),
        ("classifier", "sklearn(SVC(C=2,kernel=linear))", "sklearn(estimator=SVC(C=2, kernel=linear))"),
    ],
)
def test_a_spec_has_one_printed_form(slot, written, printed):
    assert getattr(resolve(**{slot: written}), slot) == printed
    assert getattr(resolve(**{slot: printed}), slot) == printed


scalars = st.text() | st.integers(-(10**9), 10**9) | st.floats(allow_nan=False, allow_infinity=False) | st.booleans()


@given(st.recursive(scalars | st.none(), st.lists, max_leaves=8))
def test_any_value_parses_back_to_itself(value):
    assert plain(parse(str(Spec("name", (), {"option": value}))).options["option"]) == value


def test_alternatives_multiply_out():
    specs = alternatives("nb(alpha=0.1|1, priors=equal|observed),svm")
    assert [str(spec) for spec in specs][::2] == ["nb(alpha=0.1, priors=equal)", "nb(alpha=1, priors=equal)", "svm"]


PIECES = [
    *"()[],=|+*'\" 2",
    "wvtf",
    "chars",
    "nb",
    "ngrams",
    "alpha",
    "none",
    "1e999",
    "-1",
    "²",
    "members",
    "ensemble",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.sampled_from(["representation", "classifier"]))
def test_any_text_is_a_spec_or_one_clear_error(text, kind):
    with suppress(LexchainError):
        printed = registry.canonical(kind, text)
        assert registry.canonical(kind, printed) == printed


@pytest.mark.parametrize(
    ("slots", "message"),
    [
        ({"stemmer": "potter"}, "Did you mean 'porter'"),
        ({"classifier": "nb(alpah=1)"}, "Did you mean 'alpha'"),
        ({"classifier": "nb(alpha=-1)"}, "alpha of nb cannot be -1"),
        ({"classifier": "nb,svm"}, "only `compare`"),
        ({"classifier": "nb + svm"}, "Only representations"),
        ({"classifier": "sklearn(RandomForest)"}, "Did you mean 'RandomForestClassifier'"),
        ({"classifier": "sklearn(SVC(kernal=rbf))"}, "Did you mean 'kernel'"),
        ({"stemmer": "snowball(language=duch)"}, "'dutch'"),
        ({"classifier": "svm(c=1)"}, "Did you mean 'C'"),
        ({"stopwords": True}, "a list of words"),
        ({"stopwords": "englsh"}, "Did you mean 'english'"),
        ({"tokenizer": "regex(pattern='(')"}, "not valid"),
        ({"representation": "wvtf(ngrams=2"}, "expected ',' or '\\)'"),
        ({"representation": "chars(shortest=6)"}, "above longest"),
        ({"representation": "a(" * 17 + ")" * 17}, "nest at most"),
        ({"representation": "a" * 10_001}, "at most 10,000 characters"),
        ({"classifier": "nb(" + ",".join(f"o{n}=1|2" for n in range(60)) + ")"}, "more than 10,000"),
        ({"chain": "kaptien"}, "Did you mean 'kaptein'"),
    ],
)
def test_a_wrong_chain_names_the_cause(slots, message):
    with pytest.raises(LexchainError, match=message):
        resolve(**slots)


def test_a_flag_overrides_a_file_which_overrides_the_default(tmp_path):
    path = tmp_path / "chain.toml"
    path.write_text('stemmer = "porter"\nclassifier = "knn"\n')
    chain = resolve(path, classifier="nb")
    assert (chain.tokenizer, chain.stemmer, chain.classifier) == ("words", "porter", "nb")
    path.write_text(chain.to_toml())
    assert resolve(path) == chain
    path.write_text('stemer = "porter"')
    with pytest.raises(LexchainError, match="Did you mean 'stemmer'"):
        resolve(path)
