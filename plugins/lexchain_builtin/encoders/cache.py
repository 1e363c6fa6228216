"""The vectors that an encoder has made, shared by every fold, chain and thread of a process."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Lock

import numpy as np

# Beyond the room that training asks for. A long stream of predictions never holds more than this.
SPARE_ROWS = 25_000

#: A batch of vectors, which another thread may still be making, and a row of it.
Place = tuple[Future[np.ndarray], int]


class VectorCache:
    """The oldest go first, so that a batch's rows leave together and its memory is freed."""

    def __init__(self) -> None:
        self._places: OrderedDict[bytes, Place] = OrderedDict()
        self._room = 0
        self._lock = Lock()

    def make_room(self, training_rows: int) -> None:
        """Keep the rows of a training and as many again, for the rows that it holds out."""
        with self._lock:
            self._room = max(self._room, 2 * training_rows)

    def find(self, keys: Sequence[bytes]) -> dict[bytes, Place]:
        with self._lock:
            return {key: self._places[key] for key in keys if key in self._places}

    def fill(self, keys: list[bytes], make: Callable[[list[bytes]], np.ndarray]) -> dict[bytes, Place]:
        """The place of each key, after making the vectors that no thread has begun."""
        batch: Future[np.ndarray] = Future()
        new = []
        try:
            with self._lock:
                new = [key for key in keys if key not in self._places]
                self._places.update((key, (batch, row)) for row, key in enumerate(new))
                places = {key: self._places[key] for key in keys}
                while len(self._places) > self._room + SPARE_ROWS:
                    self._places.popitem(last=False)
            if new:
                batch.set_result(make(new))
        except BaseException as error:
            # Those who wait must hear of it, and a later call must try again.
            with self._lock:
                for key in new:
                    self._places.pop(key, None)
            batch.set_exception(error)
            raise
        return places
