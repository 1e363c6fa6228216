"""From alternatives in each slot to the chains that are worth running."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from lexchain import limits
from lexchain.contracts.join import Join
from lexchain.contracts.kinds import Representation, family, needs_measure
from lexchain.contracts.spec import alternatives
from lexchain.errors import LexchainError, PluginError, unknown
from lexchain.gate.target import Target
from lexchain.model.fitting import chain_defaults
from lexchain.registry.chain import SLOTS, Chain, chain_files, read_chain
from lexchain.registry.registry import Registry
from lexchain.registry.stopwords import as_setting, read_stop_words


@dataclass(frozen=True)
class Grid:
    """`combinations` maps each one that was asked for to the chain that runs in its place."""

    combinations: dict[Chain, Chain]
    unused: dict[Chain, tuple[str, ...]]
    files: list[Path]

    @property
    def chains(self) -> list[Chain]:
        return list(self.unused)

    def merging_note(self) -> str | None:
        merged = {
            slot: None
            for asked, chain in self.combinations.items()
            for slot in self.unused[chain]
            if getattr(asked, slot) != getattr(chain, slot)
        }
        if not merged:
            return None
        hint = " The reliability counts only with --max-error." if "reliability" in merged else ""
        return (
            f"The {len(self.combinations):,} combinations make {len(self.unused):,} distinct chain(s). Those that "
            f"differ only in a {' or '.join(merged)} that they do not use run once.{hint}"
        )


def build_grid(registry: Registry, chains: Any, slots: Mapping[str, Any], target: Target | None) -> Grid:
    """Every combination of the alternatives in `slots`, over each of the presets or files in `chains`."""
    files: list[Path] = []
    bases = _bases(registry, "default" if chains is None else chains, files)
    default = read_chain(registry, "default") | chain_defaults(target)
    given = {slot: value for slot, value in slots.items() if value is not None}
    options = [
        {slot: _options(registry, slot, value) for slot, value in (default | base | given).items()} for base in bases
    ]
    if (size := sum(prod(map(len, each.values())) for each in options)) > limits.GRID_CHAINS:
        raise LexchainError(f"The grid has {size:,} combinations, and the limit is {limits.GRID_CHAINS:,}. Use fewer.")
    asked = [Chain(**dict(zip(each, specs, strict=True))) for each in options for specs in product(*each.values())]

    @cache
    def measures(representation: str) -> bool:
        return needs_measure(registry.create("representation", representation))

    @cache
    def reads_stems(representation: str) -> bool:
        members = family(registry.create("representation", representation))
        parts = (each for each in members if isinstance(each, Representation) and not isinstance(each, Join))
        return any(part.uses_stems for part in parts)

    if any(len(each["measure"]) > 1 for each in options) and not any(measures(c.representation) for c in asked):
        raise LexchainError(
            "Several measures were given, but none of the representations uses a measure. "
            f"Add one that does: {', '.join(_measure_users(registry))}."
        )
    first: dict[tuple[tuple[str, str], ...], Chain] = {}
    # One chain for each alternative is enough to find every file that is named.
    for chain in set({pair: each for each in asked for pair in each}.values()):
        files += chain.files(registry)
    grid = Grid({}, {}, files)
    for chain in asked:
        is_used = {
            "stemmer": target is not None or reads_stems(chain.representation),  # The gate reads stems too.
            "measure": measures(chain.representation),
            "reliability": target is not None,
        }
        unused = tuple(slot for slot, used in is_used.items() if not used)
        grid.combinations[chain] = first.setdefault(tuple(s for s in chain if s[0] not in unused), chain)
        grid.unused[grid.combinations[chain]] = unused
    return grid


def _bases(registry: Registry, chains: Any, files: list[Path], outer: bool = True) -> list[dict[str, Any]]:
    """The slots that each whole chain sets. A file can list others under `chain`, and its own slots win."""
    bases = []
    for item in _listed(chains, "chain"):
        if isinstance(item, Mapping | Chain):
            base = dict(item)
        else:
            base = {} if item == "default" else read_chain(registry, str(item))
            files += chain_files(registry, [item])
        if "candidates" in base:
            raise LexchainError(f"{item} is a search, not a chain. Run it with train, and compare the chain it prints.")
        inner = _bases(registry, base.pop("chain"), files, False) if outer and "chain" in base else [{}]
        if strange := [slot for slot in base if slot not in SLOTS]:
            raise unknown("slot", str(strange[0]), SLOTS)
        bases += [other | base for other in inner]
    return bases


def _options(registry: Registry, slot: str, value: Any) -> list[str]:
    """A slot's distinct alternatives, checked and in their printed form."""
    items = _listed(value, slot)
    if slot == "stopwords":
        names = list(dict.fromkeys(map(as_setting, items)))
        for name in names:
            read_stop_words(name)
        return names
    specs = (spec for item in items for spec in (alternatives(item) if isinstance(item, str) else [item]))
    return list(dict.fromkeys(registry.canonical(slot, spec) for spec in specs))


def _listed(value: Any, slot: str) -> list[Any]:
    """One value or a list as a list. Names of presets, stop lists and files are also split at commas."""
    items: list[Any] = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if (
            slot in ("chain", "stopwords")
            and isinstance(item, str)
            and "," in item
            and not os.path.isfile(item)
            and not item.startswith("[")
        ):
            items += filter(None, map(str.strip, item.split(",")))
        else:
            items.append(item)
    if not items:
        raise LexchainError(f"The list of alternatives for {slot} is empty. Name at least one.")
    return items


def _measure_users(registry: Registry) -> list[str]:
    names = []
    for name in registry.names("representation"):
        with suppress(PluginError):
            if getattr(registry.load(registry.entry("representation", name)), "uses_measure", False):
                names.append(name)
    return names
