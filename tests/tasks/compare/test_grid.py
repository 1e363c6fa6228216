import pytest

from lexchain import LexchainError
from lexchain.gate.target import Target
from lexchain.plugin import Representation
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.tasks.compare.grid import build_grid


def grid(chain=None, target=None, **slots):
    return build_grid(Registry(), chain, slots, target)


def test_specs_and_option_values_multiply_and_repeats_run_once():
    chains = grid(stemmer=["none", "porter,none"], stopwords="none, english", classifier="nb(0.1|1),svm").chains
    assert len(chains) == 12
    assert [chain.classifier for chain in chains[:3]] == ["nb(alpha=0.1)", "nb(alpha=1)", "svm"]


def test_an_unused_measure_runs_once_and_says_so():
    found = grid(representation="wvtf,sawn_wvtf,bow + sawn", measure="wup,path,lin")
    assert (len(found.combinations), len(found.chains)) == (9, 7)
    assert "9 combinations make 7" in found.merging_note()
    assert grid(classifier="nb,svm").merging_note() is None


def test_a_stemmer_that_nothing_reads_runs_once():
    class Lengths(Representation):
        uses_stems = False

        def transform(self, corpus):
            return [[len(text)] for text in corpus.texts]

    chains = grid(stemmer="none,porter", representation=[Lengths, "lengths + lengths, lengths + bow"]).chains
    assert [chain.representation for chain in chains if chain.stemmer == "porter"] == ["lengths + bow"]


def test_measures_that_nothing_uses_name_the_representations_that_do():
    with pytest.raises(LexchainError, match="Add one that does: .*sawn, sawn_wvtf"):
        grid(representation="wvtf,bow", measure="wup,lin")


def test_the_reliability_counts_only_with_a_promise():
    assert len(grid(reliability="margin,meta").chains) == 1
    assert len(grid(reliability="margin,meta", target=Target(0.1)).chains) == 2


def test_presets_mean_what_they_mean_to_train():
    assert grid("default,cber", classifier="knn").chains == [
        Chain.resolve(Registry(), name, {"classifier": "knn"}) for name in ("default", "cber")
    ]


def test_a_file_holds_alternatives_and_whole_chains(tmp_path):
    path = tmp_path / "a, b.toml"
    path.write_text('chain = ["cber", {stemmer = "none,porter"}]\nclassifier = ["nb(alpha=1|2)", "svm"]')
    found = grid(str(path))
    assert [chain.stemmer for chain in found.chains] == ["wordnet"] * 3 + ["none"] * 3 + ["porter"] * 3
    assert path in found.files


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('stemer = "porter"', "Did you mean 'stemmer'"),
        ('chain = "auto"', "auto is a search"),
        ("stemmer = []", "is empty"),
        ("stemmer = 3", "must be a spec"),
        ('chain = "grid.toml"', "Unknown slot: 'chain'"),
    ],
)
def test_bad_files(tmp_path, monkeypatch, text, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grid.toml").write_text(text)
    with pytest.raises(LexchainError, match=message):
        grid("grid.toml")


def test_a_grid_past_the_limit_is_refused():
    values = "|".join(map(str, range(1, 102)))
    with pytest.raises(LexchainError, match="10,201 combinations"):
        grid(representation=f"bow(min_df={values})", classifier=f"nb(alpha={values})")
