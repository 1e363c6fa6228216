"""How common each code is in a project, corrected by its audit."""

from dataclasses import replace

import numpy as np

from lexchain.data import codesets
from lexchain.data.labels import Labels
from lexchain.errors import LexchainError
from lexchain.tasks.coding.ledger import Attempt, Ledger
from lexchain.tasks.coding.outcome import Outcome
from lexchain.tasks.shares import Shares, shares_of
from lexchain.validation.prevalence import Tally


def shares(ledger: Ledger) -> Shares:
    """Until the project is done, the counts are uncorrected."""
    outcome, book, audit, rows = Outcome.of(ledger), ledger.book, ledger.audit, ledger.answers.rows
    if not (ledger.coded | outcome.by_model).all():
        raise LexchainError("There is no model yet to count with. Code some more answers first.")
    if audit and audit.uncoded.any() and ledger.is_promised and not ledger.owed.any():
        tally = _audited(audit, outcome)
    else:
        tally = Tally(len(book.entries), outcome.codes, ledger.coded, np.empty(0, int), outcome.codes[:0], rows * 1.0)
    used = {
        *np.unique(tally.answers).tolist(),
        *(n for n in book.live if book.entries[n].code not in book.current.headings),
    }
    classes = np.array(sorted(used - {codesets.NONE}))
    tally = tally.merged(np.searchsorted(classes, np.arange(len(book.entries))).clip(max=len(classes) - 1))
    if not ledger.several:
        tally = replace(tally, answers=tally.answers[:, 0], truth=tally.truth[:, 0])
    codes = np.array([book.entries[number].code for number in classes], object)
    labels = Labels(codes, ledger.settings.joiner if ledger.several else None, book=book.current)
    found = shares_of(labels, tally, blank=len(ledger.answers.of_row) - int(rows.sum()))
    return replace(found, rows=int(rows.sum()), weighted=False)


def _audited(audit: Attempt, outcome: Outcome) -> Tally:
    """The audit as a weighted sample of rows.

    A draw stands for fewer rows the likelier it was. An answer that people picked after a share of the draws was
    among what that share stands for, so that share of its rows counts as unseen.
    """
    drawn = np.array([answer for answer, _, _ in audit.draws], int)
    drawn = drawn[~audit.uncoded[drawn]]
    unseen = np.zeros(len(audit.rows))
    unseen[list(audit.left)] = np.array(list(audit.left.values())) / len(audit.draws)
    unseen[audit.uncoded], unseen[drawn] = 1, 0
    certain, sampled = audit.rows * (1 - unseen), audit.lift[audit.pool].min() / audit.lift[drawn]
    certain[drawn] -= sampled
    known, rest = np.flatnonzero(~audit.uncoded), np.repeat(np.arange(len(unseen)), audit.rows * (unseen > 0))
    frozen = outcome.book.renumbered(audit.codes[np.append(drawn, rest)].astype(np.int32))
    answers = codesets.stacked([outcome.codes[known], frozen])
    weights = np.concatenate([certain[known], sampled, unseen[rest]])
    is_known, sample = np.arange(len(answers)) < len(known), len(known) + np.arange(len(drawn))
    return Tally(len(outcome.book.entries), answers, is_known, sample, outcome.codes[drawn], weights)
