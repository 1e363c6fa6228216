"""Each labelled row's doubt: about the chance that its label is wrong."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lexchain.data import codesets
from lexchain.data.dataset import Dataset
from lexchain.data.keys import text_keys
from lexchain.data.logistic import logistic
from lexchain.data.splits import firsts
from lexchain.errors import LexchainError
from lexchain.model import fitting
from lexchain.model.overrules import Rules
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.tasks.doubts.opinions import Opinions
from lexchain.tasks.lessons import with_lessons

#: For `Chain.resolve`: a smoother classifier than the default learns less from wrong labels.
DEFAULTS = {"classifier": "ensemble([svm(C=0.2), nb], weights=[1, 0.5])"}
#: Up to this many rows get ten folds. More get fewer, down to three.
FEW_ROWS = 15_000
#: The second round learns without the most doubtful rows, but from at least this share.
LEAST_KEPT = 0.8
#: Wrong labels blunt the chain's odds, and this power restores them.
SHARPNESS = 1.5


@dataclass(frozen=True, eq=False)
class Doubts:
    """For each of the `rows`: its `doubt`, the `suggested` label, the chain's own `answers`, and any coder's name.

    `texts` is a number that the copies of a text share, if their context is the same too.
    """

    rows: Dataset
    texts: np.ndarray
    answers: np.ndarray
    suggested: np.ndarray
    doubt: np.ndarray
    coders: np.ndarray | None = None

    @cached_property
    def order(self) -> np.ndarray:
        """The rows, most doubtful first."""
        return np.argsort(-self.doubt, kind="stable")

    @cached_property
    def versions(self) -> np.ndarray:
        return _versions(self.texts, self.rows.targets)


def find_doubts(
    chain: Chain | fitting.ChooseChain,
    registry: Registry,
    rows: Dataset,
    seed: int = 0,
    coders: np.ndarray | None = None,
) -> Doubts:
    """Judges every row, whether or not it is `train_only`. `coders` has a name for each."""
    fitting_rows = with_lessons(replace(rows, groups=None, weights=None, train_only=None))
    if len(rows) < 2:
        raise LexchainError("There are too few labelled rows to doubt. Label more rows.")
    chain = chain if isinstance(chain, Chain) else chain(fitting_rows)
    training = fitting.prepare(chain, registry, fitting_rows, seed)[1]
    texts = np.unique_inverse(text_keys(rows.texts.with_context()) if rows.texts.columns else rows.keys)[1]
    folds = 3 if training.costly else int(np.clip(10 * FEW_ROWS // len(rows), 3, 10))
    opinions = Opinions.of(training, len(rows), folds, 0)
    if not training.costly:
        doubt = _weigh(opinions, rows, texts, coders)[0]
        share = min(doubt.mean(), 1 - LEAST_KEPT)
        teaching = np.ones(len(fitting_rows), bool)
        teaching[: len(rows)] = ~opinions.differs(rows.targets) | (doubt <= np.quantile(doubt, 1 - share))
        second = Opinions.of(training, len(rows), folds, 1, teaching)
        opinions = replace(second, against=(opinions.against + second.against) / 2)
    doubt, suggested = _weigh(opinions, rows, texts, coders)
    return Doubts(rows, texts, opinions.answers, suggested, doubt, coders)


def _weigh(
    opinions: Opinions, rows: Dataset, texts: np.ndarray, coders: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's doubt, and the label to suggest."""
    once, versions = 1 / np.bincount(texts)[texts], _versions(texts, rows.targets)
    # A class with many wrong labels gets no sure answers, and must not be overlooked for that.
    sure = opinions.surest(texts, of_each_class=not rows.labels.several) * once
    slips = sure * opinions.differs(rows.targets)
    rate, odds = (slips.sum() + 0.5) / (sure.sum() + 1), SHARPNESS * opinions.against
    if coders is not None:
        whose = np.unique_inverse(coders)[1]
        odds = odds + np.log((np.bincount(whose, slips) + 2) / (rate * np.bincount(whose, sure) + 2))[whose]
    # Copies often have their label from one decision, so they vouch for it only a little.
    doubt = _with_mean(odds + np.log(once) / 2, once, rate)
    doubt, suggested = _settle_copies(doubt, opinions.answers, odds, texts, versions, rows.targets)
    if rules := Rules.of(rows.labels):
        ruled, answers = rules.find(rows.keys)
        doubt[ruled] = ~rows.labels.right(answers, rows.targets[ruled])
        suggested = codesets.with_rows(suggested, ruled, answers)
    return doubt, suggested


def _with_mean(odds: np.ndarray, weights: np.ndarray, mean: float) -> np.ndarray:
    from scipy.optimize import brentq

    def chances(shift: float) -> np.ndarray:
        return logistic((odds + shift)[:, None], np.ones(1))

    reach = np.abs(odds).max() + 30
    return chances(brentq(lambda shift: np.average(chances(shift), weights=weights) - mean, -reach, reach, xtol=1e-4))


def _settle_copies(
    doubt: np.ndarray,
    answers: np.ndarray,
    odds: np.ndarray,
    texts: np.ndarray,
    versions: np.ndarray,
    targets: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Where copies have different labels, one at most is right: their numbers and the chain's odds say which."""
    leaders, votes = firsts(versions), np.bincount(versions)
    text = texts[leaders]
    support = votes**2 * np.exp(-(np.bincount(versions, odds) / votes).clip(-8, 8) / 2)
    torn = np.flatnonzero(np.bincount(text)[texts] > 1)
    doubt[torn] = 1 - (support / np.bincount(text, support)[text])[versions[torn]]
    strongest = np.argsort(-support, kind="stable")
    winners = leaders[strongest[firsts(text[strongest])]]
    return doubt, codesets.with_rows(answers, torn, targets[winners[texts[torn]]])


def _versions(texts: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A number that rows share if they have one text and one label."""
    labels = np.unique_inverse(codesets.signatures(targets))[1]
    return np.unique_inverse(texts * (labels.max() + 1) + labels)[1]
