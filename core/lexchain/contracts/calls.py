"""Calls into plugins, which check the result and name the plugin that fails."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from traceback import walk_tb
from typing import TYPE_CHECKING, Any

import numpy as np

from lexchain.contracts.kinds import (
    Classifier,
    Measure,
    Plugin,
    Reliability,
    Representation,
    Stemmer,
    Tokenizer,
    family,
    name_of,
)
from lexchain.data.corpus import Corpus, Tokens
from lexchain.data.features import Features
from lexchain.data.strings import Strings
from lexchain.errors import LexchainError, NoFeaturesError, PluginError, cause

if TYPE_CHECKING:
    from lexchain.contracts.predictor import Answers
    from lexchain.wordnet import WordNet


@contextmanager
def blaming(plugin: Plugin | type[Plugin], title: str = "") -> Iterator[None]:
    """Turn whatever a plugin raises into an error that names it. A class needs a `title`."""
    try:
        yield
    except (LexchainError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        if isinstance(plugin, Plugin):
            plugin = _innermost(plugin, error)
            origin = f" (from {plugin._registered[1]})" if plugin._registered[1] else ""
            title = f"{plugin.kind} {name_of(plugin)!r}{origin}"
        file = getattr(sys.modules.get(plugin.__module__), "__file__", None) or ""
        raise PluginError(f"The {title} failed: {cause(error, file)}") from error


def _innermost(plugin: Plugin, error: BaseException) -> Plugin:
    """The plugin or, if the error came from there, one that it holds or the measure that it was handed."""
    held = [one for member in family(plugin) for one in (member, vars(member).get("measure"))]
    callers = [frame.f_locals.get("self") for frame, _ in walk_tb(error.__traceback__)]
    culprits = [one for caller in callers for one in held if one is caller and isinstance(one, Plugin)]
    return culprits[-1] if culprits else plugin


def _expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise ValueError(f"it returned the wrong {what}: {found}, not {wanted}")


def tokenize(tokenizer: Tokenizer, texts: Sequence[str]) -> Tokens:
    with blaming(tokenizer):
        tokens = Tokens.of(tokenizer.tokenize(texts))
        _expect("number of texts", len(tokens), len(texts))
    return tokens


def stem(stemmer: Stemmer, words: Strings) -> Strings:
    with blaming(stemmer):
        stems = Strings.of(stemmer.stem(words))
        _expect("number of stems", len(stems), len(words))
    return stems


def fit_transform(representation: Representation, corpus: Corpus, labels: Any) -> Features:
    with blaming(representation):
        features = Features.of(representation.fit_transform(corpus, labels), name_of(representation))
        _expect("number of rows", len(features), len(corpus))
    return Features(features.blocks, corpus.texts)


def require_features(representation: Representation, features: Features) -> None:
    """Columns of zeros are no use to a classifier."""
    if not any(block.width and block.left.data.any() for block in features.blocks):
        raise NoFeaturesError(
            f"The representation {name_of(representation)!r} leaves no features for these texts. "
            "Prune less (min_df), give it more rows, or choose another."
        )


def transform(representation: Representation, corpus: Corpus, width: int | None = None) -> Features:
    """`width` is the number of columns that it gave in training."""
    with blaming(representation):
        features = Features.of(representation.transform(corpus), name_of(representation))
        _expect("number of rows", len(features), len(corpus))
        if width not in (None, features.shape[1]):
            raise ValueError(
                f"it returned {features.shape[1]} columns, and {width} in training. "
                "Fix its columns in fit, with a Vocabulary"
            )
    return Features(features.blocks, corpus.texts)


def column_names(representation: Representation, width: int) -> list[str] | None:
    with blaming(representation):
        if (names := representation.column_names()) is None:
            return None
        _expect("number of column names", len(names), width)
        return [str(name) for name in names]


def notes(representation: Representation, corpus: Corpus) -> list[str]:
    with blaming(representation):
        lines = representation.notes(corpus)
        if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
            raise TypeError("its notes must be a list of strings")
    return lines


def similarity(measure: Measure, wordnet: "WordNet", a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`measure.similarity`, checked, so that an error names the measure and not its caller."""
    with blaming(measure):
        result = np.ascontiguousarray(measure.similarity(wordnet, a, b), np.float64)
        _expect("shape of similarities", result.shape, a.shape)
        if not (result.min(initial=0) >= -1e-6 and result.max(initial=0) <= 1 + 1e-6):
            raise ValueError("its similarities hold NaN or a value outside 0 to 1")
    return result


def fit(classifier: Classifier, features: Features, labels: np.ndarray, weights: np.ndarray | None = None) -> None:
    if weights is not None and not classifier.takes_weights:
        raise LexchainError(
            f"The classifier {name_of(classifier)!r} cannot take row weights, which weighing and balancing need. "
            "Drop those, or choose another, such as svm."
        )
    with blaming(classifier):
        classifier.fit(features, labels, **({} if weights is None else {"weights": weights}))


def scores(classifier: Classifier, features: Features, classes: int) -> np.ndarray:
    with blaming(classifier):
        result = np.asarray(classifier.scores(features))
        result = np.ascontiguousarray(result, np.result_type(result, np.float32))
        _expect("shape of scores", result.shape, (len(features), classes))
        if not (np.isfinite(result.min(initial=0)) and np.isfinite(result.max(initial=0))):
            raise ValueError("its scores hold NaN or an infinite value")
    return result


def confidence(reliability: Reliability, answers: "Answers") -> np.ndarray:
    with blaming(reliability):
        result = np.asarray(reliability.confidence(answers), np.float64)
        _expect("shape of confidences", result.shape, answers.predicted.shape)
        if not ((result >= 0) & (result <= 1)).all():
            raise ValueError("its confidences hold NaN or a value outside 0 to 1")
    return result
