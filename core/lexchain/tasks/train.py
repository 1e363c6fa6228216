"""Training as a user asks for it: with a code book, class weights, other columns or unlabelled texts."""

import logging
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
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
from lexchain.tasks.lessons import check_taught, teacher, with_lessons

log = logging.getLogger("lexchain")

GUESS = "No random sample of labelled rows backs its confidence, which is a guess. Use `sample` and `certify`."
#: One word or address, or a few words and then a number, but no fraction.
_IDENTIFIER = re.compile(r"(?!-?\d*[.,]\d+$)(\S*[\d@]\S*|[!-~]+|(\S+ ){1,3}\S*\d)")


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
    check_taught(rows := as_taught(rows))
    settings: dict[str, Any] = {"target": target, "calibration": calibration}
    if not unlabelled:
        return fitting.train(chain, registry, weighed(rows, class_weight), seed, **settings)
    teach = teacher(registry, unlabelled, seed)
    return fitting.train(chain, registry, rows, seed, teach=lambda *of: weighed(teach(*of), class_weight), **settings)


def as_taught(rows: Dataset) -> Dataset:
    _notice_odd_context(rows)
    return with_lessons(without_rules(rows))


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
            if rows.labels.find(label) == NONE or not (isinstance(factor, Real) and 0 < float(factor) < np.inf):
                raise LexchainError(f"class_weight needs classes and numbers above 0, not {label!r}: {factor!r}.")
            factors[rows.labels.find(label)] = factor
    else:
        raise LexchainError(f"class_weight is 'balanced' or a dict, not {class_weight!r}.")
    weights = weights * factors[rows.strata]
    weights /= weights.mean()
    # A few heavy rows are learned by heart, to no effect on new texts, unless the fit is loosened to match.
    return replace(
        rows, weights=weights / np.sqrt(np.square(weights).mean()) if class_weight == "balanced" else weights
    )


def _is_identifier(cells: list[str], values: list[str]) -> bool:
    """Nearly all differ, and they are neither measurements nor prose."""
    alike = sum(bool(_IDENTIFIER.fullmatch(value)) for value in values)
    return len(values) > 25 and alike > 0.9 * len(cells)


def _notice_odd_context(rows: Dataset) -> None:
    answers = codesets.signatures(rows.targets).tolist()
    for name, cells in rows.texts.columns.items() if len(rows) >= 30 else ():
        counts = Counter(cells)
        if _is_identifier([cell for cell in cells if cell], list(filter(None, counts))):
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
