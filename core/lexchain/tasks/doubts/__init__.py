"""Which labels are likely to be wrong, and whose."""

from lexchain.tasks.doubts.ranking import DEFAULTS, Doubts, find_doubts
from lexchain.tasks.doubts.summary import summarise

__all__ = ["DEFAULTS", "Doubts", "find_doubts", "summarise"]
