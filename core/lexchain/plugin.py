"""Everything that a plugin's author needs."""

from lexchain.arrays import tally
from lexchain.calls import similarity
from lexchain.corpus import Corpus, Tokens
from lexchain.errors import LexchainError
from lexchain.features import Block, Features
from lexchain.hookspecs import hookimpl
from lexchain.inputs import read_texts
from lexchain.kernels import kernel, unchecked_kernel
from lexchain.kinds import Classifier, Measure, Reliability, Representation, Stemmer, Tokenizer
from lexchain.ngrams import Ngrams
from lexchain.predictor import Answers
from lexchain.scikit import build_estimator
from lexchain.spec import Spec
from lexchain.strings import Strings, Vocabulary
from lexchain.threads import thread_map
from lexchain.training import Training, Trial
from lexchain.weights import Weights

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
    "hookimpl",
    "kernel",
    "read_texts",
    "similarity",
    "tally",
    "thread_map",
    "unchecked_kernel",
]
