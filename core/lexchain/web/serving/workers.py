"""The processes that serve: this one alone, or several that share its socket."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any

import uvicorn

from lexchain.errors import LexchainError
from lexchain.gate import wording
from lexchain.gate.window import Window
from lexchain.registry.registry import Registry
from lexchain.runtime.threads import core_count
from lexchain.web import running
from lexchain.web.serving.app import App
from lexchain.web.serving.loading import ModelFile
from lexchain.web.serving.metrics import Board, Tally
from lexchain.web.serving.packets import Protocol
from lexchain.web.serving.settings import SECONDS_TO_FINISH, Settings

RETRY_SECONDS = 10

Tell = Callable[[str], None]


def serve(settings: Settings, listener: running.Listener, ready: Callable[[], None], tell: Tell) -> None:
    """Serve until Ctrl-C or SIGTERM. `ready` is called once every worker is warm: connections wait until then."""
    work = _Work(settings, listener, Window(settings.window), Board(settings.workers), tell)
    with listener.socket, suppress(KeyboardInterrupt):
        work.serve(0, lambda stop: ready()) if settings.workers == 1 else _supervise(work, ready)


def server_for(app: App, workers: int = 1) -> uvicorn.Server:
    server = running.server(app)
    config = server.config
    config.http, config.lifespan, config.timeout_graceful_shutdown = Protocol, "off", SECONDS_TO_FINISH
    config.workers = workers  # On Windows, uvicorn then shares the socket.
    return server


@dataclass(frozen=True)
class _Work:
    settings: Settings
    listener: running.Listener
    window: Window
    board: Board
    tell: Tell

    def serve(self, worker: int, ready: Callable[[Callable[[], None]], None]) -> None:
        """`ready` is given a function that stops the worker as a signal does."""
        registry, tally = Registry.with_plugins(self.settings.plugins), Tally(self.board, worker)
        file = ModelFile(self.settings.model_file, registry)
        server = server_for(App(self.settings, file, self.window, self.board, tally), self.settings.workers)

        def changed() -> None:
            tally.serving(file.served.number, is_stale=bool(file.error))
            if worker == 0:
                self.tell(_status(file))

        changed()
        stop = threading.Event()
        threading.Thread(target=file.watch, args=(stop, changed), daemon=True).start()
        ready(lambda: setattr(server, "should_exit", True))
        try:
            server.run(sockets=[self.listener.socket])
        finally:
            stop.set()

    def serve_for_parent(self, worker: int, parent: Any) -> None:
        """The parent is sent None once this is ready, or else the error. This stops when the parent's end closes."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too.
        os.environ["LEXCHAIN_THREADS"] = str(max(1, core_count() // self.settings.workers))
        gc.set_threshold(200_000)

        def follow_parent(stop: Callable[[], None]) -> None:
            wait([parent])
            stop()

        def ready(stop: Callable[[], None]) -> None:
            threading.Thread(target=follow_parent, args=(stop,), daemon=True).start()
            parent.send(None)

        with suppress(BrokenPipeError):
            try:
                self.serve(worker, ready)
            except LexchainError as error:
                parent.send(str(error))
                sys.exit(2)


def _status(file: ModelFile) -> str:
    served, promise = file.served, file.served.model.promise
    if file.error:
        return f"Model {served.id} stays, as its file cannot be loaded now: {file.error}"
    return f"Loaded model {served.id}. " + (wording.promise(promise.terms) if promise else "It has no promise.")


class _Child:
    def __init__(self, work: _Work, worker: int) -> None:
        # polars and onnxruntime do not survive a fork.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=work.serve_for_parent, args=(worker, theirs))
        self.process.start()
        theirs.close()

    def failure(self) -> str | None:
        """Waits until it is ready or has failed."""
        try:
            return self.pipe.recv()
        except EOFError:
            return "A worker stopped while it was loading the model. Try fewer --workers."


def _supervise(work: _Work, ready: Callable[[], None]) -> None:
    children: list[_Child] = []
    try:
        children += (_Child(work, worker) for worker in range(work.settings.workers))
        for child in children:
            if error := child.failure():
                raise LexchainError(error)
        ready()
        while True:
            wait([child.process.sentinel for child in children], timeout=1)  # Windows sees Ctrl-C only between waits.
            for worker, child in enumerate(children):
                if (code := child.process.exitcode) is not None:
                    work.tell(f"Worker {worker + 1} stopped with exit code {code}. Starting another.")
                    Tally(work.board, worker).died()
                    children[worker] = _Child(work, worker)
                    if error := children[worker].failure():
                        if not any(other.process.is_alive() for other in children if other is not children[worker]):
                            raise LexchainError(error)
                        work.tell(error)
                        time.sleep(RETRY_SECONDS)
    finally:
        work.listener.socket.close()
        for child in children:
            child.pipe.close()
        for child in children:
            child.process.join(SECONDS_TO_FINISH + 2)
            child.process.kill()
