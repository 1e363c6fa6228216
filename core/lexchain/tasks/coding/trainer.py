"""A learner in a process of its own, so that no key press waits for it, or for Python's lock."""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lexchain.errors import LexchainError, cause
from lexchain.tasks.coding.learner import Learner, Lessons

# Not multiprocessing, whose workers run the user's script again, and outlive a parent that is killed.
_PROGRAM = f"import sys, pickle; sys.path[:] = pickle.load(sys.stdin.buffer); from {__name__} import serve; serve()"


class Trainer:
    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._process: subprocess.Popen[bytes] | None = None
        self._thread: threading.Thread | None = None
        self._lock, self._is_closed = threading.Lock(), False
        #: Why the last training failed, if it did.
        self.trouble: str | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def start(self, lessons: Callable[[], Lessons], deliver: Callable[[Any], None]) -> None:
        """Returns at once. Another thread later calls `deliver` with what the learner gave."""

        def work() -> None:
            try:
                deliver(self._ask(lessons()))
                self.trouble = None
            except LexchainError as error:
                self.trouble = str(error)

        self._thread = threading.Thread(target=work, name="lexchain-trainer", daemon=True)
        self._thread.start()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._process:
                self._process.kill()
        if self._thread:
            self._thread.join()
        self._forget()

    def _ask(self, lessons: Lessons) -> Any:
        messages: list[Any] = [lessons]
        try:
            with self._lock:
                if self._is_closed:
                    raise EOFError
                if not self._process:
                    messages[:0] = sys.path, self._learner.registry, self._learner
                    pipe = subprocess.PIPE
                    self._process = subprocess.Popen([sys.executable, "-P", "-c", _PROGRAM], stdin=pipe, stdout=pipe)
            assert self._process.stdin and self._process.stdout
            for message in messages:
                pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()
            reply = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.PickleError) as error:
            self._forget()
            raise LexchainError("The process that trains has stopped, perhaps for lack of memory.") from error
        if isinstance(reply, str):
            raise LexchainError(reply)
        return reply

    def _forget(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def serve() -> None:
    """Answer each `Lessons` on standard input, until that is closed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    if hasattr(os, "nice"):
        os.nice(10)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a plugin prints must not get among the replies.
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), replies:
        _, learner = pickle.load(sys.stdin.buffer), pickle.load(sys.stdin.buffer)
        while lessons := pickle.load(sys.stdin.buffer):
            try:
                reply = pickle.dumps(learner.learn(lessons))
            except Exception as error:
                reply = pickle.dumps(str(error) if isinstance(error, LexchainError) else cause(error))
            replies.write(reply)
            replies.flush()
