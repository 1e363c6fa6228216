"""polars waits for ever in a forked process, whose copy of its thread pool has no threads."""

import os
import sys

from lexchain.plugin import LexchainError


def _is_pool_worker() -> bool:
    processes = sys.modules.get("multiprocessing")
    if processes is None or processes.parent_process() is None:
        return False
    return (processes.current_process()._start_method or processes.get_start_method()) == "fork"


def _note_fork() -> None:
    global _inherited
    _inherited = "polars" in sys.modules


# The fork may have come before this import.
_inherited = "polars" in sys.modules and _is_pool_worker()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def refuse_after_fork(method: str) -> None:
    if _inherited:
        raise LexchainError(
            f"{method} uses polars, which hangs in a forked process. "
            'Use joblib.Parallel, threads or multiprocessing.get_context("spawn").'
        )
