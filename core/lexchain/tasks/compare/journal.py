"""The finished cells of a run that is under way, so that it can resume.

A journal holds class numbers and times under digests: no text, no label and no error message.
"""

import json
import logging
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock

import numpy as np

from lexchain.data.splits import Split
from lexchain.model.overrules import Rules
from lexchain.registry.chain import Chain
from lexchain.tasks.compare.provenance import Provenance, digest
from lexchain.validation.engine import Cell, Engine

KEPT_SECONDS = 30 * 24 * 3600


class Journal:
    def __init__(self, engine: Engine, chains: Sequence[Chain], splits: Sequence[Split]) -> None:
        provenance = Provenance(engine.registry)
        self._chains = {chain: provenance.of(chain) for chain in chains}
        self._splits = {split: digest(_bytes_digest(split.train), _bytes_digest(split.test)) for split in splits}
        folder = next(filter(_is_usable, _folders()), None)
        self._path = folder and folder / f"{_data_digest(engine)}.jsonl"
        self._lock = Lock()

    def read(self) -> dict[tuple[Chain, Split], Cell]:
        stored = {}
        if self._path:
            with suppress(OSError), open(self._path, "rb") as lines:
                for line in lines:
                    with suppress(ValueError, TypeError):  # A crash can tear a line.
                        chain, split, predicted, fit, predict, accepted = json.loads(line)
                        accepted = None if accepted is None else np.array(accepted, bool)
                        stored[chain, split] = Cell(np.array(predicted, np.int32), fit, predict, accepted)
        return {
            (chain, split): stored[chain_key, split_key]
            for chain, chain_key in self._chains.items()
            for split, split_key in self._splits.items()
            if (chain_key, split_key) in stored
        }

    def write(self, chain: Chain, split: Split, cell: Cell) -> None:
        """Keep a cell. One that failed is not kept, so that it is tried again."""
        if cell.error is not None:
            return
        accepted = None if cell.accepted is None else cell.accepted.astype(int).tolist()
        record = [self._chains[chain], self._splits[split], cell.predicted.tolist()]
        line = json.dumps([*record, cell.fit_seconds, cell.predict_seconds, accepted], separators=(",", ":"))
        try:
            if self._path is None:
                raise OSError("no folder is writable")
            with self._lock, open(self._path, "a", encoding="ascii") as file:
                file.write(f"\n{line}")
        except OSError as error:
            logging.getLogger("lexchain").warning(
                f"This run cannot resume if it is stopped: {error.strerror or error}. "
                "Set XDG_CACHE_HOME to a writable folder."
            )

    def discard(self) -> None:
        """Remove this journal, and those of runs that nobody came back to."""
        for path in self._path.parent.glob("*.jsonl") if self._path else ():
            with suppress(OSError):
                if path == self._path or path.stat().st_mtime < time.time() - KEPT_SECONDS:
                    path.unlink()


def _data_digest(engine: Engine) -> str:
    rows = engine.weigh(engine.rows) if engine.weigh else engine.rows
    rules = Rules.of(rows.labels)
    arrays = [rows.targets, rows.units, rows.sampled, engine.rows.weights, rows.weights]
    arrays += [rules.keys, rules.answers] if rules else []
    numbers = [None if array is None else _bytes_digest(array) for array in arrays]
    texts = [(each, each.columns) for each in (rows.texts, rows.uncodable)]
    return digest(texts, numbers, len(rows.labels), engine.seed, engine.target)


def _bytes_digest(array: np.ndarray) -> str:
    return sha256(array.tobytes()).hexdigest()


def _folders() -> Iterator[Path]:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if os.path.isabs(cache):
        yield Path(cache, "lexchain", "compare")
    with suppress(OSError):
        yield Path(tempfile.gettempdir(), f"lexchain-compare-{os.getuid() if hasattr(os, 'getuid') else 0}")


def _is_usable(folder: Path) -> bool:
    """A folder that somebody else could have prepared is not trusted."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return False
    is_private = not hasattr(os, "getuid") or (status.st_uid == os.getuid() and not status.st_mode & 0o077)
    return is_private and os.access(folder, os.W_OK)
