"""A chain: the spec in each slot."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from lexchain.contracts.kinds import KINDS, family, needs_measure
from lexchain.contracts.options import named_files
from lexchain.errors import LexchainError, unknown
from lexchain.registry.registry import Registry
from lexchain.registry.stopwords import as_setting, names_a_file, read_stop_words


class Chain(BaseModel):
    """Every slot in its one printed form. Make one with `Chain.resolve`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    tokenizer: str
    stopwords: str
    stemmer: str
    representation: str
    measure: str
    classifier: str
    reliability: str

    @classmethod
    def resolve(
        cls,
        registry: Registry,
        chain: str | Path | None = None,
        slots: Mapping[str, Any] | None = None,
        defaults: Mapping[str, str] | None = None,
    ) -> Self:
        """Check a chain before any work: `slots`, over a preset or file, over `defaults`, over `default`."""
        given = read_chain(registry, "default") | dict(defaults or {})
        if chain not in (None, "default"):
            given |= read_chain(registry, str(chain))
        if "candidates" in given:
            raise LexchainError(f"{chain} is a search, not a chain. Run it with train, and use the chain it prints.")
        given |= {slot: value for slot, value in (slots or {}).items() if value is not None}
        for slot in given:
            if slot not in SLOTS:
                raise unknown("slot", slot, SLOTS)
        read_stop_words(stopwords := as_setting(given.pop("stopwords")))
        return cls(stopwords=stopwords, **{slot: registry.canonical(slot, given[slot]) for slot in KINDS})

    def create(self, registry: Registry, slot: str, seed: int = 0) -> Any:
        """A new plugin for a slot, handed the seed and, where it uses one, the measure."""
        plugin = registry.create(slot, getattr(self, slot))
        measure = registry.create("measure", self.measure) if needs_measure(plugin) else None
        for member in family(plugin):
            if "seed" not in vars(member):  # A plugin's own `seed` option wins.
                member.seed = seed
            if getattr(member, "uses_measure", False):
                vars(member)["measure"] = measure
        return plugin

    def files(self, registry: Registry) -> list[Path]:
        """The files that its stop list and options name, which no output may overwrite."""
        plugins = (member for slot in KINDS for member in family(registry.create(slot, getattr(self, slot))))
        named = [path for plugin in plugins for path in named_files(plugin) if path.is_file()]
        return [*named, Path(self.stopwords)] if names_a_file(self.stopwords) else named

    def to_toml(self) -> str:
        return "".join(f"{slot} = {json.dumps(spec, ensure_ascii=False)}\n" for slot, spec in self)


SLOTS = tuple(Chain.model_fields)


def chain_files(registry: Registry, names: Iterable[Any]) -> list[Path]:
    """Those of the names that mean a file, and not a preset."""
    return [Path(name) for name in names if name and not registry.offers("preset", str(name))]


def read_chain(registry: Registry, name: str) -> dict[str, Any]:
    """The slots that a preset or a TOML file sets."""
    if registry.offers("preset", name):
        path = Path(registry.entry("preset", name).target)
    elif (path := Path(name)).suffix.lower() != ".toml" and not path.is_file():
        raise registry.unknown("preset or chain file", name, registry.names("preset"))
    try:
        return {slot.lower(): spec for slot, spec in tomllib.loads(path.read_text("utf-8-sig")).items()}
    except (OSError, ValueError) as error:
        raise LexchainError(f"Cannot read the chain file {path}: {error}") from error
