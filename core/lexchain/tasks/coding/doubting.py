"""From the model's margins to its chances of being wrong, and to the order of asking.

Folds would mislead here: people code the hardest answers, and a model that lacks one of those is far worse than
the real one. So each decision is a trial of the model of its time, which had not seen that answer.
"""

import numpy as np

#: What is believed before any trial, and how firmly: the log odds of an error at a margin of 0, their fall with the
#: margin, their rise with a trial's age, and the log odds of an error that no margin shows.
PRIOR, SPREAD = np.array([0.5, -6.5, 0.3, -5.5]), np.array([2.0, 0.8, 0.4, 1.8])
#: Each answer that is torn between the same two codes as a less sure one loses this share of its priority.
SAMENESS = 0.1
#: An answer with more than this share of the rows would be drawn in an audit anyway.
HEAVY = 1 / 300
#: One task in so many is a random row, which tries the sure answers too. Later there is one in `lessons / RARER`.
SCOUTS, RARER = 8, 30


def doubt_of(margins: np.ndarray, unit: float, trials: np.ndarray) -> np.ndarray:
    """`trials` has a row for each decision, oldest first: the margin, and whether the model was wrong."""
    from scipy.optimize import minimize
    from scipy.special import expit

    ages = np.log((len(trials) + 100) / (np.arange(len(trials)) + 100))
    terms = np.stack([np.ones(len(trials)), np.log1p(trials[:, 0] / unit), ages])
    wrong, weights = trials[:, 1], np.exp(-ages)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        seen, hidden = expit((values[:3, None] * terms).sum(axis=0)), expit(values[3])
        chance, off = (hidden + (1 - hidden) * seen).clip(1e-9, 1 - 1e-9), (values - PRIOR) / SPREAD
        pull = weights * (chance - wrong) / chance
        gradient = np.append((terms * pull * seen).sum(axis=1), pull.sum() * hidden) + off / SPREAD
        return (off**2).sum() / 2 - (weights * np.log(np.where(wrong, chance, 1 - chance))).sum(), gradient

    base, slope, _, hidden = minimize(loss, PRIOR, jac=True).x
    return 1 - expit(-hidden) * expit(-base - min(slope, -0.1) * np.log1p(margins / unit))


def order_of(doubt: np.ndarray, rows: np.ndarray, ranked: np.ndarray, coded: np.ndarray, seed: int) -> np.ndarray:
    """The most wrong rows to be expected come first, but not many of one kind together."""
    random = np.random.default_rng([seed, 2, len(coded)])
    priority, luck = np.where(rows > max(HEAVY * rows.sum(), 1), 1, doubt) * rows, random.exponential(size=len(rows))
    priority[coded], luck[coded] = 0, np.inf
    kinds = np.sort(ranked[:, :2], axis=1) @ [2**16, 1]
    by_kind = np.lexsort((luck, -priority, kinds))
    ahead = np.arange(len(rows)) - np.searchsorted(kinds[by_kind], kinds[by_kind])
    priority[by_kind] *= 1 - SAMENESS * np.minimum(ahead, 3)
    places = np.argsort(np.lexsort((luck, -priority))).astype(float)
    gap = max(SCOUTS, len(coded) / RARER)
    scouts = np.argsort(luck / rows)[: RARER // 2]
    places[scouts] = np.minimum(places[scouts], gap * (np.arange(len(scouts)) + random.uniform(0.2, 1)))
    return np.argsort(places, kind="stable").astype(np.int32)
