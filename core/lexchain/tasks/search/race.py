"""Chains run round by round, those that fall clearly behind stop, and the first keeps its place unless it is beaten."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lexchain.errors import LexchainError
from lexchain.registry.chain import Chain
from lexchain.runtime import progress
from lexchain.tasks.search.choice import Tried
from lexchain.tasks.search.heats import Heats

# A chain stops when it is this many standard errors behind the leader. So does the first give way to the best.
CLEAR_ERRORS = 2.0
# A costly chain must be this far ahead, as it is slower and then keeps some rows out of its training.
COSTLY_ERRORS = 1.0
# Scores this close are a tie, which goes to the earlier chain.
TIE = 0.001
LEADERS = 2

Blend = Callable[[Sequence[Chain]], Chain]


def race(heats: Heats, chains: Sequence[Chain], blend: Blend | None = None) -> tuple[Chain, list[Chain]]:
    """The winner, and the chains that were tried: those given, and a `blend` of the leaders."""
    running, rounds = list(chains), 0
    with progress.task("Searching", len(heats.splits) + 1) as advance:
        while len(running) > 1 and rounds < len(heats.splits):
            if not (finished := heats.run(running, rounds := rounds + 1)):
                raise LexchainError(f"The search has no chain left that works. {heats.errors[running[0]]}")
            ranked = sorted(finished, key=lambda chain: -heats.score(chain, rounds).value)
            leaders = [chain for chain in ranked if not heats.is_ahead(ranked[0], chain, CLEAR_ERRORS)]
            running = [chain for chain in finished if chain in leaders or chain == finished[0]]
            advance(1)
        if not rounds:
            return chains[0], list(chains)
        blends = [mixed] if blend and (mixed := blend(leaders[:LEADERS])) not in chains else []
        scores = {chain: heats.score(chain, rounds).value for chain in heats.run(running + blends, rounds)}
        advance(1)
    best = next(chain for chain, score in scores.items() if score >= max(scores.values()) - TIE - 1e-12)
    return best if heats.is_ahead(best, running[0], CLEAR_ERRORS) else running[0], [*chains, *blends]


def challenge(heats: Heats, ranking: list[Tried], costly: Sequence[Chain]) -> list[Tried]:
    """The `standings`, after chains that get one round only have met the winner so far in `heats` of their own."""
    holder = ranking[0].chain
    if not heats.splits or holder not in (finished := heats.run([holder, *costly], 1)):
        return ranking + [Tried(chain, 0, None) for chain in costly]
    best = max(finished, key=lambda chain: heats.score(chain, 1).value)
    winner = best if heats.is_ahead(best, holder, COSTLY_ERRORS) else holder
    gap = heats.gap(holder, winner).value
    ranking = [entry if entry.lead is None else replace(entry, lead=entry.lead + gap) for entry in ranking]
    return _ranked(ranking + standings(heats, winner, costly), winner)


def standings(heats: Heats, winner: Chain, chains: Sequence[Chain]) -> list[Tried]:
    """How each chain did, the winner first."""

    def lead(chain: Chain) -> float | None:
        is_scored = chain not in heats.errors and heats.rounds(chain) and heats.rounds(winner)
        return heats.gap(chain, winner).value if is_scored else None

    return _ranked(
        [Tried(chain, heats.rounds(chain), lead(chain), heats.errors.get(chain)) for chain in chains], winner
    )


def _ranked(tried: list[Tried], winner: Chain) -> list[Tried]:
    return sorted(tried, key=lambda entry: (entry.chain != winner, entry.lead is None, -(entry.lead or 0)))
