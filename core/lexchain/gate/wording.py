"""The promise and the verdict in plain words. The promise is never stated without its condition."""

from lexchain.gate.drift import Verdict
from lexchain.gate.promise import Terms

_ORIGINS = {
    "cross_validated": "distinct texts that were cross-validated",
    "held_out": "that were held out from training",
    "file": "that were given for calibration",
}


def _percent(share: float) -> str:
    return f"{share * 100:g}%"


def promise(terms: Terms) -> str:
    if not terms.expected_share:
        return f"No promise: {_obstacle(terms)} Until then, every row goes to review."
    statement = (
        f"Promise: with {_percent(terms.confidence)} confidence, at most {_percent(terms.max_error)} of the "
        f"accepted rows are wrong, {_condition(terms)}."
    )
    if terms.threshold is None:
        return f"{statement} It covers only texts that training has seen. For new ones, {_obstacle(terms)}"
    return statement


def _condition(terms: Terms) -> str:
    rows = f"{terms.calibration_rows + terms.repeat_rows * (terms.basis in ('file', 'sample')):,}"
    if terms.basis == "sample":
        return f"in the batch {terms.batch}, of which {rows} random rows were labelled, or rows drawn like it"
    each = ", one from each group" if terms.grouped else ""
    return f"for rows drawn like the {rows} {_ORIGINS[terms.basis]}{each}"


def _obstacle(terms: Terms) -> str:
    target, needed, rows = _percent(terms.max_error), terms.target.least_rows, terms.calibration_rows
    unit = "groups" if terms.grouped else "rows"
    more = {
        "file": f"give more calibration {unit}",
        "sample": "double the sample with `sample --extend`",
    }.get(terms.basis, f"label more {unit}")
    if not rows and not terms.repeat_rows and terms.basis == "cross_validated":
        return "none of the rows is a random sample that people labelled. Draw one with `sample`, and `certify` it."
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
        "higher error, improve the rows or the chain, or merge classes that people confuse too."
    )


def outlook(terms: Terms) -> list[str]:
    """The promise, its basis, the share that it will accept, and what other targets would give."""
    lines = [promise(terms)]
    if terms.expected_share and terms.basis == "cross_validated":
        lines.append("It rests on cross-validation with a margin, not on an exact test. `certify` gives an exact one.")
    if terms.expected_share:
        kinds = []
        if terms.threshold is not None:
            kinds.append(f"familiar texts with a confidence of at least {terms.threshold:g}")
        if terms.repeat_share:
            kinds.append(f"{terms.repeat_share:.0%} of those that repeat a training text, which were tested apart")
        lines.append(f"Expect about {terms.expected_share:.0%} of such rows to be accepted: {', and '.join(kinds)}.")
    others = ", ".join(f"{share:.0%} at {_percent(error)}" for error, share in terms.estimates)
    return [*lines, f"Estimates of the accepted share at other maximum errors, not promises: {others}."]


def verdict(found: Verdict) -> str:
    if found.is_certified_batch:
        return "This is the batch that was certified, so the promise applies to it."
    if found.drifted:
        return f"Drift: this batch differs from the rows that the promise rests on: {'; '.join(found.signs)}."
    if found.drift == "unchecked":
        return "Drift is unchecked: there are no new texts to compare."
    return "No drift detected. That is no proof that the condition holds: some shifts leave no trace in the texts."
