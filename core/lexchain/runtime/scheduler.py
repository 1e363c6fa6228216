"""Working on a Dask cluster: connecting, and sending each worker what all tasks need, once."""

import logging
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

from lexchain.errors import LexchainError

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10

_unpacking = Lock()

K = TypeVar("K")
R = TypeVar("R")


@contextmanager
def connect(address: str) -> Iterator["Client"]:
    """A client of the scheduler at `address`. Losing the scheduler inside the block raises a LexchainError."""
    try:
        from distributed import Client
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise LexchainError(
            '--scheduler needs Dask. Install it with `pip install ".[dask]"` in a clone of lexchain.'
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LexchainError(
            f"Cannot reach a Dask scheduler at {address}: {error}. "
            "Check that it runs, and that the address looks like tcp://127.0.0.1:8786."
        ) from error
    chatter = logging.getLogger("distributed.client")
    level = chatter.level
    chatter.setLevel(logging.CRITICAL)  # It logs a traceback for what is raised below as one message.
    try:
        if not client.nthreads():
            logging.getLogger("lexchain").warning(f"The scheduler at {address} has no workers. Waiting for one.")
        yield client
    except (CancelledError, CommClosedError) as error:
        raise LexchainError(f"Lost the Dask scheduler at {address}. Check it, and run this again.") from error
    finally:
        client.close()
        chatter.setLevel(level)


def share(client: "Client", value: Any) -> str:
    """Send `value` once to each worker, also one that joins later. Tasks get it with `shared(name)`.

    It leaves the cluster when the client does, even if that crashes.
    """
    from distributed import SchedulerPlugin, WorkerPlugin

    name, owner = f"lexchain-{uuid4().hex}", client.id

    # Local classes travel as code, so the scheduler need not have lexchain.
    class Parcel(WorkerPlugin):
        packed = b""

    class Sweeper(SchedulerPlugin):
        def remove_client(self, scheduler: Any, client: str) -> None:
            if client == owner:
                scheduler.remove_plugin(name)
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, name)

    parcel = Parcel()
    try:
        parcel.packed = pack(value)
    except Exception as error:
        raise LexchainError(
            f"A plugin cannot be sent to the workers: {error}. Install it on them as a package."
        ) from error
    client.register_plugin(Sweeper(), name)
    client.register_plugin(parcel, name)
    return name


def pack(value: Any) -> bytes:
    """A pickle that opens on another operating system, where a WindowsPath or a PosixPath would not."""
    import cloudpickle

    class Portable(cloudpickle.Pickler):
        def reducer_override(self, item: Any) -> Any:
            return (Path, (item.as_posix(),)) if isinstance(item, Path) else super().reducer_override(item)

    Portable(packed := BytesIO()).dump(value)
    return packed.getvalue()


def shared(name: str) -> Any:
    """In a task, the value that `share` sent. All tasks on a worker get the same object."""
    from distributed import get_worker

    parcel = vars(get_worker().plugins[name])
    with _unpacking:
        if "value" not in parcel:
            try:
                parcel["value"] = pickle.loads(parcel["packed"])
            except Exception as error:
                raise LexchainError(
                    f"A worker cannot load the work: {error}. Install the same lexchain and plugins on each."
                ) from error
    return parcel["value"]


def map_in_order(address: str, function: Callable[[Any], R], items: Iterable[tuple[K, Any]]) -> Iterator[tuple[K, R]]:
    """(key, function(value)) for each (key, value). Keys stay here, and few values are under way at once."""
    with connect(address) as client:
        from distributed import KilledWorker

        name, room = share(client, function), 2 * max(1, sum(client.nthreads().values()))
        running: deque[tuple[K, Any]] = deque()
        try:
            for key, value in items:
                # As bytes, or Dask would search every item of a long list for futures.
                running.append((key, client.submit(_apply, name, pickle.dumps(value), pure=False)))
                if len(running) >= room:
                    yield running[0][0], running.popleft()[1].result()
            yield from ((key, future.result()) for key, future in running)
        except KilledWorker as error:
            raise LexchainError(
                "Some rows crashed every worker that took them. Give the workers more memory."
            ) from error


def _apply(name: str, value: bytes) -> Any:
    return shared(name)(pickle.loads(value))
