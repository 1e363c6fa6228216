"""How far a project is, in numbers and in words."""

import math

from lexchain.tasks.coding import desk
from lexchain.tasks.coding.ledger import Attempt, Ledger
from lexchain.tasks.coding.session import Session
from lexchain.tasks.coding.views import AuditStatus, Status

#: The target is out of reach if people would code this share of what is left, judged after so many decisions.
NEARLY_ALL, EARLIEST = 0.75, 200


def status_of(session: Session, ledger: Ledger) -> Status:
    settings, answers, trainer = ledger.settings, ledger.answers, session.trainer
    uncoded, is_promised = int((~ledger.coded).sum()), ledger.is_promised
    done = not uncoded or (is_promised and not ledger.owed.any())
    remaining = 0 if done else min(session.strategy.remaining(), uncoded)
    person_rows, model_rows = int(answers.rows[list(ledger.decisions)].sum()), int(answers.rows @ ~ledger.coded)
    is_judged = len(ledger.decisions) >= min(EARLIEST, len(answers) / 4)
    out_of_reach = not done and not is_promised and is_judged and remaining >= NEARLY_ALL * uncoded
    return Status(
        phase="done" if done else "audit" if ledger.audit else "teach",
        done=done,
        message=promise(ledger) if done else _outlook(ledger, remaining, out_of_reach, is_judged),
        decisions=ledger.made.total(),
        remaining=remaining,
        out_of_reach=out_of_reach,
        rows=len(answers.of_row),
        answers=len(answers),
        person_rows=person_rows,
        rule_rows=len(answers.of_row) - person_rows - model_rows,
        model_rows=model_rows,
        max_error=settings.max_error,
        confidence=settings.confidence,
        audit=audit_status(ledger.audit, settings.max_error) if ledger.audit else None,
        coders=dict(+ledger.made),
        held=desk.held(ledger),
        training=bool(trainer and trainer.is_busy),
        trouble=trainer.trouble if trainer else None,
        book_version=ledger.book.version,
    )


def audit_status(audit: Attempt, max_error: float) -> AuditStatus:
    checked = [answer for answer, _, _ in audit.draws if not audit.uncoded[answer]]
    passed, wealth = audit.passes(max_error), audit.wealth(audit.allowed(max_error) + 1).max()
    progress = 1.0 if passed else float(wealth / -math.log(audit.risk))
    return AuditStatus(audit.number, len(checked), int(audit.ever_wrong[checked].sum()), progress, bool(passed))


def promise(ledger: Ledger) -> str:
    """For a project whose audit has passed, or that has no rows left."""
    if not (rows := ledger.audit.rows_left if ledger.audit else 0):
        return "Done. People and rules coded every row."
    return (
        f"Done. With {100 * ledger.settings.confidence:g}% confidence, at most {100 * ledger.settings.max_error:g}% "
        f"of the {rows:,} rows that the model coded are wrong."
    )


def _outlook(ledger: Ledger, remaining: int, out_of_reach: bool, is_judged: bool) -> str:
    if ledger.is_promised:
        return f"The audit has passed. {remaining:,} answer(s) that were handed out still need a person."
    if out_of_reach:
        return (
            f"At most {100 * ledger.settings.max_error:g}% errors looks out of reach: people will have to code most "
            f"or all of the {(~ledger.coded).sum():,} answers that are left."
        )
    about = f"{round(remaining, 2 - len(str(remaining))):,} more decision(s)"
    if ledger.audit:
        return f"Auditing the model, so there are no suggestions. About {about}."
    return f"Teaching the model. About {about}, audit included{'' if is_judged else ', but it is early to say'}."
