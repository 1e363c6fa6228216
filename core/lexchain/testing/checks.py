"""The checks. Each raises if the plugin fails it, and its docstring says how to mend that."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from reprlib import repr as brief
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from lexchain.data.codesets import as_matrix
from lexchain.data.dataset import Dataset
from lexchain.errors import LexchainError
from lexchain.model.fitting import prepare, train
from lexchain.model.model import Model
from lexchain.model.storage import load_model, save_model
from lexchain.registry.registry import Registry
from lexchain.testing.benches import Bench
from lexchain.testing.elsewhere import call_elsewhere
from lexchain.testing.samples import ODD, Sample

# As a share of the row's largest value. Matrix libraries round differently for batches of other sizes.
TOLERANCE = 1e-4


def shapes(bench: Bench) -> None:
    """Return one finite result for each input, in the shape and range that the kind's contract gives, and
    leave the inputs as they are."""
    plugin = bench.fitted()
    bench.apply(plugin, bench.training.texts)
    bench.inspect(plugin)


def determinism(bench: Bench) -> None:
    """Draw random numbers from np.random.default_rng(self.seed), and do not read the clock."""
    texts = bench.training.texts
    one, other = (bench.apply(bench.fitted(), texts) for _ in range(2))
    _same(one, other, texts, "in a second run with the same data and seed")


def word_ids(bench: Bench) -> None:
    """Word ids and row numbers belong to one corpus. Key what fit learns by a Vocabulary, and look each new
    corpus's words up in it with find or one_hot."""
    texts = bench.training.texts
    forwards, backwards = bench.apply(bench.fitted(), texts), bench.apply(bench.fitted(), texts[::-1])
    _same(forwards, backwards[::-1], texts, "when the texts come in another order, which renumbers the words")


def learns_nothing(bench: Bench) -> None:
    """Learn only in fit. Later calls must not change the plugin, or test texts would leak into it."""
    texts, plugin = bench.training.texts, bench.fitted()
    before = bench.apply(plugin, texts)
    with suppress(LexchainError):  # Failing on new texts is for the next checks to explain.
        bench.apply(plugin, bench.unseen)
    _same(before, bench.apply(plugin, texts), texts, f"once {bench.method} has seen other texts")


def batches(bench: Bench) -> None:
    """Work out each row from its own input alone. Learn any mean, maximum or frequency in fit, and not from
    the batch."""
    texts, plugin = bench.unseen, bench.fitted()
    together = bench.apply(plugin, texts)
    _same(together, bench.apply(plugin, texts[::-1])[::-1], texts, "when its batch is reversed")
    for row, text in enumerate(texts):
        _same(together[row : row + 1], bench.apply(plugin, [text]), [text], "alone than in a batch")


def odd_text(bench: Bench) -> None:
    """Expect empty batches, texts with no words or no known words, very short and very long words, and any
    script. Guard each division and index, and give such a text zeros."""
    plugin = bench.fitted()
    for texts in [[], *([text] for text in ODD), ODD]:
        try:
            bench.apply(plugin, texts)
        except LexchainError as error:
            raise AssertionError(f"given {brief(texts)}: {error}") from error
    try:
        bench.apply(bench.fitted(bench.training.plus(ODD)), ODD)
    except LexchainError as error:
        raise AssertionError(f"with odd texts among the training rows: {error}") from error


def refitting(bench: Bench) -> None:
    """Build all state anew at the start of fit, and keep it on self, never on the class or in a global."""
    texts, plugin = bench.unseen, bench.fitted(bench.other)
    expected = bench.apply(plugin, texts)
    refitted = bench.fitted()
    _same(expected, bench.apply(plugin, texts), texts, "once another instance has been fitted")
    bench.fit(refitted, bench.other)
    _same(expected, bench.apply(refitted, texts), texts, "after a second fit than after a first")


def model_file(bench: Bench) -> None:
    """Keep all that fit learns in attributes that end in one underscore, as arrays, sparse matrices, JSON
    values, a Vocabulary, plugins or scikit-learn estimators."""
    _round_trip(bench, _trained(bench, bench.training.dataset), _reload, "once the model is saved and loaded")


def new_process(bench: Bench) -> None:
    """Python's hash() of a string and the order of a set change from one process to the next: use zlib.crc32
    and sorted. Keep what is learned on self, never on the class or in a global."""
    model = _trained(bench, bench.training.dataset)
    _round_trip(bench, model, partial(call_elsewhere, _reload), "when another process loads the model")


def several_codes(bench: Bench) -> None:
    """A row may have several codes, or none. A classifier that sets takes_several gets a rows x codes matrix of
    booleans, and scores each code higher where it applies. Without that flag, the core does this for it."""
    rows, texts = bench.training.with_several_codes, bench.unseen
    model = _trained(bench, rows)
    if bench.kind == "classifier":
        scores, has = model.answer(rows.texts).scores, as_matrix(rows.targets, len(rows.labels))
        sides = np.sign(scores - np.median(scores, axis=0))
        if sides[has].mean() < sides[~has].mean() - 0.5:
            raise AssertionError("a code gets lower scores where it applies than where it does not")
    alone = np.concatenate([model.probabilities([text]) for text in texts])
    _same(model.probabilities(texts), alone, texts, "alone than in a batch, with several codes")
    _round_trip(bench, model, _reload, "once a model with several codes is saved and loaded")


def weights(bench: Bench) -> None:
    """If takes_weights is set, fit must take the keyword weights, and let a row count by its weight."""
    if not bench.create("classifier").takes_weights:
        return
    texts, labels = bench.training.texts, bench.training.labels
    # Each text comes with its own label and with another, and only the weights tell which to believe.
    torn = Sample(texts * 2, np.r_[labels, (labels + 1) % (labels.max() + 1)]).dataset
    trusted, doubted = (
        prepare(bench.chain, bench.registry, replace(torn, weights=np.repeat(pair, len(texts))))[1]
        .fit()
        .answer(bench.corpus(texts))
        for pair in ([1.9, 0.1], [0.1, 1.9])
    )
    if np.array_equal(trusted.scores, doubted.scores):
        raise AssertionError("the weights change nothing")
    if np.mean(trusted.predicted == labels) < np.mean(doubted.predicted == labels) - 0.2:
        raise AssertionError("it follows the rows with the lower weight")


#: After one of these fails, later checks would fail for the same cause and give the wrong remedy.
BLOCKING = (shapes, determinism, learns_nothing, word_ids, model_file)


def checks_for(kind: str) -> list[Callable[[Bench], None]]:
    """In an order in which a fault is first met by the check that knows its remedy."""
    learns = kind in ("representation", "classifier", "reliability")
    return [
        shapes,
        determinism,
        learns_nothing,
        *([word_ids] if kind in ("representation", "reliability") else []),
        batches,
        odd_text,
        *([refitting] if learns else []),
        model_file,
        new_process,
        *([several_codes] if learns else []),
        *([weights] if kind == "classifier" else []),
    ]


def _trained(bench: Bench, rows: Dataset) -> Model:
    return train(bench.chain, bench.registry, rows)


def _round_trip(bench: Bench, model: Model, reload: Callable[..., np.ndarray], when: str) -> None:
    with TemporaryDirectory() as folder:
        save_model(model, path := Path(folder, "model.lexchain"))
        reloaded = reload(bench.registry, path, bench.unseen)
    _same(model.probabilities(bench.unseen), reloaded, bench.unseen, when)


def _reload(registry: Registry, path: Path, texts: list[str]) -> np.ndarray:
    return load_model(path, registry).probabilities(texts)


def _same(one: Any, other: Any, texts: Sequence[str], when: str) -> None:
    if isinstance(one, list):
        differ = np.array([a != b for a, b in zip(one, other, strict=True)])
    elif one.shape != other.shape:
        raise AssertionError(f"there are {other.shape[1]} columns in place of {one.shape[1]} {when}")
    else:
        one, other = csr_array(one), csr_array(other)
        differ = abs(one - other).max(axis=1).toarray() > TOLERANCE * abs(one).max(axis=1).toarray()
    if differ.any():
        raise AssertionError(f"{brief(texts[int(differ.argmax())])} gets another result {when}")
