"""Output files that are either whole or as they were."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from lexchain.errors import LexchainError


def check_output(path: Path, inputs: Iterable[Path | str | None]) -> None:
    """Refuse an output that would fail or destroy an input, before the long work starts."""
    with writing_to(path):
        if path.is_dir():
            raise LexchainError(f"Cannot write {path}: it is a folder. Give a file name.")
        for other in filter(os.path.exists, filter(None, inputs)):
            if path.is_file() and path.samefile(other):
                raise LexchainError(f"Cannot write {path}: it is also an input. Choose another output name.")
            if path.parent.exists() and path.parent.samefile(other):
                raise LexchainError(f"Cannot write {path}: its folder is an input. Write it somewhere else.")
        if path.exists() and not os.access(path, os.W_OK):
            raise LexchainError(f"Cannot write {path}: it is read-only. Choose another output name.")
        if not _is_stream(path):
            if path.exists():
                open(path, "r+b").close()  # Windows refuses this while Excel has the file open.
            probe = _beside(path)
            probe.touch(exist_ok=False)
            probe.unlink()


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error."""
    with writing_to(path):
        if _is_stream(path):
            with open(path, "ab") as stream:  # Appending respects the shell's `>>`.
                yield stream
            return
        temporary = _beside(path)
        try:
            with open(temporary, "xb") as file:
                with suppress(OSError):  # No old file, or a file system without permissions.
                    shutil.copymode(path, temporary)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(path, temporary)
        finally:
            temporary.unlink(missing_ok=True)


def _replace(path: Path, finished: Path) -> None:
    """If `path` will not give way, the work is kept under a free name beside it."""
    try:
        finished.replace(os.path.realpath(path))
    except OSError as error:
        stem, dot, suffixes = path.name.partition(".") if path.suffix == ".gz" else (path.stem, "", path.suffix)
        names = (finished.with_name(f"{stem}-{number}{dot}{suffixes}") for number in count(2))
        kept = finished.rename(next(name for name in names if not os.path.lexists(name)))
        raise LexchainError(
            f"Cannot replace {path}: {error.strerror or error}. Another program, such as Excel, may have it open. "
            f"The new file is saved as {kept}."
        ) from error


@contextmanager
def writing_to(name: Path | str) -> Iterator[None]:
    """Turn a failed write into one message. A closed pipe is no failure, so it passes."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LexchainError(
            f"Cannot write {name}: {error.strerror or error}. "
            "Check that its folder exists, is writable and has room, and that no program has it open."
        ) from error


def _is_stream(path: Path) -> bool:
    """Devices, pipes and open descriptors are written through, never replaced."""
    is_descriptor = str(path) in ("/dev/stdout", "/dev/stderr") or path.parent == Path("/dev/fd")
    return is_descriptor or (path.exists() and not path.is_file())


def _beside(path: Path) -> Path:
    return Path(os.path.realpath(path)).with_name(f".lexchain-{os.urandom(6).hex()}.tmp")
