"""The chains that a search tries: the `[[candidates]]` of a preset or chain file, cheapest first."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lexchain.contracts.spec import render
from lexchain.errors import LexchainError
from lexchain.tasks.search.effort import effort_named

ENCODER = "{encoder}"
MODEL = "{model}"


def encoder_spec(listing: Mapping[str, Any], encoder: str | Path) -> str:
    """The representation for a model's name or folder. A spec with options passes through."""
    name = str(encoder)
    if "encoder" not in listing:
        raise LexchainError("This list of candidates has no place for an encoder. Use the chain auto.")
    if name.endswith(")") and not Path(name).is_dir():
        return name
    return str(listing["encoder"]).replace(MODEL, render(name))


def listed_slots(listing: Mapping[str, Any], effort: str, encoder: str | None) -> list[dict[str, Any]]:
    """The slots of each candidate that the effort reaches. Those outside `candidates` hold for all."""
    shared = {slot: spec for slot, spec in listing.items() if slot not in ("candidates", "encoder")}
    candidates = listing["candidates"]
    if not isinstance(candidates, list) or not all(isinstance(slots, dict) for slots in candidates):
        raise LexchainError("In a chain file, write each candidate as slots under a line [[candidates]].")
    listed = []
    for candidate in candidates:
        slots = shared | candidate
        if effort_named(slots.pop("effort", "low")).rounds > effort_named(effort).rounds:
            continue
        if ENCODER not in (representation := str(slots.get("representation"))):
            listed.append(slots)
        elif encoder:
            listed.append(slots | {"representation": representation.replace(ENCODER, encoder)})
    return listed
