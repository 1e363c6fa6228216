import json

import pytest

PROBES = '''
"""Plugins that write down their calls in the file `log`, but for those of a warm-up, and can fail on request."""
import os
import signal

import numpy as np

from lexchain.plugin import Classifier, Representation, Stemmer, Tokenizer, Vocabulary
from lexchain.runtime.notices import _silenced


def note(log, event):
    if _silenced.get():
        return None
    with open(log, "a") as file:
        file.write(f"{event} {os.getpid()}\\n")
    with open(log) as file:
        return sum(line.split()[0] == event for line in file)


class Spaces(Tokenizer):
    def tokenize(self, texts):
        if len(texts) == 270:
            note(LOG, "tokenize")
        return [text.lower().split() for text in texts]


class Cut(Stemmer):
    letters: int = 4

    def stem(self, words):
        note(LOG, "stem")
        return [word[: self.letters] for word in words]


class Counts(Representation):
    def fit(self, corpus, labels):
        note(LOG, "represent")
        assert set(corpus.words) == {word for text in corpus.texts for word in text.lower().split()}
        self.stems_ = Vocabulary(corpus.stems)

    def transform(self, corpus):
        return corpus.counts() @ self.stems_.one_hot(corpus.stems)


class Centroid(Classifier):
    """Its fit number `at` ends as `how` says, or every fit if `at` is -1."""

    at: int = 0
    how: str = "raise"
    table: str = ""

    def fit(self, features, labels):
        if self.at in (note(LOG, "fit"), -1):
            if self.how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise KeyboardInterrupt if self.how == "interrupt" else RuntimeError("<b>no luck</b>")
        rows = features.tocsr().toarray()
        self.means_ = np.stack([rows[labels == label].mean(axis=0) for label in range(labels.max() + 1)])

    def scores(self, features):
        return features.tocsr() @ self.means_.T
'''


@pytest.fixture(autouse=True)
def journals(tmp_path, monkeypatch):
    """The folder in which this test's runs keep their journals."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "lexchain" / "compare"


@pytest.fixture
def tickets(write_csv, example):
    return write_csv("tickets.csv", text=example[0], label=example[1])


@pytest.fixture
def probes(tmp_path):
    """A plugin file, as `path`. `calls(event)` lists the process of each call so far."""

    class Probes:
        path, log = tmp_path / "probes.py", tmp_path / "calls.log"

        def calls(self, event):
            return [line.split()[1] for line in self.log.read_text().splitlines() if line.split()[0] == event]

    Probes.path.write_text(f"{PROBES}\nLOG = {str(Probes.log)!r}\n")
    return Probes()


@pytest.fixture
def compared(cli):
    """Runs compare, and returns its JSON without the times."""

    def run(*arguments):
        result = cli("compare", *arguments, "--json")
        assert result.code == 0, result.err
        return json.loads(
            result.out, object_hook=lambda record: {k: v for k, v in record.items() if "seconds" not in k}
        )

    return run
