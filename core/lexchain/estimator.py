"""The scikit-learn face of the engine."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from lexchain.chain import SLOTS, Chain
from lexchain.fitting import train
from lexchain.inputs import as_labels, as_texts
from lexchain.model import Model
from lexchain.registry import Registry
from lexchain.storage import load_model, save_model

if TYPE_CHECKING:
    import polars as pl


class TextClassifier(ClassifierMixin, BaseEstimator):
    """A chain of plugins as a scikit-learn classifier over strings.

    `chain` is a preset or a TOML file. Each slot overrides it, with a spec or a plugin object.
    """

    def __init__(
        self,
        chain: str | Path | None = None,
        *,
        tokenizer: Any = None,
        stopwords: str | Path | None = None,
        stemmer: Any = None,
        representation: Any = None,
        measure: Any = None,
        classifier: Any = None,
        reliability: Any = None,
        seed: int = 0,
    ) -> None:
        self.chain = chain
        self.tokenizer = tokenizer
        self.stopwords = stopwords
        self.stemmer = stemmer
        self.representation = representation
        self.measure = measure
        self.classifier = classifier
        self.reliability = reliability
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        """Train on texts and their labels."""
        registry = Registry()
        chain = Chain.resolve(registry, self.chain, {slot: getattr(self, slot) for slot in SLOTS})
        self.model_ = train(chain, registry, as_texts(X), as_labels(y), self.seed)
        return self

    @property
    def _model(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError("This TextClassifier is not fitted yet. Call fit, or use lexchain.load.")
        return self.model_

    @property
    def classes_(self) -> np.ndarray:
        return self._model.classes

    def predict(self, X: Any) -> np.ndarray:
        """A label for each text, of the type that `fit` was given."""
        return self._model.predict(as_texts(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows that sum to 1, with columns in the order of `classes_`."""
        return self._model.probabilities(as_texts(X))

    def decide(self, texts: Any, top: int = 1) -> "pl.DataFrame":
        """The columns that `lexchain predict` adds, as a polars data frame."""
        return self._model.code(as_texts(texts), top)

    def save(self, path: str | Path) -> None:
        """Write the model file, which `lexchain.load` and the command line both open."""
        save_model(self._model, Path(path))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags


def load(path: str | Path, plugins: Iterable[Any] = ()) -> TextClassifier:
    """Open a model file. `plugins` gives the classes that it needs and that no installed package offers."""
    model = load_model(Path(path), Registry.with_plugins(plugins))
    estimator = TextClassifier(**model.chain.model_dump(), seed=model.seed)
    estimator.model_ = model
    return estimator
