"""A fitted representation whose columns have names: the engine under `features` and `TextFeatures`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Representation, name_of
from lexchain.data.dataset import Dataset
from lexchain.data.features import Features
from lexchain.data.texts import Texts
from lexchain.errors import NoFeaturesError, PluginError
from lexchain.model.fitting import prepare
from lexchain.model.model import Model
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry


@dataclass(frozen=True, eq=False)
class NamedFeatures:
    preprocessor: Preprocessor
    representation: Representation
    width: int

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(model.preprocessor, model.predictor.representation, model.predictor.width)

    @classmethod
    def fit(
        cls, chain: Chain, registry: Registry, texts: Texts, labels: Any, seed: int
    ) -> tuple[Self, Features, np.ndarray]:
        """Learn from the labelled texts, or from all if `labels` is None.

        Also returns the features that a classifier would be trained on, and the rows that they belong to.
        """
        rows = Dataset.unlabelled(texts) if labels is None else Dataset.of(texts, labels)
        preprocessor, training = prepare(chain, registry, rows, seed)
        representation = training.representation
        try:
            features = calls.fit_transform(
                representation, training.corpus, None if labels is None else np.unique_inverse(rows.strata)[1]
            )
        except PluginError as error:
            if labels is not None:
                raise
            raise PluginError(f"{error}. It was given no labels, and may need them: give it some.") from error
        if not features.shape[1]:
            raise NoFeaturesError(f"The representation {name_of(representation)!r} finds no columns. Prune less.")
        return cls(preprocessor, representation, features.shape[1]), features, rows.places

    def transform(self, texts: Sequence[str]) -> Features:
        return calls.transform(self.representation, self.preprocessor(texts), self.width)

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column. Columns without one are numbered."""
        names = calls.column_names(self.representation, self.width)
        if names is None:
            return [f"{name_of(self.representation)}:{column}" for column in range(self.width)]
        counts = Counter(names)
        return [name if counts[name] == 1 else f"{name} ({column})" for column, name in enumerate(names)]
