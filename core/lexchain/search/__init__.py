"""`--chain auto`: a race between candidate chains on the training rows."""

from lexchain.search.choice import Choice, Tried
from lexchain.search.planning import Search, choose_chain, plan_chain

__all__ = ["Choice", "Search", "Tried", "choose_chain", "plan_chain"]
