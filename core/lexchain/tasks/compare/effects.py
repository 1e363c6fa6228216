"""How much each slot matters, and how two slots work together."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from math import comb
from typing import Any

from lexchain.registry.chain import SLOTS, Chain
from lexchain.tasks.compare.ranking import Ranking
from lexchain.validation.significance import Estimate


def slot_effects(ranking: Ranking) -> list[dict[str, Any]]:
    """For each slot, its alternatives' mean scores with all else equal. The widest spread comes first.

    The intervals of the differences hold for all pairs of alternatives in all slots at once, and so bound the spreads.
    """
    slots = {slot: means for slot in SLOTS if (means := _alternatives(ranking, slot))}
    effects, pairs = [], sum(comb(len(means), 2) for means in slots.values())
    for slot, means in slots.items():
        ranked = list(means.values())
        test = replace(ranking.tests[ranking.study.metric].among(ranked), pairs=pairs)
        lows, highs = zip(*(test.interval(better - worse) for better, worse in combinations(ranked, 2)), strict=True)
        effect: dict[str, Any] = {"slot": slot, "spread": ranked[0].value - ranked[-1].value}
        effect |= {"spread_low": max(0.0, *lows), "spread_high": min(1.0, max(highs))}
        effects.append(effect | {"means": {spec: mean.value for spec, mean in means.items()}})
    return sorted(effects, key=lambda effect: -effect["spread"])


def _alternatives(ranking: Ranking, slot: str) -> dict[str, Estimate]:
    """Each one's mean score, best first, if the slot has several."""
    rivals: dict[tuple[Any, ...], dict[str, Estimate]] = defaultdict(dict)
    for asked, estimate in _scores(ranking, slot):
        rivals[tuple(pair for pair in asked if pair[0] != slot)][getattr(asked, slot)] = estimate
    # Only settings in which every alternative has a score count, or a failure would tilt the means.
    if len(specs := max(rivals.values(), key=len, default={}).keys()) < 2:
        return {}
    complete = [scores for scores in rivals.values() if scores.keys() == specs]
    means = {spec: Estimate.mean([scores[spec] for scores in complete]) for spec in specs}
    return dict(sorted(means.items(), key=lambda pair: -pair[1].value))


def heat_maps(ranking: Ranking) -> dict[tuple[str, str], dict[tuple[str, str], float]]:
    """For each two slots that vary, the best score that each pair of their alternatives reaches."""
    varied = [slot for slot in SLOTS if len({getattr(asked, slot) for asked, _ in _scores(ranking, slot)}) > 1]
    maps = {}
    for down, across in combinations(varied, 2):
        best: dict[tuple[str, str], float] = {}
        for asked, estimate in _scores(ranking, down, across):
            pair = getattr(asked, down), getattr(asked, across)
            best[pair] = max(estimate.value, best.get(pair, 0.0))
        maps[down, across] = best
    return maps


def _scores(ranking: Ranking, *slots: str) -> list[tuple[Chain, Estimate]]:
    """The combinations that use these slots and have a score."""
    return [
        (asked, ranking.estimates[chain])
        for asked, chain in ranking.grid.combinations.items()
        if chain in ranking.values and not set(slots) & set(ranking.grid.unused[chain])
    ]
