"""A whole comparison: running the grid, and ranking it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from lexchain.errors import LexchainError
from lexchain.model.fitting import chain_defaults
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.tasks.compare.grid import Grid
from lexchain.tasks.compare.journal import Journal
from lexchain.tasks.compare.ranking import Ranking
from lexchain.tasks.compare.running import run_cells
from lexchain.tasks.compare.study import Study
from lexchain.tasks.compare.summary import summarise
from lexchain.tasks.train import weighed
from lexchain.validation.engine import Engine


@contextmanager
def run_comparison(
    registry: Registry,
    grid: Grid,
    study: Study,
    scheduler: str | None,
    command: Callable[[dict[str, str]], str],
) -> Iterator[tuple[Ranking, dict[str, Any]]]:
    """The ranking and its summary. `command` spells how to train the winner.

    The run can resume until the block, which writes the outputs, has ended without an error.
    """
    settings = study.settings
    weigh = partial(weighed, class_weight=settings.class_weight)
    engine = Engine(registry, study.dataset, settings.seed, settings.target, weigh)
    journal = Journal(engine, grid.chains, study.splits)
    ranking = Ranking(study, grid, run_cells(engine, grid.chains, study.splits, journal, scheduler))
    try:
        summary = summarise(ranking)
    except LexchainError:
        journal.discard()  # Every chain failed, so there is nothing to resume.
        raise
    best, default = summary["results"][0], Chain.resolve(registry, defaults=chain_defaults(settings.target))
    chosen = {
        slot: spec
        for slot, spec in best["chain"].items()
        if spec != getattr(default, slot) or (slot in summary["varied"] and slot not in best["unused"])
    }
    summary["command"] = command(chosen)
    yield ranking, summary
    journal.discard()
