"""What stands between the network and an application: who may ask, how much, and what a browser may do with it."""

import hmac
import ipaddress
from collections.abc import Iterable
from functools import lru_cache

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

#: A page may load from its own origin alone, runs no inline script, and cannot turn a string into markup.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
COOKIE_SECONDS = 30 * 24 * 3600


class Guard:
    """ASGI middleware that refuses other host names, other origins, large bodies, and requests without the secret.

    The secret comes as a bearer token, as `?secret=` in a link, or in the cookie that such a link sets. It is
    not asked for on the `public` paths. A host given as an IP address passes, as no other site can own one of ours.
    The host `*` stands for any name, which is safe only with a secret. The `ticket` serves once in a link
    in the place of the secret.
    """

    def __init__(
        self,
        app: ASGIApp,
        *,
        hosts: Iterable[str],
        max_body: int,
        secret: str = "",
        public: Iterable[str] = (),
        ticket: str = "",
    ) -> None:
        self.app, self.max_body, self.secret, self.public = app, max_body, secret, frozenset(public)
        self.hosts = frozenset(host.lower() for host in hosts)
        self.ticket = ticket
        self._too_large = f"The request is larger than {max_body:,} bytes."

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send) if scope["type"] == "lifespan" else None
        headers, received = dict(scope["headers"]), 0
        # Only browsers heed these, and a browser names its origin in every POST. Programs are spared their cost.
        added = list(HEADERS) if scope["method"] != "POST" or b"origin" in headers else []

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        async def receive_limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self.max_body:
                raise HTTPException(413, self._too_large)
            return message

        refusal = self._refusal(headers)
        if not refusal and self.secret and scope["path"] not in self.public and not self._admit(scope, added):
            added.append((b"www-authenticate", b"Bearer"))
            refusal = 401, "This needs the secret. Open the whole link that lexchain printed, or send a bearer token."
        app = _response(*refusal, headers) if refusal else self.app
        await app(scope, receive_limited, send_guarded if added else send)

    def _refusal(self, headers: dict[bytes, bytes]) -> tuple[int, str] | None:
        host = headers.get(b"host", b"").lower()
        if not _known(host, self.hosts):
            return 403, "This server does not answer to that host name. Use the address that lexchain printed."
        origin = headers.get(b"origin")
        foreign = origin is not None and origin.lower().partition(b"://")[2] != host
        # A link on another site may lead here, but that site may not embed or fetch anything.
        embedded = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
        if foreign or (embedded and headers.get(b"sec-fetch-dest") != b"document"):
            return 403, "Requests from other sites are refused."
        length = headers.get(b"content-length", b"")
        return (413, self._too_large) if length.isdigit() and float(length) > self.max_body else None

    def _admit(self, scope: Scope, added: list[tuple[bytes, bytes]]) -> bool:
        request = HTTPConnection(scope)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return _same(token.strip(), self.secret)
        # Browsers share cookies between ports, so the name keeps two servers on one machine apart.
        cookie = f"lexchain-{(scope.get('server') or ('', 0))[1]}"
        linked = request.query_params.get("secret", "")
        if _same(linked, self.ticket):
            self.ticket = ""
        elif not _same(linked, self.secret):
            return _same(request.cookies.get(cookie, ""), self.secret)
        carrier = Response()
        carrier.set_cookie(cookie, self.secret, max_age=COOKIE_SECONDS, httponly=True, samesite="lax")
        added.append(carrier.raw_headers[-1])
        return True


def _same(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(), secret.encode())


@lru_cache(maxsize=64)
def _known(host: bytes, names: frozenset[str]) -> bool:
    text = host.decode("latin-1")
    name = text[1:].partition("]")[0] if text.startswith("[") else text.partition(":")[0]
    try:
        return name in names or "*" in names or ipaddress.ip_address(name) is not None
    except ValueError:
        return False


def _response(status: int, message: str, headers: dict[bytes, bytes]) -> Response:
    if b"text/html" in headers.get(b"accept", b""):
        return PlainTextResponse(message, status)
    return JSONResponse({"error": message}, status)
