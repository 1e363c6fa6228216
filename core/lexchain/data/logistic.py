"""A logistic curve over a few terms, which turns scores into chances."""

import numpy as np

RIDGE = 0.05


def logistic(terms: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    # Not `@`: BLAS rounds differently for batches of other sizes.
    return 1 / (1 + np.exp(-(terms * coefficients).sum(axis=1).clip(-30, 30)))


def fit_logistic(terms: np.ndarray, right: np.ndarray) -> tuple[float, np.ndarray]:
    """The loss and coefficients, by Newton's method. Platt's softened targets keep a few rows from giving 1."""
    hits, misses = right.sum(), (~right).sum()
    targets = np.where(right, (hits + 1) / (hits + 2), 1 / (misses + 2))

    def loss(coefficients: np.ndarray) -> float:
        odds = (terms * coefficients).sum(axis=1)
        return float((np.logaddexp(0, odds) - targets * odds).sum() + RIDGE * (coefficients**2).sum() / 2)

    coefficients = np.zeros(terms.shape[1])
    while True:
        chances, before = logistic(terms, coefficients), loss(coefficients)
        gradient = np.einsum("ij,i->j", terms, chances - targets) + RIDGE * coefficients
        curvature = np.einsum("ij,ik->jk", terms, terms * (chances * (1 - chances))[:, None])
        step = np.linalg.solve(curvature + RIDGE * np.eye(len(gradient)), gradient)
        while (after := loss(coefficients - step)) > before:
            step /= 2
        coefficients -= step
        if before - after < 1e-6:
            return after, coefficients
