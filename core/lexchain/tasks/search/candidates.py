"""The chains that a search tries: the `[[candidates]]` of a preset or chain file, cheapest first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from lexchain.errors import LexchainError, unknown
from lexchain.registry.chain import Chain
from lexchain.tasks.search.effort import effort_named
from lexchain.tasks.search.encoders import Encoder, as_list
from lexchain.tasks.search.language import LANGUAGES

ENCODER, OPTIONS = "{encoder}", "{options}"
SETTINGS = ("candidates", "encoder", "encoders", "blend")


@dataclass(frozen=True)
class Candidate:
    """It is tried only on texts in its `language`, if it has one."""

    chain: Chain
    encoder: Encoder | None = None
    language: str | None = None


def listed(
    listing: Mapping[str, Any], effort: str, encoders: Sequence[Encoder]
) -> Iterator[tuple[dict[str, Any], Encoder | None, str | None]]:
    """The slots, encoder and language of each candidate that applies. Slots outside `candidates` hold for all."""
    shared = {slot: spec for slot, spec in listing.items() if slot not in SETTINGS}
    candidates = listing["candidates"]
    if not isinstance(candidates, list) or not all(isinstance(slots, dict) for slots in candidates):
        raise LexchainError("In a chain file, write each candidate as slots under a line [[candidates]].")
    for candidate in candidates:
        slots = shared | candidate
        least, needs, language = slots.pop("effort", "low"), slots.pop("needs", ()), slots.pop("language", None)
        if language not in (None, *LANGUAGES):
            raise unknown("language", str(language), LANGUAGES)
        is_installed = all(find_spec(module.partition(".")[0]) for module in as_list(needs))
        if effort_named(least).rounds > effort_named(effort).rounds or not is_installed:
            continue
        if ENCODER not in str(slots) and OPTIONS not in str(slots):
            yield slots, None, language
            continue
        for encoder in encoders:
            if encoder.options is not None or OPTIONS not in str(slots):
                yield {slot: _filled(spec, encoder) for slot, spec in slots.items()}, encoder, language


def _filled(spec: Any, encoder: Encoder) -> Any:
    if not isinstance(spec, str):
        return spec
    return spec.replace(OPTIONS, encoder.options or "").replace(ENCODER, encoder.spec)
