"""How much work a search may do."""

from dataclasses import dataclass

from lexchain.errors import unknown


@dataclass(frozen=True)
class Effort:
    """It samples at most `rows` and about `characters`, and holds out a fifth of them `rounds` times."""

    rows: int
    characters: int
    rounds: int


EFFORTS = {
    "low": Effort(rows=5_000, characters=1_000_000, rounds=3),
    "medium": Effort(rows=20_000, characters=4_000_000, rounds=5),
    "high": Effort(rows=60_000, characters=12_000_000, rounds=10),
}
DEFAULT_EFFORT = "medium"


def effort_named(name: str) -> Effort:
    if not isinstance(name, str) or name not in EFFORTS:
        raise unknown("effort", str(name), EFFORTS)
    return EFFORTS[name]
