import numpy as np
import pytest

from lexchain import TextClassifier

CODES = ["3", "7", "12", "price", "staff"]


def make_answers(count, seed=0, least=1):
    """Texts with two words for each of their codes, now and then another code's word, and filler."""
    random = np.random.default_rng(seed)
    words = np.array(["".join(w) for w in np.random.default_rng(7).choice(list("abdeiklmnorstu"), (400, 6))])
    texts, labels = [], []
    for _ in range(count):
        codes = np.sort(random.choice(5, random.integers(least, 4), replace=False, p=[0.3, 0.3, 0.2, 0.1, 0.1]))
        numbers = [*(np.repeat(codes, 2) * 8 + random.integers(8, size=2 * len(codes))), *random.integers(400, size=3)]
        texts.append(" ".join(words[random.permutation(numbers)]))
        labels.append(sorted(CODES[code] for code in codes))
    return texts, labels


@pytest.fixture(scope="session")
def answers():
    return make_answers


@pytest.fixture(scope="session")
def coder():
    return TextClassifier().fit(*make_answers(600))


@pytest.fixture(scope="session")
def coder_file(coder, tmp_path_factory):
    coder.save(path := tmp_path_factory.mktemp("several") / "model.lexchain")
    return path
