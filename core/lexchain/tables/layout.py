"""What the user says about a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """Where a file keeps what we need."""

    text: tuple[str, ...] = ("text",)
    label: str = "label"
    group: str | None = None
    sheet: str | None = None
    encoding: str | None = None
