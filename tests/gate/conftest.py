import numpy as np
import pytest

from lexchain import TextClassifier

CLASSES = ["0110", "billing", "repairs", "travel"]


def make_rows(count, seed=0, on_topic=0.45):
    """Texts of six words, each from its class's own words or from words that all classes use."""
    random = np.random.default_rng(seed)
    labels = random.integers(len(CLASSES), size=count)
    owners = np.where(random.random((count, 6)) < on_topic, labels[:, None], random.integers(12, size=(count, 6)))
    numbers = owners * 40 + random.integers(40, size=(count, 6))
    words = ["".join(letters) for letters in np.random.default_rng(7).choice(list("abdeiklmnorstu"), (480, 6))]
    return [" ".join(words[n] for n in row) for row in numbers], [CLASSES[label] for label in labels]


@pytest.fixture(scope="session")
def rows():
    return make_rows


@pytest.fixture(scope="session")
def promised():
    return TextClassifier(max_error="5%").fit(*make_rows(3000))


@pytest.fixture(scope="session")
def model_file(promised, tmp_path_factory):
    path = tmp_path_factory.mktemp("gate") / "model.lexchain"
    promised.save(path)
    return path
