"""The routes of the coding page, behind the guard."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from lexchain.errors import LexchainError
from lexchain.tasks.coding import NotSaved, Project
from lexchain.web.coding import calls, files
from lexchain.web.guard import Guard
from lexchain.web.running import Listener

STATIC = Path(__file__).with_name("static")
# Not the `mimetypes` module: the registry of some Windows machines calls a script plain text, which browsers refuse.
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
LARGEST_SHEET = 32 * 2**20

Endpoint = Callable[[Request], Awaitable[Response]]


def link_to(project: Project, listener: Listener, ticket: str = "") -> str:
    return f"{listener.url}/?secret={ticket or project.settings.secret}"


def coding_app(project: Project, listener: Listener, ticket: str = "") -> ASGIApp:
    async def about(request: Request) -> Response:
        link = None if listener.is_loopback else link_to(project, listener)
        return JSONResponse(await run_in_threadpool(calls.about, project) | {"link": link})

    routes = [
        Route("/", _static(STATIC / "index.html")),
        *(Route(f"/static/{path.name}", _static(path)) for path in STATIC.iterdir() if path.suffix in TYPES),
        Route("/api/project", about),
        *(_route(project, call, "GET") for call in calls.READING),
        *(_route(project, call, "POST") for call in calls.WRITING + files.CALLS),
    ]
    errors = (LexchainError, ValidationError, OSError, HTTPException, ClientDisconnect)
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(errors, _explained))
    return Guard(app, hosts=listener.names, max_body=LARGEST_SHEET, secret=project.settings.secret, ticket=ticket)


def _static(path: Path) -> Endpoint:
    content = path.read_bytes()

    async def endpoint(request: Request) -> Response:
        return Response(content, media_type=TYPES[path.suffix])

    return endpoint


def _route(project: Project, call: calls.Call, method: str) -> Route:
    def respond(query: dict[str, str], body: bytes) -> Response:
        reply: Any = call(project, query, body)
        return reply if isinstance(reply, Response) else JSONResponse(reply)

    async def endpoint(request: Request) -> Response:
        query = dict(request.query_params)
        # A tab may outlive its server, and find another project on the port, where its ids mean other answers.
        if query.pop("project", None) != project.settings.token:
            raise HTTPException(409, "This tab belongs to another project than the one that lexchain has open.")
        return await run_in_threadpool(respond, query, await request.body())

    return Route(f"/api/{call.__name__}", endpoint, methods=[method])


async def _explained(request: Request, error: Exception) -> Response:
    """The page gives up on a 400, and tries again after anything else."""
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, ValidationError):
        first = error.errors()[0]
        status, message = 400, f"{'.'.join(map(str, first['loc'])) or 'The request'}: {first['msg']}."
    else:
        status, message = 503 if isinstance(error, NotSaved | OSError) else 400, str(error)
    return JSONResponse({"error": message}, status)
