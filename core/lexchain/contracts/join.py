"""Representations side by side: the `+` of a spec."""

from collections.abc import Sequence

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Representation, name_of
from lexchain.data.corpus import Corpus
from lexchain.data.features import Features
from lexchain.runtime.threads import thread_map

# With fewer tokens than this, a second thread costs more than it saves.
THREADED_TOKENS = 10_000


class Join(Representation):
    """Each part is scaled so that the root mean square length of its training rows is its weight."""

    parts: list[Representation]
    weights: list[float]

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        self.fit_transform(corpus, labels)

    def fit_transform(self, corpus: Corpus, labels: np.ndarray) -> Features:
        def fit_part(part: Representation) -> tuple[Features, float]:
            features = calls.fit_transform(part, corpus, labels)
            calls.require_features(part, features)
            return features, float(np.sqrt(features.squared_norms().mean())) or 1.0

        parts, lengths = zip(*thread_map(fit_part, self.parts), strict=True)
        self.scales_ = [weight / length for weight, length in zip(self.weights, lengths, strict=True)]
        self.widths_ = [features.shape[1] for features in parts]
        return self._side_by_side(parts)

    def transform(self, corpus: Corpus) -> Features:
        apply = thread_map if len(corpus.ids) > THREADED_TOKENS else map
        parts = zip(self.parts, self.widths_, strict=True)
        return self._side_by_side(list(apply(lambda part: calls.transform(part[0], corpus, part[1]), parts)))

    def _side_by_side(self, parts: Sequence[Features]) -> Features:
        return Features(
            block.scaled(scale) for part, scale in zip(parts, self.scales_, strict=True) for block in part.blocks
        )

    def column_names(self) -> list[str]:
        return [
            f"{name_of(part)}:{column}"
            for part, width in zip(self.parts, self.widths_, strict=True)
            for column in calls.column_names(part, width) or range(width)
        ]
