"""What the doubts add up to: how many labels are wrong, which codes are mixed up, and how the coders do."""

from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np

from lexchain.data import codesets
from lexchain.data.codesets import NONE
from lexchain.data.splits import firsts
from lexchain.tasks.doubts.ranking import Doubts
from lexchain.validation.agreement import alpha
from lexchain.validation.metrics import exact_interval

PAIRS_LISTED = 20
#: Each pair among this many of the busiest coders gets an alpha of its own, if they share enough texts.
CODERS_PAIRED = 30
LEAST_SHARED = 10


def summarise(doubts: Doubts) -> dict[str, Any]:
    """What `lexchain doubts --json` prints."""
    versions_of_text = np.bincount(doubts.texts[firsts(doubts.versions)])
    summary = {
        "rows": len(doubts.rows),
        "likely_wrong": round(float(doubts.doubt.sum())),
        "likely_wrong_share": float(doubts.doubt.mean()),
        "conflicting_texts": int((versions_of_text > 1).sum()),
        "mixed_up": _mixed_up(doubts),
    }
    return summary if doubts.coders is None else summary | _coders(doubts, doubts.coders)


def _mixed_up(doubts: Doubts) -> list[dict[str, Any]]:
    """The pairs of a code that a row has and one that it should have instead, by their likely number of texts."""
    rows = firsts(doubts.versions)
    rows = rows[doubts.doubt[rows] > 0.1]
    given, suggested = (side.reshape(len(side), -1)[rows].tolist() for side in (doubts.rows.targets, doubts.suggested))
    texts = Counter[tuple[int, ...]]()
    for ours, theirs, doubt in zip(map(set, given), map(set, suggested), doubts.doubt[rows].tolist(), strict=True):
        pairs = [(a, b) for a in ours - theirs - {NONE} for b in theirs - ours - {NONE}]
        texts.update({tuple(sorted(pair)): doubt / len(pairs) for pair in pairs})
    labels = doubts.rows.labels
    return [
        {"labels": [labels.spelled[n] for n in pair], "names": [labels.names[n] for n in pair], "texts": round(count)}
        for pair, count in texts.most_common(PAIRS_LISTED)
        if count >= 1.5
    ]


def _coders(doubts: Doubts, coders: np.ndarray) -> dict[str, Any]:
    """A text counts once for each coder. Rows without a coder's name are left out."""
    names, whose = np.unique_inverse(coders)
    once = firsts(doubts.texts * len(names) + whose)
    once = once[coders[once] != ""]
    values = codesets.signatures(doubts.rows.targets)
    differs = ~doubts.rows.labels.right(doubts.answers, doubts.rows.targets)
    once = once[np.argsort(whose[once], kind="stable")]
    rows_of = {whose[own[0]]: own for own in np.split(once, firsts(whose[once])[1:]) if len(own)}
    each = []
    for coder, own in rows_of.items():
        low, high = exact_interval(differs[own].sum(), len(own))
        found = {"coder": names[coder], "texts": len(own), "disagreement": float(differs[own].mean())}
        each.append(found | {"low": low, "high": high, "likely_wrong_share": float(doubts.doubt[own].mean())})
    pairs = []
    for a, b in combinations(sorted(sorted(rows_of, key=lambda coder: -len(rows_of[coder]))[:CODERS_PAIRED]), 2):
        both = np.concatenate([rows_of[a], rows_of[b]])
        if (agreement := alpha(doubts.texts[both], values[both])) and agreement["texts"] >= LEAST_SHARED:
            pairs.append({"coders": [names[a], names[b]], **agreement})
    return {
        "coders": sorted(each, key=lambda coder: -coder["disagreement"]),
        "agreement": alpha(doubts.texts[once], values[once]),
        "pairs_of_coders": sorted(pairs, key=lambda pair: pair["alpha"]),
    }
