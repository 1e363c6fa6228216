"""What a project's audits found, for those who must trust its promise."""

import math
from dataclasses import dataclass

import numpy as np

from lexchain.tasks.coding.ledger import Attempt, Ledger


@dataclass(frozen=True)
class Draw:
    """`person` is None while the answer is out with a coder, and the model's codes are then kept back too."""

    text: str
    rows: int
    model: list[str] | None
    person: list[str] | None
    coder: str
    wrong: bool


@dataclass(frozen=True)
class Findings:
    """One attempt. With the promise's confidence, at most `most_wrong` of the `rows_left` are wrong."""

    attempt: int
    risk: float
    ended: str | None
    passed: bool
    pool_rows: int
    rows_left: int
    most_wrong: int
    #: Answers that people coded in this attempt because they looked wrong.
    chosen: int
    draws: list[Draw]
    #: After each draw: the evidence, as a share of what the promise needs.
    evidence: list[float]


def findings(ledger: Ledger) -> list[Findings]:
    return [_of(ledger, attempt) for attempt in ledger.attempts if attempt.left or not attempt.ended]


def _of(ledger: Ledger, audit: Attempt) -> Findings:
    book, max_error, draws = ledger.book, ledger.settings.max_error, []
    for answer, _, _ in audit.draws:
        shown = ledger.answers.texts[answer], int(audit.rows[answer])
        if audit.uncoded[answer] or answer not in ledger.decisions:
            draws.append(Draw(*shown, None, None, "", False))
        else:
            last, model = ledger.decisions[answer][-1], book.spelled(audit.codes[answer].tolist())
            draws.append(
                Draw(*shown, model, book.spelled(last.codes), last.event.coder, bool(audit.ever_wrong[answer]))
            )
    return Findings(
        attempt=audit.number,
        risk=audit.risk,
        ended=audit.ended,
        passed=bool(audit.rows_left and audit.passes(max_error)),
        pool_rows=int(audit.rows @ audit.pool),
        rows_left=audit.rows_left,
        most_wrong=audit.most_wrong(),
        chosen=len(audit.left) - len(draws),
        draws=draws,
        evidence=np.round(audit.wealth(audit.allowed(max_error) + 1) / -math.log(audit.risk), 4).tolist(),
    )
