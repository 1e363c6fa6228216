"""Listening on a port, and serving there until told to stop."""

import asyncio
import errno
import ipaddress
import logging
import socket
from contextlib import suppress
from dataclasses import dataclass

import uvicorn
from starlette.types import ASGIApp

from lexchain.errors import LexchainError

LOOPBACK = "127.0.0.1"
BACKLOG = 2048
SECONDS_TO_FINISH = 5


@dataclass(frozen=True)
class Listener:
    """A socket that already takes connections, so that its address can be printed before the server runs."""

    socket: socket.socket
    host: str

    @property
    def _address(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
        return ipaddress.ip_address(self.socket.getsockname()[0])

    @property
    def port(self) -> int:
        return self.socket.getsockname()[1]

    @property
    def is_loopback(self) -> bool:
        return self._address.is_loopback

    @property
    def names(self) -> set[str]:
        """The host names that mean this server."""
        machine = socket.gethostname()
        return {"localhost", self.host} | (set() if self.is_loopback else {machine, f"{machine}.local"})

    @property
    def url(self) -> str:
        host = socket.gethostname() if self._address.is_unspecified else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"


def listen(host: str = LOOPBACK, port: int = 0, *, or_next: int = 0) -> Listener:
    """Take the port, or the first free one among the `or_next` after it. Port 0 is any free one."""
    if not 0 <= port <= 65535:
        raise LexchainError(f"--port must be from 0 to 65535, not {port}.")
    if not host.strip():  # An empty host would mean every address.
        raise LexchainError("--host needs a name or an address of this machine.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        bound = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, TypeError) as error:
        taken = getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES)
        if taken and or_next and port < 65535:
            return listen(host, port + 1, or_next=or_next - 1)
        advice = "Choose another with --port." if taken else "--host must be a name or an address of this machine."
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise LexchainError(f"Cannot listen on {host}, port {port}: {reason}. {advice}") from None
    # asyncio sets this only on sockets that it made itself. Without it, each reply waits 40 ms for an acknowledgement.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Listener(bound, host)


def server(app: ASGIApp) -> uvicorn.Server:
    """A server that logs only faults: an access log would hold the secret, and users' texts."""
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        use_colors=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        backlog=BACKLOG,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
    )
    logging.getLogger("uvicorn.error").addFilter(_is_fault)
    return uvicorn.Server(config)


def _is_fault(record: logging.LogRecord) -> bool:
    """A long request that was cut short by stopping needs no traceback."""
    return not (record.exc_info and record.exc_info[0] is asyncio.CancelledError)


def run(app: ASGIApp, listener: Listener) -> None:
    """Serve until Ctrl-C or SIGTERM, finish the requests under way, and return."""
    # uvicorn raises the signal again once it has stopped, and the command line turns each into KeyboardInterrupt.
    with listener.socket, suppress(KeyboardInterrupt):
        server(app).run(sockets=[listener.socket])
