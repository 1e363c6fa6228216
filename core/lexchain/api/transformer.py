"""Any representation as a scikit-learn transformer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import vstack
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from lexchain.data.features import Features
from lexchain.data.texts import as_texts
from lexchain.registry.chain import SLOTS, Chain
from lexchain.registry.registry import Registry
from lexchain.tasks.features import NamedFeatures

DENSE_COLUMNS = 1024


class TextFeatures(TransformerMixin, BaseEstimator):
    """Turns strings into a representation's named columns, as `lexchain features` does.

    `chain` is a preset or a TOML file, and each slot overrides it. The result is a numpy array if `dense`, and
    a sparse one if not; by default it is dense up to 1,024 columns. `plugins` is as for `TextClassifier`.
    """

    def __init__(
        self,
        chain: str | Path | None = None,
        *,
        tokenizer: Any = None,
        stopwords: str | Path | Sequence[str] | None = None,
        stemmer: Any = None,
        representation: Any = None,
        measure: Any = None,
        plugins: Sequence[Any] = (),
        dense: bool | None = None,
        seed: int = 0,
    ) -> None:
        self.chain = chain
        self.representation = representation
        self.tokenizer, self.stopwords, self.stemmer, self.measure = tokenizer, stopwords, stemmer, measure
        self.plugins = plugins
        self.dense = dense
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from texts and, if there are any, their labels."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """The features to train on. Where labels shape them they are cross-fitted, unlike `transform`'s."""
        registry = Registry.with_plugins(self.plugins)
        chain = Chain.resolve(registry, self.chain, {slot: getattr(self, slot, None) for slot in SLOTS})
        texts = as_texts(X)
        self.features_, features, rows = NamedFeatures.fit(chain, registry, texts, y, self.seed)
        if len(rows) == len(texts):
            return self._matrix(features)
        skipped = np.setdiff1d(np.arange(len(texts)), rows)
        both = vstack([features.tocsr(), self.features_.transform(texts.take(skipped)).tocsr()], "csr")
        return self._matrix(Features.of(both[np.argsort(np.concatenate([rows, skipped]))]))

    def transform(self, X: Any) -> Any:
        """A row for each text, which does not depend on the other texts."""
        check_is_fitted(self)
        return self._matrix(self.features_.transform(as_texts(X)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """A distinct name for each column."""
        check_is_fitted(self)
        return np.array(self.features_.names, object)

    def _matrix(self, features: Features) -> Any:
        dense = features.shape[1] <= DENSE_COLUMNS if self.dense is None else self.dense
        return features.tocsr().toarray() if dense else features.tocsr()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags
