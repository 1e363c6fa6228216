"""The checks. Each raises if the plugin fails it, and its docstring says how to mend that."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from reprlib import repr as brief
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from lexchain.errors import LexchainError
from lexchain.model.fitting import train
from lexchain.model.storage import load_model, save_model
from lexchain.registry.registry import Registry
from lexchain.testing.benches import Bench
from lexchain.testing.elsewhere import call_elsewhere
from lexchain.testing.samples import ODD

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
    _round_trip(bench, _reload, "once the model is saved and loaded")


def new_process(bench: Bench) -> None:
    """Python's hash() of a string and the order of a set change from one process to the next: use zlib.crc32
    and sorted. Keep what is learned on self, never on the class or in a global."""
    _round_trip(bench, lambda *given: call_elsewhere(_reload, *given), "when another process loads the model")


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
    ]


def _round_trip(bench: Bench, reload: Callable[..., np.ndarray], when: str) -> None:
    model = train(bench.chain, bench.registry, bench.training.dataset)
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
