import numpy as np
import pytest

from lexchain import TextClassifier
from lexchain.validation.metrics import calibration_error

# The accuracy of word and character tf-idf with LinearSVC, and how far below it the default chain may fall.
PEER = {
    "snippets": (72.0, 0.5),
    "mr": (78.2, 0.5),
    "trec6": (88.2, 1.5),
    "banking77": (91.3, 0.5),
    "clinc150": (92.4, 0.5),
    "isco_nl": (75.4, 0.5),
    "ecosent_nl": (64.1, 1.5),
}


def run(dataset, name, **options):
    texts, labels = dataset(name, "test")
    coded = TextClassifier(**options).fit(*dataset(name)).decide(texts)
    right = coded["predicted"].to_numpy() == np.array(labels, object)
    return 100 * right.mean(), calibration_error(coded["confidence"].to_numpy(), right)


def test_the_default_chain_keeps_up_with_scikit_learn_and_is_calibrated(dataset):
    results = {name: run(dataset, name) for name in PEER}
    for name, (peer, slack) in PEER.items():
        assert results[name][0] >= peer - slack, name
    assert sum(accuracy for accuracy, _ in results.values()) >= sum(peer for peer, _ in PEER.values())
    assert max(results[name][1] for name in ("mr", "banking77", "isco_nl")) <= 0.05


@pytest.mark.parametrize("classifier", ["nb", "logreg", "knn"])
def test_confidence_is_calibrated_for_other_classifiers(dataset, classifier):
    assert run(dataset, "banking77", classifier=classifier, representation="wvtf")[1] <= 0.05


def test_a_file_sorted_by_label_trains_as_well_as_a_shuffled_one(dataset):
    rows, test = (sorted(zip(*dataset("banking77"), strict=True), key=lambda row: row[1]), dataset("banking77", "test"))
    shuffled = [rows[row] for row in np.random.default_rng(0).permutation(len(rows))]
    scores = [TextClassifier().fit(*map(list, zip(*order, strict=True))).score(*test) for order in (rows, shuffled)]
    assert scores[0] == pytest.approx(scores[1], abs=0.003)
