"""`--chain auto`: a race between candidate chains on the training rows."""

from lexchain.tasks.search.choice import Choice, Tried
from lexchain.tasks.search.planning import plan_chain
from lexchain.tasks.search.search import Search

__all__ = ["Choice", "Search", "Tried", "plan_chain"]
