"""Runs the cells that an earlier run did not finish, here or on a cluster."""

import logging
from collections.abc import Sequence
from threading import Event

from lexchain.data.splits import Split
from lexchain.registry.chain import Chain
from lexchain.runtime import progress
from lexchain.runtime.threads import thread_map
from lexchain.tasks.compare.journal import Journal
from lexchain.tasks.compare.remote import run_on_cluster
from lexchain.validation.engine import Cell, Engine, families


def run_cells(
    engine: Engine, chains: Sequence[Chain], splits: Sequence[Split], journal: Journal, scheduler: str | None
) -> dict[tuple[Chain, Split], Cell]:
    cells, total = journal.read(), len(chains) * len(splits)
    if cells:
        logging.getLogger("lexchain").warning(
            f"Resuming: {len(cells):,} of {total:,} cells were finished by an earlier run."
        )
    jobs = [(family, split) for split in splits for family in families([c for c in chains if (c, split) not in cells])]
    stopped = Event()
    with progress.task("Comparing", total) as advance:
        advance(len(cells))

        def finished(chain: Chain, split: Split, cell: Cell) -> None:
            cells[chain, split] = cell
            journal.write(chain, split, cell)
            if stopped.is_set():
                raise KeyboardInterrupt  # Ctrl-C reaches the main thread only.
            advance(1)

        hidden = progress.display.set(None)  # One bar, not another for each cell.
        try:
            if scheduler:
                run_on_cluster(scheduler, engine, jobs, finished)
            else:
                for family, split in jobs:
                    engine.warm_up(family, split)
                thread_map(lambda job: engine.run_family(*job, finished), jobs)
        finally:
            stopped.set()
            progress.display.reset(hidden)
    return {(chain, split): cells[chain, split] for chain in chains for split in splits}
