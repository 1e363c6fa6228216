"""Chains run round by round, and those that fall clearly behind stop."""

from collections.abc import Sequence

import numpy as np

from lexchain.data.labels import Labels
from lexchain.data.splits import Split
from lexchain.errors import LexchainError
from lexchain.registry.chain import Chain
from lexchain.runtime import progress
from lexchain.tasks.search.choice import Tried
from lexchain.validation.engine import Engine

# A chain stops when it is this many standard errors behind the leader.
STOP_ERRORS = 2.0
# Accuracies this close are a tie.
TIE = 0.001


def race(engine: Engine, chains: Sequence[Chain], splits: Sequence[Split], groups: np.ndarray) -> list[Tried]:
    """How each chain did, the winner first. A tie goes to the earlier chain."""
    right = {chain: np.empty(0, int) for chain in chains}
    rounds, errors = dict.fromkeys(chains, 0), {}
    running, units = list(chains), np.empty(0, int)
    with progress.task("Searching", len(splits)) as advance:
        for split in splits:
            if len(running) < 2:
                break
            for chain, (cell,) in zip(running, engine.run(running, [split]), strict=True):
                if cell.error:
                    errors[chain] = cell.error
                else:
                    right[chain] = np.append(
                        right[chain], Labels.right(cell.predicted, engine.rows.targets[split.test])
                    )
                    rounds[chain] += 1
            if not (finished := [chain for chain in running if chain not in errors]):
                raise LexchainError(f"The search has no chain left that works. {errors[running[0]]}")
            units = np.append(units, groups[split.test])
            leader = max((right[chain] for chain in finished), key=np.sum)
            running = [chain for chain in finished if not _is_behind(leader - right[chain], units)]
            advance(1)
    best = max(right[chain].sum() for chain in running)
    winner = next(chain for chain in running if right[chain].sum() >= best - TIE * len(units))

    def lead(chain: Chain) -> float | None:
        own = right[chain]
        return None if chain in errors or not len(own) else float((own - right[winner][: len(own)]).mean())

    tried = [Tried(chain, rounds[chain], lead(chain), errors.get(chain)) for chain in chains]
    return sorted(tried, key=lambda entry: (entry.chain != winner, entry.lead is None, -(entry.lead or 0)))


def _is_behind(gaps: np.ndarray, units: np.ndarray) -> bool:
    """A sign-flip test on each group's gap, since alike rows are right or wrong together."""
    return bool(gaps.sum() > STOP_ERRORS * np.sqrt((np.bincount(units, gaps) ** 2).sum()))
