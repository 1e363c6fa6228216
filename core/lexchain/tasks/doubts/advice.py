"""Whether more rows or cleaner labels would help a model that got no promise."""

from dataclasses import replace

import numpy as np

from lexchain.data.dataset import Dataset
from lexchain.data.splits import one_per_group
from lexchain.errors import LexchainError
from lexchain.model import fitting
from lexchain.model.model import Model
from lexchain.tasks.doubts.opinions import Opinions
from lexchain.tasks.lessons import with_lessons
from lexchain.tasks.train import without_rules

FOLDS = 3
MOST_TEXTS = 10_000
#: With fewer texts than this, an error rate says too little.
LEAST_TEXTS = 200
#: The error is still falling if a quarter of the rows leaves it this many times, or this much, higher.
FALLING = (1.5, 0.08)
#: A model's own errors grow as it gets less sure, and wrong labels do not.
#: The error is flat if the surer half of the answers has less than this many times that of the surest.
FLAT = 1.4
#: Above this error, a hard task and poor labels look alike.
MURKY = 0.2


def advice(model: Model, rows: Dataset) -> str:
    """A sentence for a model whose training `rows` could not back a promise, and else nothing.

    Wrong labels put a floor under the error of even the surest answers, and more rows do not lower it. So the chain
    is tried on the rows, and on a quarter of them. That costs about as much as three fits on at most MOST_TEXTS.
    """
    terms, rows = model.promise and model.promise.terms, without_rules(rows)
    if not terms or terms.threshold is not None or terms.basis in ("file", "sample") or not rows.sampled.any():
        return ""
    sampled = np.flatnonzero(rows.sampled)
    rows = rows.take(sampled[one_per_group(rows.keys[sampled], model.seed)[:MOST_TEXTS]])
    if len(rows) < LEAST_TEXTS:
        return f"More rows would help: {len(rows):,} different texts are too few to judge the labels by."
    try:
        training = fitting.prepare(model.chain, model.registry, with_lessons(replace(rows, weights=None)), model.seed)[
            1
        ]
        if training.costly:
            return ""
        places = np.arange(len(training.corpus))
        whole, quarter = (
            Opinions.of(training, len(rows), FOLDS, 0, teaching)
            for teaching in (None, (places % 4 == 0) | (places >= len(rows)))
        )
    except LexchainError:
        return ""
    now, before = _surest_error(whole, rows), _surest_error(quarter, rows)
    found = f"{now:.1%} of the model's surest answers differ from their label"
    if now <= terms.max_error / 2:
        return f"More rows would help: only {found}, so the labels are clean enough."
    if now > MURKY:
        return (
            f"More rows or a better chain would help, or else cleaner labels: {found}, which is too many to tell. "
            "If the first rows that `lexchain doubts` lists are wrong, it is the labels."
        )
    if before >= min(now * FALLING[0], now + FALLING[1]):
        found += f", down from {before:.1%} with a quarter of the rows"
        surer_half = whole.differs(rows.targets)[whole.sureness >= np.median(whole.sureness)].mean()
        if now <= terms.max_error or surer_half >= FLAT * now:
            return f"More rows would help: {found}."
        return (
            f"Cleaner labels and more rows would help: {found}, but hardly fewer than of less sure answers. "
            "`lexchain doubts` lists the likely mistakes."
        )
    return (
        f"Cleaner labels would help more than more rows: {found}, and {before:.1%} did with a quarter of the rows. "
        "`lexchain doubts` lists the likely mistakes. If it finds few, the texts do not tell these classes apart."
    )


def _surest_error(opinions: Opinions, rows: Dataset) -> float:
    return float(opinions.differs(rows.targets)[opinions.surest(np.arange(len(rows)))].mean())
