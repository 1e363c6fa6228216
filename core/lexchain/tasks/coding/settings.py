"""What is fixed when a project is made."""

from dataclasses import dataclass
from typing import Any

from lexchain.data.labelvalues import SEPARATOR
from lexchain.gate.target import Target
from lexchain.tables import Layout


@dataclass(frozen=True)
class Settings:
    #: The answers file: its name, how it is read, and a hash of its answers.
    name: str
    text: list[str]
    context: list[str]
    sheet: str | None
    encoding: str | None
    fingerprint: str
    #: What joins several codes; `none` for one code an answer; or None, until an answer has several.
    split: str | None
    max_error: float
    confidence: float
    chain: dict[str, str]
    seed: int
    #: The code book at the start. Without one, an answer may bring a new code.
    codes: list[dict[str, Any]]
    has_codebook: bool
    #: The other options as they were given, with a hash for each file, to tell whether a later command means them.
    options: dict[str, Any]
    #: The files that it was made from, which no output may replace.
    inputs: list[str]
    #: For the link to the page, and to tell this project's sheets from another's.
    secret: str
    token: str

    @property
    def target(self) -> Target:
        return Target(self.max_error, self.confidence)

    @property
    def layout(self) -> Layout:
        return Layout(tuple(self.text), sheet=self.sheet, encoding=self.encoding, context=tuple(self.context))

    @property
    def separator(self) -> str | None:
        return None if self.split == "none" else self.split

    @property
    def joiner(self) -> str:
        return self.separator or SEPARATOR
