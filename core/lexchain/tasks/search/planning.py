"""From a user's options to a chain, or to a search that will choose one."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lexchain.contracts import calls
from lexchain.data.dataset import Dataset
from lexchain.errors import LexchainError
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain, read_chain
from lexchain.registry.registry import Registry
from lexchain.tasks.search.candidates import encoder_spec, listed_slots
from lexchain.tasks.search.choice import Choice
from lexchain.tasks.search.effort import DEFAULT_EFFORT, Effort, effort_named
from lexchain.tasks.search.race import race
from lexchain.tasks.search.validation import Validation
from lexchain.validation.engine import Engine

#: Of an encoder beside the representation of a chain that is no search.
ENCODER_WEIGHT = 2

_searching = ContextVar("searching", default=False)


@dataclass(eq=False)
class Search:
    """Checked candidates. `fitting.train` calls it with the training rows, and `choice` keeps the result."""

    registry: Registry
    candidates: list[Chain]
    effort: Effort
    encoder: str | None
    seed: int
    choice: Choice | None = None

    def __call__(self, rows: Dataset) -> Chain:
        self.choice = self.run(rows)
        return self.choice.chain

    def run(self, rows: Dataset) -> Choice:
        preprocessor = Preprocessor.of(self.candidates[0], self.registry, self.seed)
        if self.encoder:
            # An encoder that cannot be had is an error, and not just some candidates that lose.
            encoder = self.registry.create("representation", self.encoder)
            calls.fit_transform(encoder, preprocessor([max(rows.texts, key=len)]), np.zeros(1, int))
        validation = Validation.of(rows, preprocessor, self.effort, self.seed)
        sample, splits = validation.rows, validation.splits(self.effort.rounds, self.seed)
        engine = Engine(self.registry, sample, self.seed)
        with _without_notices():
            tried = race(engine, self.candidates, splits, validation.units)
        return Choice(tried[0].chain, tried, len(sample))


def plan_chain(
    registry: Registry,
    chain: str | Path | None,
    slots: Mapping[str, Any] | None = None,
    defaults: Mapping[str, str] | None = None,
    *,
    effort: str | None = None,
    encoder: str | Path | None = None,
    also: Sequence[str | Path] | None = None,
    seed: int = 0,
) -> Chain | Search:
    """As `Chain.resolve`, but a preset or file with candidates gives a search. `slots` override them all."""
    listing = read_chain(registry, str(chain or "default"))
    if "candidates" not in listing:
        if effort or also:
            raise LexchainError("effort and also belong to a search. Set the chain to auto.")
        plain = Chain.resolve(registry, chain, slots, defaults)
        if not encoder:
            return plain
        joined = f"{plain.representation} + {ENCODER_WEIGHT}*{encoder_spec(read_chain(registry, 'auto'), encoder)}"
        return plain.model_copy(update={"representation": registry.canonical("representation", joined)})
    fixed = {slot: value for slot, value in (slots or {}).items() if value is not None}
    if encoder and "representation" in fixed:
        raise LexchainError("A fixed representation leaves the search no place for an encoder. Drop one.")
    effort, spec = effort or DEFAULT_EFFORT, encoder_spec(listing, encoder) if encoder else None
    listed = [Chain.resolve(registry, None, own | fixed, defaults) for own in listed_slots(listing, effort, spec)]
    names = [also] if isinstance(also, str | Path) else also or ()
    if not (candidates := listed + [Chain.resolve(registry, name, fixed, defaults) for name in names]):
        raise LexchainError(f"{chain} lists no candidate for the effort {effort}. Add one, or raise the effort.")
    return Search(registry, list(dict.fromkeys(candidates)), effort_named(effort), spec, seed)


@contextmanager
def _without_notices() -> Iterator[None]:
    """Notices about chains that the user never named would mislead. The winner's come when it is trained."""
    logging.getLogger("lexchain").addFilter(_is_wanted)
    token = _searching.set(True)
    try:
        yield
    finally:
        _searching.reset(token)


def _is_wanted(record: logging.LogRecord) -> bool:
    return not _searching.get()
