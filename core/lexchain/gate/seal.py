"""The mark on each row of a sample, by which `certify` knows that the sample came back whole."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from lexchain.errors import LexchainError
from lexchain.gate.steps import STEPS
from lexchain.gate.threshold import START_SHARES

_COUNTS = r"(\d{1,9})of(\d{1,9})(?:r([1-4]))?"
_SEAL = re.compile(rf"{_COUNTS}-(\d{{1,10}})-(\w{{8}})-((?:\d{{1,5}}-){{{len(START_SHARES)}}})\w{{8}}", re.ASCII)
#: The share of the risk that each look at a sample may take. Each later one doubles the sample.
LOOKS = (0.7, 0.2, 0.07, 0.03)
_WHOLE = "Certify needs the sample whole and labelled, since the rows that people skip are the hard ones."


def short_hash(*parts: object) -> str:
    return hashlib.blake2s(ascii(parts).encode(), digest_size=4).hexdigest()


@dataclass(frozen=True)
class Draw:
    """One sample. `starts` come from the whole batch, so none of the labelled rows is spent on finding them."""

    batch: str
    size: int
    seed: int
    model: str
    starts: tuple[int, ...]
    #: Counted from 1. A sample of model format 1 has 0: it takes all the risk, and cannot be extended.
    look: int = 1

    @property
    def risk(self) -> float:
        return LOOKS[self.look - 1] if self.look else 1.0

    def seal(self, place: int, text: str) -> str:
        count = f"{place}of{self.size}" + (f"r{self.look}" if self.look else "")
        head = "-".join(map(str, [count, self.seed, self.model, *self.starts]))
        # Spreadsheets change line ends and spaces, and the model does not mind.
        return f"{head}-{short_hash(head, self.batch, unicodedata.normalize('NFC', text).split())}"


def check_seals(rows: Sequence[str], texts: Sequence[str], batches: Sequence[str], seals: Sequence[str]) -> Draw:
    """The draw that these rows are, all of it and nothing else."""
    draws: set[Draw] = set()
    places: set[int] = set()
    for number, (row, text, batch, seal) in enumerate(zip(rows, texts, batches, seals, strict=True), 1):
        if not (match := _SEAL.fullmatch(seal)) or not re.fullmatch("b[0-9a-f]{16}", batch):
            raise LexchainError(f"Row {number:,} of the sample was added, or lost its batch or seal. Undo that.")
        place, size, seed = map(int, match.group(1, 2, 4))
        starts = sorted((min(int(start), STEPS) for start in match[6].split("-")[:-1]), reverse=True)
        draw = Draw(batch, size, seed, match[5], tuple(starts), int(match[3] or 0))
        if draw.seal(place, text) != seal or not 1 <= place <= size:
            raise LexchainError(
                f"Row {number:,} of the sample (row {row} of the batch) was added or changed. Fill in only the "
                "label. If a spreadsheet rewrote the text, put it back, and draw samples as .xlsx."
            )
        if place in places:
            raise LexchainError(f"Row {number:,} of the sample was added: it is a copy, or from another sample.")
        draws.add(draw)
        places.add(place)
    if len(draws) != 1:
        raise LexchainError(f"The rows come from {len(draws)} samples. Certify with exactly one.")
    if missing := draw.size - len(places):
        raise LexchainError(f"{missing:,} of the sample's {draw.size:,} rows are missing. Put them back. {_WHOLE}")
    return draw


def check_labelled(rows: Sequence[str], labels: Sequence[str]) -> None:
    if blank := [row for row, label in zip(rows, labels, strict=True) if not label]:
        raise LexchainError(
            f"{len(blank):,} row(s) of the sample have no label, first where `row` is {', '.join(blank[:5])}. "
            f"Write ? for a text that cannot be coded. {_WHOLE}"
        )
