from typing import Annotated, Literal

import numpy as np
from annotated_types import Gt

from lexchain.plugin import Features, LexchainError
from lexchain_builtin.classifiers._linear import Linear


class Nb(Linear):
    """Naive Bayes over counts or other weights that are not negative.

    alpha: the smoothing that is added to every count.
    variant: multinomial, or complement, which copes better with classes of unequal size.
    priors: observed in training, or equal. The complement variant has none.
    """

    takes_negatives = False

    alpha: Annotated[float, Gt(0)] = 0.3
    variant: Literal["multinomial", "complement"] = "multinomial"
    priors: Literal["observed", "equal"] = "observed"

    def fit(self, features: Features, labels: np.ndarray, weights: np.ndarray | None = None) -> None:
        from scipy.sparse import csr_array

        for block in features.blocks:
            if block.has_negatives():
                raise LexchainError(f"nb cannot take the negative values of {block.name!r}. Use svm or logreg.")
        if labels.ndim == 2:
            self.slopes_: np.ndarray = np.concatenate(
                [np.diff(pair.slopes_) for pair in self.against_rest(features, labels, weights)]
            )
            return
        weights = np.ones(len(labels)) if weights is None else weights
        membership = csr_array((weights.astype(np.float32), (labels, np.arange(len(labels)))))
        counts = features.premultiply(membership)
        counts.data = counts.data.astype(np.float64)
        sizes, smoothing = counts.sum(axis=1), self.alpha * features.shape[1]
        # Each log-likelihood splits into a sparse weight, a slope per class, and a part that all classes share.
        if self.variant == "multinomial":
            counts.data = np.log1p(counts.data / self.alpha)
            slopes = -np.log(sizes + smoothing)
        else:
            totals = counts.sum(axis=0)[counts.indices]
            counts.data = np.log1p(counts.data / (np.maximum(totals - counts.data, 0) + self.alpha))
            slopes = np.log(sizes.sum() - sizes + smoothing)
        has_priors = self.variant == "multinomial" and self.priors == "observed"
        self.keep(counts.T, np.log(np.bincount(labels, weights) / weights.sum()) * has_priors)
        self.slopes_ = (slopes - slopes.mean()).astype(np.float32)

    def scores(self, features: Features) -> np.ndarray:
        scores = super().scores(features)
        scores += features.row_sums()[:, None] * self.slopes_
        return scores
