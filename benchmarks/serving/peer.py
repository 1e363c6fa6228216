"""Trains a peer and serves it as FastAPI's docs would, on the same uvicorn. An `async` route is the faster kind."""

import sys
from pathlib import Path

from common import read_set, sklearn_peer
from fastapi import FastAPI
from peers import FastText
from pydantic import BaseModel

from lexchain.web import running


class Request(BaseModel):
    texts: list[str]


class Result(BaseModel):
    predicted: str


class Response(BaseModel):
    results: list[Result]


def main(peer: str, data: str, name: str) -> None:
    model = (FastText() if peer == "fastText" else sklearn_peer()).fit(*read_set(Path(data), name))
    app = FastAPI()

    @app.post("/predict")
    async def predict(request: Request) -> Response:
        return Response(results=[Result(predicted=label) for label in model.predict(request.texts)])

    listener = running.listen()
    print(f"Ready at {listener.url}", flush=True)
    running.run(app, listener)


if __name__ == "__main__":
    main(*sys.argv[1:])
