"""Requests that wait are answered together. No timer holds one back for company."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from lexchain.errors import cause
from lexchain.web.serving.loading import Served
from lexchain.web.serving.questions import Question, Refusal

#: Questions that one model can answer in one call, to the body of each response.
Work = Callable[[Served, list[Question]], list[bytes]]

OVERLOADED = "The server is overloaded. Try again shortly."


class _Waiting(NamedTuple):
    served: Served
    question: Question
    since: float
    answer: asyncio.Future[bytes]

    @property
    def kind(self) -> tuple[Served, int, bool]:
        return self.served, self.question.top, self.question.wide


class Batcher:
    """Sizes are in short texts. Work that should take under `brief` seconds is done on the event loop itself, which
    saves two switches of thread. Longer work goes to a thread, so that health checks and refusals stay quick."""

    def __init__(self, work: Work, *, batch: int, queue: int, max_wait: float, brief: float) -> None:
        self._work, self._batch, self._queue, self._max_wait, self._brief = work, batch, queue, max_wait, brief
        self._waiting: deque[_Waiting] = deque()
        self._size = 0
        self._task: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="lexchain-serve")
        self._last_size, self._last_seconds = 1, brief

    def check_room(self) -> None:
        if self._size >= self._queue:
            raise Refusal(503, OVERLOADED)

    def ask(self, served: Served, question: Question) -> asyncio.Future[bytes]:
        self.check_room()
        loop = asyncio.get_running_loop()
        answer = loop.create_future()
        self._waiting.append(_Waiting(served, question, time.monotonic(), answer))
        self._size += question.size
        self._task = self._task or loop.create_task(self._drain())
        return answer

    async def _drain(self) -> None:
        try:
            while self._waiting:
                await self._let_arrivals_in()
                for group in self._take():
                    for waiting, answer in zip(group, await self._timed(group), strict=True):
                        _settle(waiting, answer)
        finally:
            self._task = None

    async def _let_arrivals_in(self) -> None:
        """A request whose bytes have come needs two turns of the loop to get here."""
        while True:
            size = self._size
            await asyncio.sleep(0)
            await asyncio.sleep(0)
            if not size < self._size < self._batch:
                return

    def _take(self) -> list[list[_Waiting]]:
        groups: dict[object, list[_Waiting]] = {}
        size = 0
        self._refuse_stale()
        while self._waiting and (not size or size + self._waiting[0].question.size <= self._batch):
            waiting = self._waiting.popleft()
            self._size -= waiting.question.size
            size += waiting.question.size
            groups.setdefault(waiting.kind, []).append(waiting)
        return list(groups.values())

    def _refuse_stale(self) -> None:
        while self._waiting and time.monotonic() - self._waiting[0].since > self._max_wait:
            waiting = self._waiting.popleft()
            self._size -= waiting.question.size
            _settle(waiting, Refusal(503, OVERLOADED))

    async def _timed(self, group: list[_Waiting]) -> list[bytes | Refusal]:
        served, questions = group[0].served, [waiting.question for waiting in group]
        size, start = max(1, sum(question.size for question in questions)), time.perf_counter()
        if self._last_seconds * max(1, size / self._last_size) < self._brief:
            answers = self._answer(served, questions)
        else:
            running = asyncio.get_running_loop().run_in_executor(self._thread, self._answer, served, questions)
            while not (await asyncio.wait([running], timeout=self._max_wait / 10))[0]:
                self._refuse_stale()
            answers = running.result()
        self._last_size, self._last_seconds = size, time.perf_counter() - start
        return answers

    def _answer(self, served: Served, questions: list[Question]) -> list[bytes | Refusal]:
        """After a failure each half is tried apart, until the request that caused it is alone."""
        try:
            return list(self._work(served, questions))
        except (Exception, SystemExit) as error:
            if len(questions) == 1:
                # The cause may quote the text, so its sender gets it, and no log does.
                return [Refusal(500, f"The model failed on this request. {cause(error)}")]
        half = len(questions) // 2
        return self._answer(served, questions[:half]) + self._answer(served, questions[half:])


def _settle(waiting: _Waiting, answer: bytes | Refusal) -> None:
    if not waiting.answer.cancelled():
        waiting.answer.set_exception(answer) if isinstance(answer, Refusal) else waiting.answer.set_result(answer)
