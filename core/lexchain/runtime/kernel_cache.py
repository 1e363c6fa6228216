"""numba's cache on disk, made harmless: one that is spoilt or cannot be written only costs a compilation."""

import pickle
from contextlib import suppress
from hashlib import sha256
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.serialize import dumps


class KernelCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file: Any = _Checked(self._cache_file)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:
            with suppress(OSError):
                self.flush()  # Or a spoilt index would also refuse what is compiled next.
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


class _Checked:
    """Entries with a checksum. Damaged machine code would crash, as would another signature's after a race."""

    def __init__(self, files: Any) -> None:
        self._files = files
        self.flush = files.flush

    def save(self, key: Any, data: Any) -> None:
        packed = dumps(data)
        self._files.save(key, (_checksum(key, packed), packed))

    def load(self, key: Any) -> Any:
        checksum, packed = self._files.load(key) or (None, b"")
        return pickle.loads(packed) if checksum == _checksum(key, packed) else None


def _checksum(key: Any, packed: bytes) -> bytes:
    return sha256(repr(key).encode() + packed).digest()
