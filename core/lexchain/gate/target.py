"""What the user asks for."""

import math
from dataclasses import dataclass
from typing import Self

from lexchain.errors import LexchainError

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Target:
    """At most `max_error` of the accepted rows are wrong, with this `confidence`."""

    max_error: float
    confidence: float = CONFIDENCE

    def __post_init__(self) -> None:
        if not 1e-9 <= self.max_error < 1:
            raise LexchainError(
                f"The maximum error must lie between 0 and 1, not {self.max_error:g}. Write 0.05 or 5%."
            )
        if not 0.5 <= self.confidence < 1:
            raise LexchainError(
                f"The confidence level must be at least 0.5 and below 1, not {self.confidence:g}. Write 0.95 or 95%."
            )

    @classmethod
    def parse(cls, max_error: float | str, confidence: float | str | None = None) -> Self:
        """From numbers, or from text such as `0.05` and `5%`."""
        level = CONFIDENCE if confidence is None else _share(confidence, "confidence level")
        return cls(_share(max_error, "maximum error"), level)

    @classmethod
    def if_given(cls, max_error: float | str | None, confidence: float | str | None = None) -> Self | None:
        if max_error is None and confidence is not None:
            raise LexchainError("A confidence level belongs to a promise. Also give a maximum error, such as 0.05.")
        return None if max_error is None else cls.parse(max_error, confidence)

    def with_risk(self, share: float) -> Self:
        """The same error, for a test that may take only this share of the risk of a false promise."""
        return self if share == 1 else type(self)(self.max_error, 1 - (1 - self.confidence) * share)

    @property
    def least_rows(self) -> int:
        """The fewest rows that can show the target to be met, if none of them is wrong."""
        return math.ceil(math.log1p(-self.confidence) / math.log1p(-self.max_error))


def _share(value: float | str, what: str) -> float:
    text = str(value).strip().replace(",", ".")
    try:
        return float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)
    except ValueError:
        raise LexchainError(f"The {what} must be a share, such as 0.05 or 5%, not {value!r}.") from None
