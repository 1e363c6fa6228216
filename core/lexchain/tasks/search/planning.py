"""From a user's options to a chain, or to a search that will choose one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lexchain.errors import LexchainError
from lexchain.registry.chain import Chain, read_chain
from lexchain.registry.registry import Registry
from lexchain.tasks.search.candidates import Candidate, listed
from lexchain.tasks.search.effort import DEFAULT_EFFORT, effort_named
from lexchain.tasks.search.encoders import Encoder, Names, as_list, encoders_named
from lexchain.tasks.search.search import Search

#: Of an encoder beside the representation of a chain that is no search.
ENCODER_WEIGHT = 2


def plan_chain(
    registry: Registry,
    chain: str | Path | None,
    slots: Mapping[str, Any] | None = None,
    defaults: Mapping[str, str] | None = None,
    *,
    effort: str | None = None,
    encoder: Names = None,
    also: Names = None,
    seed: int = 0,
) -> Chain | Search:
    """As `Chain.resolve`, but a preset or file with candidates gives a search. `slots` override them all."""
    listing = read_chain(registry, str(chain or "default"))
    if "candidates" not in listing:
        if effort or also:
            raise LexchainError("effort and also belong to a search. Set the chain to auto.")
        plain = Chain.resolve(registry, chain, slots, defaults)
        return (
            _beside(registry, plain, encoders_named(read_chain(registry, "auto"), encoder), seed) if encoder else plain
        )
    fixed = {slot: value for slot, value in (slots or {}).items() if value is not None}
    if encoder and "representation" in fixed:
        raise LexchainError("A fixed representation leaves the search no place for an encoder. Drop one.")
    effort = effort or DEFAULT_EFFORT
    candidates = [
        Candidate(Chain.resolve(registry, None, own | fixed, defaults), its_encoder, language)
        for own, its_encoder, language in listed(listing, effort, encoders_named(listing, encoder))
    ]
    candidates += [Candidate(Chain.resolve(registry, name, fixed, defaults)) for name in as_list(also)]
    if not candidates:
        raise LexchainError(f"{chain} lists no candidate for the effort {effort}. Add one, or raise the effort.")
    return Search(registry, candidates, effort_named(effort), seed, listing.get("blend"))


def _beside(registry: Registry, plain: Chain, encoders: Sequence[Encoder], seed: int) -> Chain | Search:
    """The chain with every encoder that is named. Those that are to be picked race each other."""

    def joined(*picked: Encoder) -> Chain:
        added = [f"{ENCODER_WEIGHT}*{each.spec}" for each in encoders if not each.language or each in picked]
        spec = " + ".join([plain.representation, *added])
        return plain.model_copy(update={"representation": registry.canonical("representation", spec)})

    candidates = [Candidate(joined(encoder), encoder) for encoder in encoders if encoder.language]
    return Search(registry, candidates, effort_named(DEFAULT_EFFORT), seed) if candidates else joined()
