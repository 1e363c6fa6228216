"""Calls in a second Python process, whose strings hash differently."""

import os
import pickle
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.backend.reduction import dumps

IDLE_SECONDS = 10


class CannotSend(Exception):
    """The call holds something that another process cannot import or unpickle."""


def call_elsewhere(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        call = bytes(dumps((function, arguments)))
    except (pickle.PicklingError, TypeError) as error:
        raise CannotSend(str(error)) from error
    try:
        return _worker(tuple(sys.path)).submit(_unpack_and_call, call).result()
    except RuntimeError:  # The worker died, and the next call needs a new one.
        _worker.cache_clear()
        raise


@lru_cache(maxsize=1)
def _worker(path: tuple[str, ...]) -> Any:
    """Kept for a while, since a test suite checks many plugins. It imports from `path`."""
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS, env={"PYTHONHASHSEED": hash_seed})


def _unpack_and_call(call: bytes) -> Any:
    try:
        function, arguments = pickle.loads(call)
    except (ImportError, AttributeError) as error:
        raise CannotSend(str(error)) from error
    return function(*arguments)
