"""How much each slot matters, and how two slots work together."""

from collections import defaultdict
from itertools import combinations
from statistics import fmean
from typing import Any

from lexchain.registry.chain import SLOTS, Chain
from lexchain.tasks.compare.ranking import Ranking


def slot_effects(ranking: Ranking) -> list[dict[str, Any]]:
    """For each slot, its alternatives' mean scores with all else equal. The widest spread comes first."""
    effects: list[dict[str, Any]] = []
    for slot in SLOTS:
        rivals: dict[tuple[Any, ...], dict[str, float]] = defaultdict(dict)
        for asked, value in _scores(ranking, slot):
            rivals[tuple(pair for pair in asked if pair[0] != slot)][getattr(asked, slot)] = value
        # Only settings in which every alternative has a score count, or a failure would tilt the means.
        specs = max(rivals.values(), key=len, default={}).keys()
        if len(specs) > 1:
            complete = [scores for scores in rivals.values() if scores.keys() == specs]
            means = {spec: fmean(scores[spec] for scores in complete) for spec in specs}
            effects.append(
                {
                    "slot": slot,
                    "spread": max(means.values()) - min(means.values()),
                    "means": dict(sorted(means.items(), key=lambda pair: -pair[1])),
                }
            )
    return sorted(effects, key=lambda effect: -effect["spread"])


def heat_maps(ranking: Ranking) -> dict[tuple[str, str], dict[tuple[str, str], float]]:
    """For each two slots that vary, the best score that each pair of their alternatives reaches."""
    varied = [slot for slot in SLOTS if len({getattr(asked, slot) for asked, _ in _scores(ranking, slot)}) > 1]
    maps = {}
    for down, across in combinations(varied, 2):
        best: dict[tuple[str, str], float] = {}
        for asked, value in _scores(ranking, down, across):
            pair = getattr(asked, down), getattr(asked, across)
            best[pair] = max(value, best.get(pair, value))
        maps[down, across] = best
    return maps


def _scores(ranking: Ranking, *slots: str) -> list[tuple[Chain, float]]:
    """The combinations that use these slots and have a score."""
    return [
        (asked, ranking.values[chain])
        for asked, chain in ranking.grid.combinations.items()
        if chain in ranking.values and not set(slots) & set(ranking.grid.unused[chain])
    ]
