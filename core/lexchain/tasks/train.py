"""Training as a user asks for it: with a code book, class weights, other columns or unlabelled texts."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lexchain.data import codesets
from lexchain.data.codesets import NONE
from lexchain.data.dataset import Dataset
from lexchain.data.texts import Texts
from lexchain.errors import LexchainError
from lexchain.gate.target import Target
from lexchain.model import fitting
from lexchain.model.model import Model
from lexchain.model.overrules import Rules
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.tasks.lessons import teacher, with_lessons

log = logging.getLogger("lexchain")

GUESS = "No random sample of labelled rows backs its confidence, which is a guess. Use `sample` and `certify`."


def train_model(
    chain: Chain | fitting.ChooseChain,
    registry: Registry,
    rows: Dataset,
    seed: int = 0,
    *,
    target: Target | None = None,
    calibration: Dataset | None = None,
    unlabelled: Texts | None = None,
    class_weight: str | Mapping[Any, float] | None = None,
) -> Model:
    _notice_odd_context(rows)
    rows = weighed(with_lessons(without_rules(rows)), class_weight)
    teach = teacher(registry, unlabelled, seed) if unlabelled else None
    return fitting.train(chain, registry, rows, seed, target=target, calibration=calibration, teach=teach)


def without_rules(rows: Dataset) -> Dataset:
    """The rows that a rule would code stand outside the promise, so they only teach."""
    if (rules := Rules.of(rows.labels)) is None:
        return rows
    train_only = ~rows.sampled
    train_only[rules.find(rows.keys)[0]] = True
    return replace(rows, train_only=train_only)


def weighed(rows: Dataset, class_weight: str | Mapping[Any, float] | None) -> Dataset:
    """With `balanced`, every class weighs the same in all. A row with several codes counts as its rarest."""
    if class_weight is None:
        return rows
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights
    if class_weight == "balanced":
        places, codes = codesets.pairs(rows.targets)
        factors = 1 / np.bincount(codes, weights[places], len(rows.labels)).clip(1e-12)
    elif isinstance(class_weight, Mapping):
        factors = np.ones(len(rows.labels))
        for label, factor in class_weight.items():
            if rows.labels.find(label) == NONE or not 0 < factor < np.inf:
                raise LexchainError(f"class_weight needs classes and numbers above 0, not {label!r}: {factor!r}.")
            factors[rows.labels.find(label)] = factor
    else:
        raise LexchainError(f"class_weight is 'balanced' or a dict, not {class_weight!r}.")
    weights = weights * factors[rows.strata]
    return replace(rows, weights=weights / weights.mean())


def _notice_odd_context(rows: Dataset) -> None:
    answers = codesets.signatures(rows.targets).tolist()
    for name, cells in rows.texts.columns.items() if len(rows) >= 30 else ():
        counts = Counter(cells)
        if len(counts) > 0.95 * len(rows) and not any(
            " " in cell or "." in cell[:-1] and "@" not in cell for cell in counts
        ):
            log.warning(f"The context {name!r} looks like an identifier: nearly every row has its own value. Drop it.")
            continue
        pairs = Counter(zip(cells, answers, strict=True))
        commonest = {cell: count for (cell, _), count in reversed(pairs.most_common())}
        # A value's first row tells nothing, since it cannot but agree with itself.
        told, asked = sum(commonest.values()) - len(counts), len(rows) - len(counts)
        if asked > len(rows) / 2 and told > 0.98 * asked and max(Counter(answers).values()) < 0.95 * len(rows):
            log.warning(
                f"The context {name!r} gives the label away: it tells it in {told / asked:.0%} of the rows. "
                "Drop it, unless uncoded rows have it too."
            )
