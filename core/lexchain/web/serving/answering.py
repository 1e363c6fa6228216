"""From questions to response bodies, under the verdict on the latest texts."""

import time
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from typing import Any

from pydantic_core import to_json

from lexchain.data.texts import Texts
from lexchain.gate.drift import Verdict
from lexchain.gate.window import Window
from lexchain.model.decisions import Decisions, Reason
from lexchain.tasks.columns import as_records
from lexchain.tasks.explain.explanation import explain
from lexchain.tasks.predict import decide_batch
from lexchain.web.serving.loading import Served
from lexchain.web.serving.metrics import Tally
from lexchain.web.serving.questions import Question

# A look costs as much as several requests. One follows so many texts or seconds, and any request with so many texts.
LOOK_TEXTS, LOOK_SECONDS, LOOK_REQUEST = 250, 0.02, 10

_BELOW_DRIFT = {(reason.decision, reason.shown) for reason in Reason if reason < Reason.DRIFT}
_WHY_DRIFT = "The latest texts differ from the rows that the promise rests on, so every text goes to review."


class Answerer:
    def __init__(self, window: Window, tally: Tally) -> None:
        self._window, self._tally = window, tally
        self._unjudged, self._looked = 0, 0.0

    def predict(self, served: Served, questions: list[Question]) -> list[bytes]:
        model, top, wide = served.model, questions[0].top, questions[0].wide
        parts = [question.texts for question in questions]
        context = {name: [cell for part in parts for cell in part.columns[name]] for name in model.headers.context}
        decisions = model.decide(Texts(chain.from_iterable(parts), context), top, chances=wide)
        places = [slice(*ends) for ends in pairwise(accumulate(map(len, parts), initial=0))]
        certified = [_as_certified(served, *pair, decisions) for pair in zip(questions, places, strict=True)]
        if model.promise and self._watch(served, decisions, max(map(len, parts))):
            decisions = decisions.at_least(Reason.DRIFT)
        records, reasons = as_records(model, decisions), decisions.reasons.copy()
        for place, settled in zip(places, certified, strict=True):
            if settled is not None:
                records[place], reasons[place] = as_records(model, settled), settled.reasons
        bodies = [to_json({"results": records[place]}) for place in places]
        self._tally.scored(reasons, has_promise=model.promise is not None)
        return bodies

    def explain(self, served: Served, questions: list[Question]) -> list[bytes]:
        return [
            to_json({"results": [self._explained(served, texts, row) for row in range(len(texts))]})
            for texts, *_ in questions
        ]

    def look(self, served: Served, least: int = 0) -> Verdict:
        promise = served.model.promise
        return self._window.look(served.number, promise, least) if promise else Verdict("unchecked")

    def _watch(self, served: Served, decisions: Decisions, largest: int) -> bool:
        """Add the texts that can show drift to the window. Returns whether the promise is in doubt."""
        new = decisions.judged & (decisions.seen < 0)
        self._window.add(served.number, decisions.keys[new], decisions.steps[new], decisions.familiarity[new])
        self._unjudged += len(decisions)
        if self._unjudged >= LOOK_TEXTS or largest >= LOOK_REQUEST or time.monotonic() - self._looked >= LOOK_SECONDS:
            self.look(served, least=len(set(decisions.keys[new].tolist())))
            self._unjudged, self._looked = 0, time.monotonic()
        return self._window.in_doubt(served.number)

    def _explained(self, served: Served, texts: Texts, row: int) -> dict[str, Any]:
        result = explain(served.model, texts[row], {name: cells[row] for name, cells in texts.columns.items()})
        if self._window.in_doubt(served.number) and (result.decision, result.reason) in _BELOW_DRIFT:
            result = replace(result, decision=Reason.DRIFT.decision, reason=Reason.DRIFT.shown, why=_WHY_DRIFT)
        return result.to_dict()


def _as_certified(served: Served, question: Question, place: slice, decisions: Decisions) -> Decisions | None:
    """A request that is the very batch which was certified gets the auditors' answers, whatever other texts do."""
    model, texts = served.model, question.texts
    if not model.audit or len(texts) < len(model.audit.rows):
        return None
    if not model.judge(model.evidence(texts, decisions.take(place))).is_certified_batch:
        return None
    return decide_batch(model, texts, question.top, question.wide)[0]
