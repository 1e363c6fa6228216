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
    #: Further label columns. Any label column may be a pattern, such as `code_*`.
    more_labels: tuple[str, ...] = ()
    context: tuple[str, ...] = ()
    weight: str | None = None
    #: What joins several codes in a cell, or `none` to keep cells whole.
    split: str | None = None
    #: Whether a blank label means that no code applies, and not that nobody coded the row.
    blank_is_none: bool = False

    @property
    def is_pattern(self) -> bool:
        return "*" in self.label
