"""Compiled loops that cost nothing until they first run."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from typing import Any

from lexchain.runtime.entry_points import spare_numba


class Kernel:
    """A function that numba compiles on its first call, since importing numba is slow."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = options

    @cached_property
    def _compiled(self) -> Any:
        import numba

        from lexchain.runtime.kernel_cache import KernelCache

        spare_numba()
        compiled = numba.njit(nogil=True, error_model="numpy", **self._options)(self._function)
        with suppress(RuntimeError, OSError):  # With no writable cache folder, each process compiles.
            compiled._cache = KernelCache(self._function)
        return compiled

    @property
    def _numba_type_(self) -> Any:
        # numba reads this attribute, which lets one kernel call another.
        return self._compiled._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)


def kernel(function: Callable[..., Any]) -> Kernel:
    """Compile a loop over arrays. It releases the GIL, and an index out of range raises IndexError."""
    return Kernel(function, boundscheck=True)


def unchecked_kernel(function: Callable[..., Any]) -> Kernel:
    """Like `kernel`, for a hot loop whose caller has checked every shape and index."""
    return Kernel(function, boundscheck=False)
