"""How common each code is."""

from lexchain.tasks.shares.batch import count_batch
from lexchain.tasks.shares.result import Shares, shares_of

__all__ = ["Shares", "count_batch", "shares_of"]
