"""Each check catches a plugin with its fault, and is the first to do so."""

import json
import textwrap
from pathlib import Path

import pytest

from lexchain.testing import check, run_checks

FAULTS = Path(__file__).with_name("faults.py")

CAUGHT = {
    "shapes": """drops_rows gives_nan misnames_columns bad_notes wider_in_training shuffles_labels gives_strings
        merges_stems unbounded gives_distances one_column_for_two scales_its_input percent needs_trials""",
    "determinism": "noisy",
    "learns_nothing": "keeps_learning",
    "word_ids": "keeps_ids keeps_ids_quietly",
    "batches": "scales_by_batch looks_at_neighbours scales_by_largest centres_scores ranks",
    "odd_text": "divides_by_length skips_empty_texts needs_ascii indexes_short_words recurses",
    "refitting": "accumulates learns_on_the_class",
    "model_file": "forgets_the_underscore hides_its_state keeps_an_object",
    "new_process": "hashes",
    "several_codes": "promises_several scores_absence",
    "weights": "promises_weights ignores_weights inverts_weights",
}

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize(("name", "by"), [(name, by) for by in CAUGHT for name in CAUGHT[by].split()])
def test_a_fault_is_caught_with_a_remedy(name, by):
    failed = [result for result in run_checks(name, plugins=[FAULTS]) if result.status == "failed"]
    assert failed and failed[0].check == by, failed
    assert failed[0].problem and failed[0].mend


@pytest.mark.parametrize("spec", ["sound(letters=2)", "centroid"])
def test_the_plugins_that_the_faults_are_made_from_pass(cli, spec):
    result = cli("plugins", "check", spec, "--plugin", FAULTS)
    assert result.code == 0 and spec in result.out and "skipped" not in result.out


def test_the_command_and_the_assertion_say_what_to_do(cli):
    result = cli("plugins", "--plugin", FAULTS, "check", "recurses")
    assert result.code == 1 and "FAILED  odd_text: given ['yyyy" in result.out and "To mend: Expect" in result.out
    with pytest.raises(AssertionError, match=r"(?s)RecursionError.*faults.py, line \d+.*To mend"):
        check("recurses", plugins=[FAULTS])


def test_a_name_is_checked_in_each_kind_that_has_it(cli, tmp_path):
    source = """
        from lexchain.plugin import Stemmer
        class Words(Stemmer):
            letters: int = 4
            def stem(self, words):
                print("chatter")
                return [word[: self.letters] for word in words]
    """
    (file := tmp_path / "words.py").write_text(textwrap.dedent(source))

    def kinds(*arguments):
        return {one["kind"] for one in json.loads(cli("plugins", "check", *arguments, "--plugin", file, "--json").out)}

    assert kinds("words") == {"tokenizer", "stemmer"}
    assert kinds("words", "--kind", "tokenizer") == {"tokenizer"}
    assert kinds("words(letters=3)") == {"stemmer"}


@pytest.mark.parametrize(
    ("spec", "message"),
    [("portr", "Did you mean 'porter'"), ("nb(alfa=1)", "Did you mean 'alpha'"), ("sklearn", "As a classifier:")],
)
def test_bad_input_is_not_a_failed_check(cli, spec, message):
    result = cli("plugins", "check", spec)
    assert result.code == 2 and message in result.err


def test_a_plugin_for_other_texts_is_checked_on_them(cli, tickets, tmp_path):
    source = """
        from lexchain.plugin import Representation, Vocabulary
        class Parcels(Representation):
            def transform(self, corpus):
                return corpus.counts() @ Vocabulary(["parcel"]).one_hot(corpus.words)
    """
    (file := tmp_path / "parcels.py").write_text(textwrap.dedent(source))
    assert "--data FILE" in cli("plugins", "check", "parcels", "--plugin", file).out
    assert cli("plugins", "check", "parcels", "--plugin", file, "--data", tickets).code == 0


def test_an_object_is_checked():
    from sklearn.feature_extraction.text import HashingVectorizer

    results = run_checks(HashingVectorizer(n_features=256))
    assert {(result.kind, result.status) for result in results} == {("representation", "passed")}
