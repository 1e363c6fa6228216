"""What to ask next: the least sure answers until an audit is likely to pass, and then the audit."""

import math
from dataclasses import dataclass

import numpy as np

from lexchain.data import codesets
from lexchain.tasks.coding.audit import risk_of
from lexchain.tasks.coding.ledger import Attempt, Ledger
from lexchain.tasks.coding.planning import Plan, lift_of, plan

#: No audit starts before there are this many decisions to judge the model by.
LEAST_LESSONS = 30
#: An audit is given up for a new one that would cost less than this share of its remainder.
GIVE_UP = 0.8
#: Coding without suggestions is slow, so an audit that must first ask so many doubtful answers is given up sooner.
LONGEST_SEARCH = 1_000


@dataclass(frozen=True, eq=False)
class Queue:
    """All answers in the `order` of asking, with the `doubt` of each."""

    order: np.ndarray
    doubt: np.ndarray


class Strategy:
    def __init__(self, ledger: Ledger, earlier: int, stride: int) -> None:
        """There are so many `earlier` labels. A plan serves for `stride` events of the log."""
        self.ledger, self.rows, self.earlier, self.stride = ledger, ledger.answers.rows, earlier, stride
        self._queues: dict[object, Queue] = {}
        self._plans: dict[object, Plan] = {}

    def hand_out(self, count: int, taken: np.ndarray, *, in_bulk: bool) -> list[int]:
        """Up to `count` answers that are not `taken`. Unless `in_bulk`, no more than the audit is sure to need."""
        ledger, free = self.ledger, ~self.ledger.coded & ~taken
        if self._has_fresh_opinion():
            if (audit := ledger.audit) and self._is_hopeless(audit):
                ledger.add("thaw")
            if not ledger.audit and free.any() and self._is_ripe():
                self._freeze(free)
        if (audit := ledger.audit) is None:
            return self._least_sure(None, free, count)
        if self._needed(audit) <= 0:
            return []
        outlook, pending = self._plan(audit), int((taken & audit.there).sum())
        if outlook.chosen > pending and (chosen := self._least_sure(audit, free & audit.there, count)):
            return chosen[: outlook.chosen - pending]
        gain = (
            outlook.stake * (audit.allowed(ledger.settings.max_error) + 1) / max(audit.mass.sum(where=audit.there), 1)
        )
        enough = 1.25 * outlook.drawn if in_bulk else min(self._needed(audit) / math.log1p(gain), outlook.drawn)
        return self.draw(min(count, math.ceil(enough)), taken)

    def draw(self, count: int, taken: np.ndarray) -> list[int]:
        """Random answers for the audit. One that a coder holds already is drawn all the same, and stays theirs."""
        audit, drawn = self.ledger.audit, list[int]()
        stake = self._plan(audit).stake if audit else 0
        while audit and len(drawn) < count and audit.there.any():
            self.ledger.add("draw", answer := audit.upcoming(), stake=stake)
            drawn += [] if taken[answer] else [answer]
        return drawn

    def remaining(self) -> int:
        """An estimate of the decisions to come."""
        ledger, audit = self.ledger, self.ledger.audit
        if audit is None:
            is_judged = ledger.opinion and len(ledger.decisions) >= LEAST_LESSONS
            return max(1, round(self._plan(None).cost)) if is_judged else int(ledger.owed.sum())
        if ledger.is_promised:
            return int(ledger.owed.sum())
        more = self._plan(audit).cost if self._needed(audit) > 0 else 0
        return max(1, round(more + ledger.owed.sum() + (audit.uncoded & ~audit.there).sum()))

    def _has_fresh_opinion(self) -> bool:
        return bool(self.ledger.trained and self.ledger.trained.data["news"] >= self.ledger.edited)

    def _is_ripe(self) -> bool:
        outlook, uncoded = self._plan(None), int((~self.ledger.coded).sum())
        is_judged = len(self.ledger.decisions) >= LEAST_LESSONS
        return is_judged and outlook.chosen <= outlook.drawn / 10 and outlook.cost < 0.98 * uncoded

    def _is_hopeless(self, audit: Attempt) -> bool:
        if self._needed(audit) <= 0:
            return False
        fresh, going_on = self._plan(None), self._plan(audit)
        return fresh.cost + 10 < going_on.cost * (GIVE_UP if going_on.chosen < LONGEST_SEARCH else 1 / GIVE_UP)

    def _freeze(self, pool: np.ndarray) -> None:
        ledger, opinion = self.ledger, self.ledger.opinion
        assert opinion
        lift = pool * lift_of(opinion.doubt.astype(float), ledger.settings.max_error)
        name = f"audit{len(ledger.attempts) + 1}.npz"
        ledger.store.put_arrays(name, {"codes": opinion.codes, "lift": lift})
        ledger.add("freeze", attempt=ledger.next_attempt, file=name)

    def _needed(self, audit: Attempt) -> float:
        """What the log wealth still lacks, if the draws that are out with coders all prove right."""
        wealth = audit.wealth(audit.allowed(self.ledger.settings.max_error) + 1, hopeful=True)
        return 0 if wealth.max() >= -math.log(audit.risk) else float(-math.log(audit.risk) - wealth[-1])

    def _plan(self, audit: Attempt | None) -> Plan:
        """To finish this audit or, for None, to teach and then start a new one."""
        ledger = self.ledger
        key = audit, ledger.trained and ledger.trained.id, ledger.last // self.stride
        if key not in self._plans:
            self._plans = dict(list(self._plans.items())[-1:]) | {key: self._new_plan(audit)}
        return self._plans[key]

    def _new_plan(self, audit: Attempt | None) -> Plan:
        ledger, queue, max_error = self.ledger, self._queue(audit), self.ledger.settings.max_error
        order = queue.order[(audit.there if audit else ~ledger.coded)[queue.order]]
        rows, doubt = self.rows[order], queue.doubt[order]
        if audit is None:
            needed = -math.log(risk_of(ledger.next_attempt, 1 - ledger.settings.confidence))
            return plan(
                rows, doubt, max_error, needed, lessons=len(ledger.decisions) + self.earlier + len(ledger.book.entries)
            )
        slope = sum(stake / mass for _, stake, mass in audit.draws)
        return plan(rows, doubt, max_error, self._needed(audit), lift=audit.lift[order], slope=slope)

    def _least_sure(self, audit: Attempt | None, free: np.ndarray, count: int) -> list[int]:
        order = self._queue(audit).order
        return list(order[free[order]][:count].tolist())

    def _queue(self, audit: Attempt | None) -> Queue:
        key = audit, self.ledger.trained and self.ledger.trained.id
        if key not in self._queues:
            self._queues = dict(list(self._queues.items())[-1:]) | {key: self._new_queue(audit)}
        return self._queues[key]

    def _new_queue(self, audit: Attempt | None) -> Queue:
        ledger, opinion = self.ledger, self.ledger.opinion
        if opinion is None:
            luck = np.random.default_rng([ledger.settings.seed, 0]).exponential(size=len(self.rows))
            return Queue(np.argsort(luck / self.rows), np.ones(len(self.rows)))
        if audit is None:
            return Queue(opinion.order, opinion.doubt)
        # The newest model points at the frozen answers that are most likely wrong.
        old, new = (codesets.signatures(ledger.book.renumbered(codes)) for codes in (audit.codes, opinion.codes))
        doubt = np.where(old == new, opinion.doubt, np.maximum(opinion.doubt, 1 - opinion.doubt))
        return Queue(np.argsort(-doubt * self.rows, kind="stable"), doubt)
