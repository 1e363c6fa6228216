"""The model that is served: loaded, warmed, and replaced when its file is."""

import gc
import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lexchain.data.texts import Texts
from lexchain.errors import LexchainError, cause
from lexchain.gate import drift
from lexchain.model.model import Model
from lexchain.model.storage import load_model, read_manifest
from lexchain.registry.registry import Registry
from lexchain.tasks.explain.explanation import explain
from lexchain.tasks.predict import decide_batch

POLL_SECONDS = 0.2
#: A file that would not load is tried again after so many polls, as the cause may have been a lock or a lack of memory.
POLLS_TO_RETRY = 150
WARMING = ["My order 123 has not come, and I can't pay!", "Ça coûte 5 €, naïve 東京 🙂", "", "a few words " * 200]


@dataclass(frozen=True, eq=False)
class Served:
    """`id` is the start of the file's SHA-256."""

    model: Model
    id: str
    manifest: dict[str, Any]

    @cached_property
    def number(self) -> int:
        return int(self.id, 16)


class ModelFile:
    """`served` is the last model that the file held. `error` says why that is not the one in it now."""

    def __init__(self, path: Path, registry: Registry) -> None:
        self._path, self._registry, self._stamp = path, registry, _stamp(path)
        self.served, self.error = self._load(), ""

    def watch(self, stop: threading.Event, changed: Callable[[], None]) -> None:
        """Until `stop`, load the file whenever it has changed and then lain still for one poll."""
        last, polls = self._stamp, 0
        while not stop.wait(POLL_SECONDS):
            stamp, polls = _stamp(self._path), polls + 1
            if stamp == last and (stamp != self._stamp or (self.error and polls >= POLLS_TO_RETRY)):
                self._stamp, before, polls = stamp, (self.served.id, self.error), 0
                self._reload()
                if (self.served.id, self.error) != before:
                    changed()
                gc.collect()  # A model has cycles, and its arrays are large.
            last = stamp

    def _reload(self) -> None:
        try:
            served = self._load()
            if _stamp(self._path) == self._stamp:  # Else its id may be that of another file, and the next poll acts.
                self.served, self.error = served, ""
        except Exception as error:
            self.error = str(error) if isinstance(error, LexchainError) else cause(error)

    def _load(self) -> Served:
        model = load_model(self._path, self._registry)
        with open(self._path, "rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        served = Served(model, digest[:12], read_manifest(self._path))
        _warm(model)
        return served


def _stamp(path: Path) -> tuple[int, ...]:
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return ()


def _warm(model: Model) -> None:
    """Ask it in every way that a client can, which loads the compiled loops and whatever else waits until used."""
    words = [*WARMING, " ".join(model.labels.spelled[:100])]
    texts = Texts(words, {name: [""] * len(words) for name in model.headers.context})
    decide_batch(model, texts, 1 if model.labels.several else 2, wide=True)
    decide_batch(model, texts.take(slice(1)))
    explain(model, words[0], dict.fromkeys(model.headers.context, ""))
    if model.promise:
        drift.compare(model.promise.reference, model.promise.reference, max_error=-1)  # At that error, each test runs.
