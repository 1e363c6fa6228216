"""One worker's application. It is plain ASGI, as a router and its middleware would cost as much as the model."""

import time
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any

from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope, Send

from lexchain.gate import wording
from lexchain.gate.window import Window
from lexchain.web.guard import Guard
from lexchain.web.serving import metrics, openapi, questions
from lexchain.web.serving.answering import Answerer
from lexchain.web.serving.batching import Batcher
from lexchain.web.serving.loading import ModelFile, Served
from lexchain.web.serving.metrics import Board, Tally
from lexchain.web.serving.questions import Refusal
from lexchain.web.serving.settings import BODY_BYTES, EXPLAINED_TEXTS, Settings

JSON = "application/json"
BATCH_TEXTS = 1_000
BRIEF_SECONDS = 0.05
#: The page holds nothing of the model, and asks for the token itself.
PAGE = {
    "/": ("index.html", "text/html"),
    "/try.js": ("try.js", "text/javascript"),
    "/try.css": ("try.css", "text/css"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}


class App:
    def __init__(self, settings: Settings, file: ModelFile, window: Window, board: Board, tally: Tally) -> None:
        self._file, self._window, self._board, self._tally = file, window, board, tally
        self._answerer = answerer = Answerer(window, tally)
        batcher = partial(Batcher, max_wait=settings.max_wait)
        predicting = batcher(answerer.predict, batch=BATCH_TEXTS, queue=settings.queue, brief=BRIEF_SECONDS)
        explaining = batcher(answerer.explain, batch=1, queue=min(settings.queue, 2 * EXPLAINED_TEXTS), brief=0)
        self._posts = {"/predict": (questions.to_predict, predicting), "/explain": (questions.to_explain, explaining)}
        self._gets: dict[str, tuple[Callable[[Served], bytes], str]] = {
            "/health": (lambda _: to_json({"status": "ok"}), JSON),
            "/info": (lambda served: to_json(self._info(served)), JSON),
            "/metrics": (self._metrics, metrics.CONTENT_TYPE),
            "/openapi.json": (lambda served: to_json(openapi.description(served, bool(settings.token))), JSON),
            **{path: (partial(_static, name), f"{kind}; charset=utf-8") for path, (name, kind) in PAGE.items()},
        }
        public = ["/health", *PAGE]
        self._guard = Guard(
            self._respond, hosts=settings.hosts, max_body=BODY_BYTES, secret=settings.token, public=public
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        start = time.perf_counter()

        def counted(message: Message) -> Any:
            if "status" in message:
                self._tally.answered(scope["path"], message["status"], time.perf_counter() - start)
            return send(message)

        await self._guard(scope, receive, counted)

    async def _respond(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, method, served = scope["path"], scope["method"], self._file.served
        status, kind, headers = 200, JSON, [(b"lexchain-model", served.id.encode())]
        try:
            if method == "POST" and path in self._posts:
                read, batcher = self._posts[path]
                body = await batcher.ask(served, read(await _body(receive, batcher), served.model))
            elif method in ("GET", "HEAD") and path in self._gets:
                write, kind = self._gets[path]
                body = write(served)
            elif allowed := "POST" if path in self._posts else "GET, HEAD" if path in self._gets else "":
                headers.append((b"allow", allowed.encode()))
                raise Refusal(405, f"{path} takes {allowed}.")
            else:
                raise Refusal(404, "There is no such path. /openapi.json lists them.")
        except Refusal as refusal:
            status, body = refusal.status, to_json({"error": refusal.message})
            headers += [(b"retry-after", b"1")] if status == 503 else []
        headers += (b"content-type", kind.encode()), (b"content-length", b"%d" % len(body))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    def _info(self, served: Served) -> dict[str, Any]:
        promise, labels, verdict = served.model.promise, served.model.labels, self._answerer.look(served)
        return served.manifest | {
            "id": served.id,
            "names": {code: name for code, name in zip(labels.spelled, labels.names, strict=True) if name},
            "statement": promise and wording.promise(promise.terms),
            "drift": verdict.drift,
            "drift_signs": verdict.signs,
            "drift_window_texts": self._window.evidence(served.number).rows,
            "reload_error": self._file.error or None,
        }

    def _metrics(self, served: Served) -> bytes:
        verdict = self._answerer.look(served)
        return self._board.exposition(verdict.drifted, self._window.evidence(served.number).rows).encode()


async def _body(receive: Receive, batcher: Batcher) -> bytes:
    """Under overload it is refused before it is parsed."""
    parts = []
    try:
        while (message := await receive())["type"] == "http.request":
            parts.append(message.get("body", b""))
            batcher.check_room()
            if not message.get("more_body"):
                return b"".join(parts)
    except HTTPException as error:
        raise Refusal(error.status_code, error.detail) from None
    raise Refusal(400, "The connection closed before the request ended.")


def _static(name: str, served: Served) -> bytes:
    return files("lexchain.web.serving").joinpath("static", name).read_bytes()
