"""The encoders that a user names, or asks to have picked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lexchain.contracts.spec import Spec, parse, render
from lexchain.errors import LexchainError
from lexchain.tasks.search.language import LANGUAGES

MODEL = "{model}"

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
    template, known = str(listing["encoder"]), _known(listing)
    if "auto" in given and not known:
        raise LexchainError("This list of candidates has no [[encoders]] to pick from. Name an encoder.")

    def encoder(name: str, language: str | None = None) -> Encoder:
        own = parse(template.replace(MODEL, render(name)))
        spec = parse(name) if name.endswith(")") and not Path(name).is_dir() else own
        if not (isinstance(spec, Spec) and isinstance(own, Spec) and spec.name == own.name):
            return Encoder(str(spec), None, language)
        options = {key: value for key, value in known.get(name, {}).items() if key not in ("model", "language")}
        spec = replace(spec, options=spec.options | options)
        return Encoder(str(spec), str(spec)[len(spec.name) + 1 : -1], language)

    named = [encoder(name) for name in given if name != "auto"]
    picked = [encoder(name, entry["language"]) for name, entry in known.items() if name not in given]
    return list(dict.fromkeys(named + picked if "auto" in given else named))


def _known(listing: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    entries = listing.get("encoders", [])
    if not isinstance(entries, list) or not all(
        isinstance(entry, dict) and "model" in entry and entry.get("language") in LANGUAGES for entry in entries
    ):
        raise LexchainError(f"Under each line [[encoders]], give a model and its language: {' or '.join(LANGUAGES)}.")
    return {str(entry["model"]): entry for entry in entries}
