"""The promise and the verdict in plain words. The promise is never stated without its condition."""

from lexchain.gate.drift import LEAST_ROWS, Verdict
from lexchain.gate.promise import Terms

_ORIGINS = {"held_out": "held out from training", "file": "given for calibration"}


def _percent(share: float) -> str:
    return f"{share * 100:g}%"


def promise(terms: Terms) -> str:
    if terms.threshold is None:
        return f"No promise: {_obstacle(terms)} Until then, every row goes to review."
    return (
        f"Promise: with {_percent(terms.confidence)} confidence, at most {_percent(terms.max_error)} of the "
        f"accepted rows are wrong, {_condition(terms)}."
    )


def _condition(terms: Terms) -> str:
    rows = f"{terms.calibration_rows:,}"
    if terms.basis == "sample":
        return f"in the batch {terms.batch}, of which {rows} random rows were labelled, or rows drawn like it"
    each = ", one from each group" if terms.grouped else ""
    return f"for rows drawn like the {rows} that were {_ORIGINS[terms.basis]}{each}"


def _obstacle(terms: Terms) -> str:
    target, needed, rows = _percent(terms.max_error), terms.target.least_rows, terms.calibration_rows
    unit = "groups" if terms.grouped else "rows"
    more = {
        "held_out": f"label more {unit} (a fifth of them is held out)",
        "file": f"give more calibration {unit}",
        "sample": "draw a larger sample",
    }[terms.basis]
    if rows < needed:
        return (
            f"to show an error of at most {target} with {_percent(terms.confidence)} confidence takes at least "
            f"{needed:,} calibration {unit}, and there are {rows:,}. Allow a higher error, or {more}."
        )
    if terms.plausible_share >= 0.1:
        return (
            f"the surest {terms.plausible_share:.0%} of the {rows:,} calibration {unit} are within {target}, but "
            f"they are too few to rule out luck. Allow a higher error, or {more}."
        )
    return (
        f"even the surest answers to the {rows:,} calibration {unit} are wrong too often for {target}. Allow a "
        "higher error, train on more rows or with a better chain, or merge classes that people confuse too."
    )


def outlook(terms: Terms) -> list[str]:
    """The promise, the share that it will accept, and what other targets would give."""
    lines = [promise(terms)]
    if terms.threshold is not None:
        which = f"a confidence of at least {terms.threshold:g}" if terms.threshold else "any known word"
        lines.append(f"Expect about {terms.expected_share:.0%} of such rows to be accepted: those with {which}.")
    others = ", ".join(f"{share:.0%} at {_percent(error)}" for error, share in terms.estimates)
    return [*lines, f"Estimates of the accepted share at other maximum errors, not promises: {others}."]


def verdict(found: Verdict) -> str:
    if found.is_certified_batch:
        return "This is the batch that was certified, so the promise applies to it."
    if found.drifted:
        return f"Drift: this batch differs from the rows that the promise rests on: {'; '.join(found.signs)}."
    if found.drift == "unchecked":
        return f"Drift is unchecked: that takes at least {LEAST_ROWS} texts. The threshold alone decided."
    return "No drift detected. That is no proof that the condition holds: some shifts leave no trace in the texts."
