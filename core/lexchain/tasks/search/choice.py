"""What a search found."""

from dataclasses import asdict, dataclass
from typing import Any

from lexchain.registry.chain import Chain


@dataclass(frozen=True)
class Tried:
    """`lead` is its score less the winner's, on the `rounds` that it ran. It has none if it failed."""

    chain: Chain
    rounds: int
    lead: float | None
    error: str | None = None


@dataclass(frozen=True)
class Choice:
    """The winning `chain`, and every candidate, the winner first. `rows` is the size of the sample."""

    chain: Chain
    tried: list[Tried]
    rows: int
    metric: str

    def to_dict(self) -> dict[str, Any]:
        tried = [asdict(entry) | {"chain": entry.chain.model_dump()} for entry in self.tried]
        return {"rows": self.rows, "metric": self.metric, "tried": tried}

    def to_toml(self) -> str:
        """The winner as a chain file, with every candidate in comments above it."""
        if not any(entry.rounds for entry in self.tried):
            return f"# There was nothing to compare, so this is a sensible guess.\n{self.chain.to_toml()}"
        lines = [
            f"Tried {len(self.tried)} chains on {self.rows:,} rows. Poor ones ran fewer rounds.",
            f"Points are the {self.metric} on held-out rows, less the winner's.",
            *(["A lead that may be chance does not win."] if any((e.lead or 0) > 0 for e in self.tried) else []),
            "",
            "points  rounds  chain",
        ]
        for entry in self.tried:
            points = ("failed" if entry.error else "-") if entry.lead is None else f"{100 * entry.lead:+.1f}"
            points = "winner" if entry.chain == self.chain else points
            lines += [
                f"{points:>6}  {entry.rounds:>6}  {entry.chain.representation}",
                *(" " * 18 + line for line in self._details(entry)),
            ]
        # A line break in a spec or a message must not end its comment.
        comments = (f"# {part}".rstrip() for line in lines for part in line.splitlines() or [""])
        return "\n".join([*comments, self.chain.to_toml()])

    def _details(self, entry: Tried) -> list[str]:
        """The classifier, the other slots that differ from the winner's, and any error."""
        others = [
            f"{slot} = {spec}"
            for slot, spec in entry.chain
            if slot not in ("representation", "classifier") and spec != getattr(self.chain, slot)
        ]
        return [entry.chain.classifier, *others, *([entry.error] if entry.error else [])]
