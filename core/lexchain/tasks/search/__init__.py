"""`--chain auto`: a race between candidate chains on the training rows."""

from lexchain.tasks.search.choice import Choice, Tried
from lexchain.tasks.search.planning import Search, plan_chain

__all__ = ["Choice", "Search", "Tried", "plan_chain"]
