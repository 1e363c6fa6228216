"""The zip file under a model: `manifest.json` and numbered members."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.model.storage.migrations import FORMAT_VERSION, migrate_manifest
from lexchain.runtime.files import atomic_write

FORMAT = "lexchain-model"
MANIFEST = "manifest.json"
MANIFEST_BYTES = 256 * 2**20

Member = np.ndarray | bytes


def write_archive(path: Path, manifest: dict[str, Any], members: dict[str, Member]) -> None:
    header = json.dumps({"format": FORMAT, "format_version": FORMAT_VERSION, **manifest}, indent=1).encode()
    size = sum(member.nbytes if isinstance(member, np.ndarray) else len(member) for member in members.values())
    if size + len(header) > limits.MODEL_BYTES or len(header) > MANIFEST_BYTES:
        raise LexchainError("The model is too large to save. Prune its features with min_df, or use svm.")
    # Stored, not deflated: weights hardly shrink, and unpacking would slow every `predict`.
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, member in ({MANIFEST: header} | members).items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as out:
                if isinstance(member, bytes):
                    out.write(member)
                else:
                    np.lib.format.write_array(out, member, allow_pickle=False)


class Archive:
    def __init__(self, file: zipfile.ZipFile, path: Path) -> None:
        self._file = file
        self._unread = set(file.namelist())
        size = sum(member.file_size for member in file.infolist())
        if size > limits.MODEL_BYTES or file.getinfo(MANIFEST).file_size > MANIFEST_BYTES:
            raise LexchainError(f"{path} unpacks to {size:,} bytes, which is past the limit for a model.")
        self.manifest = json.loads(self.read(MANIFEST))
        if self.manifest["format"] != FORMAT:
            raise ValueError("its manifest is of another kind")
        if self.manifest["format_version"] > FORMAT_VERSION:
            raise LexchainError(f"{path} was saved by a newer lexchain, in a newer format. Upgrade to open it.")
        migrate_manifest(self.manifest)

    def _open(self, name: str) -> Any:
        # Once each, or a small file could name one large member without end.
        self._unread.remove(name)
        return self._file.open(name)

    def read(self, name: str) -> bytes:
        with self._open(name) as member:
            return bytes(member.read(self._file.getinfo(name).file_size))

    def array(self, name: str) -> np.ndarray:
        with self._open(name) as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
        if array.size > self._file.getinfo(name).file_size or not array.dtype.isnative:
            raise ValueError(f"{name} is not a plain array")
        return array


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Whatever goes wrong while the file is read is reported as damage to it."""
    if not path.is_file():
        raise LexchainError(f"There is no model file at {path}. Make one with `lexchain train`.")
    try:
        with zipfile.ZipFile(path) as file:
            yield Archive(file, path)
    except LexchainError:
        raise
    except ImportError as error:
        raise LexchainError(f"{path} needs a library that cannot be imported: {error}") from error
    except Exception as error:
        raise LexchainError(
            f"{path} is not a lexchain model, or it is damaged ({type(error).__name__}: {error}). "
            "Copy it again, or train a new one."
        ) from error
