"""The encoders that a user names, or asks to have picked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexchain.contracts.spec import Spec, parse
from lexchain.errors import LexchainError

Names = str | Path | Sequence[str | Path] | None


@dataclass(frozen=True)
class Encoder:
    """`options` are those inside its `spec`, if that is the listing's own kind. One that is picked has a `language`."""

    spec: str
    options: str | None = None
    language: str | None = None


def as_list(names: Names) -> list[str]:
    return [str(name) for name in ([names] if isinstance(names, str | Path) else names or ()) if name]


def encoders_named(listing: Mapping[str, Any], names: Names) -> list[Encoder]:
    """`auto` stands for the listing's `[[encoders]]`, which also lend their options to a model of that name."""
    if not (given := as_list(names)):
        return []
    if "encoder" not in listing:
        raise LexchainError("This list of candidates has no place for an encoder. Use the chain auto.")
    kind, known = str(listing["encoder"]), {entry["model"]: entry for entry in listing.get("encoders", ())}

    def encoder(name: str, language: str | None = None) -> Encoder:
        options = {key: value for key, value in known.get(name, {"model": name}).items() if key != "language"}
        spec = parse(name) if name.endswith(")") and not Path(name).is_dir() else Spec(kind, (), options)
        is_own = isinstance(spec, Spec) and spec.name == kind
        return Encoder(str(spec), str(spec)[len(kind) + 1 : -1] if is_own else None, language)

    named = [encoder(name) for name in given if name != "auto"]
    picked = [encoder(name, entry["language"]) for name, entry in known.items() if name not in given]
    return list(dict.fromkeys(named + picked if "auto" in given else named))
