"""Everything that a plugin's author needs."""

from collections.abc import Iterator
from pathlib import Path

from lexchain.contracts.calls import similarity
from lexchain.contracts.hookspecs import hookimpl
from lexchain.contracts.kinds import Classifier, Measure, Reliability, Representation, Stemmer, Tokenizer
from lexchain.contracts.predictor import Answers
from lexchain.contracts.scikit import build_estimator
from lexchain.contracts.spec import Spec
from lexchain.contracts.training import Training, Trial
from lexchain.data.arrays import tally
from lexchain.data.corpus import Corpus, Tokens
from lexchain.data.features import Block, Features
from lexchain.data.logistic import fit_logistic, logistic
from lexchain.data.ngrams import Ngrams
from lexchain.data.ranking import highest, insert_ranked
from lexchain.data.splits import deal_folds
from lexchain.data.strings import Strings, Vocabulary
from lexchain.data.weights import Weights
from lexchain.errors import LexchainError
from lexchain.runtime.kernels import kernel, unchecked_kernel
from lexchain.runtime.progress import task as progress
from lexchain.runtime.threads import thread_map

__all__ = [
    "Answers",
    "Block",
    "Classifier",
    "Corpus",
    "Features",
    "LexchainError",
    "Measure",
    "Ngrams",
    "Reliability",
    "Representation",
    "Spec",
    "Stemmer",
    "Strings",
    "Tokenizer",
    "Tokens",
    "Training",
    "Trial",
    "Vocabulary",
    "Weights",
    "build_estimator",
    "deal_folds",
    "fit_logistic",
    "highest",
    "hookimpl",
    "insert_ranked",
    "kernel",
    "logistic",
    "progress",
    "read_texts",
    "similarity",
    "tally",
    "thread_map",
    "unchecked_kernel",
]


def read_texts(path: str | Path) -> Iterator[list[str]]:
    """The column `text` of a file in any format that the commands read, a few megabytes at a time."""
    from lexchain import tables  # Listing the plugins must not wait for polars.

    return tables.read_texts(path)
