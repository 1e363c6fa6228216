import numpy as np
from scipy.sparse import csr_array

from lexchain.plugin import Classifier, Features


class Centroid(Classifier):
    """Rocchio: answers with the class whose mean row points most nearly the same way as the text."""

    def fit(self, features: Features, labels):
        membership = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
        sums = features.premultiply(membership).toarray()
        lengths = np.linalg.norm(sums, axis=1, keepdims=True)
        self.centroids_ = (sums / np.maximum(lengths, 1e-12)).T

    def scores(self, features: Features):
        return features @ self.centroids_
