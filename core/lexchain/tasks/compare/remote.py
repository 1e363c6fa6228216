"""The engine's jobs on a Dask cluster."""

from collections.abc import Sequence

from lexchain.data.splits import Split
from lexchain.registry.chain import Chain
from lexchain.registry.stopwords import as_setting, names_a_file, read_stop_words
from lexchain.runtime import scheduler
from lexchain.validation.engine import Cell, Engine, Finished

Job = tuple[list[Chain], Split]


def run_on_cluster(address: str, engine: Engine, jobs: Sequence[Job], finished: Finished) -> None:
    splits = list(dict.fromkeys(split for _, split in jobs))
    numbers = {split: number for number, split in enumerate(splits)}
    stop_files = filter(names_a_file, {chain.stopwords for family, _ in jobs for chain in family})
    work = engine, splits, {name: read_stop_words(name) for name in stop_files}
    with scheduler.connect(address) as client:
        from distributed import KilledWorker, as_completed

        name = scheduler.share(client, work)

        def run(some: Sequence[Job]) -> list[Job]:
            """Returns the jobs that Dask gave up on, because their workers kept dying."""
            running = {
                client.submit(_run_family, name, family, numbers[split], pure=False): (family, split)
                for family, split in some
            }
            crashed = []
            for future in as_completed(running, loop=client.loop):
                family, split = running.pop(future)
                try:
                    for chain, cell in future.result().items():
                        finished(chain, split, cell)
                except KilledWorker:
                    crashed.append((family, split))
            return crashed

        # A crash takes down all that is on its worker. Only a cell that also crashes alone is to blame.
        for family, split in run(jobs):
            for chain in family:
                if run([([chain], split)]):
                    finished(chain, split, Cell(error="It crashed every worker that ran it."))


def _run_family(name: str, family: list[Chain], split: int) -> dict[Chain, Cell]:
    engine, splits, stop_lists = scheduler.shared(name)
    words = stop_lists.get(family[0].stopwords)
    changes = {} if words is None else {"stopwords": as_setting(words)}
    asked = {chain.model_copy(update=changes): chain for chain in family}
    cells: dict[Chain, Cell] = {}
    engine.warm_up(list(asked), splits[split])
    engine.run_family(list(asked), splits[split], lambda chain, _, cell: cells.update({asked[chain]: cell}))
    return cells
