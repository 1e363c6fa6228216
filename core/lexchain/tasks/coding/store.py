"""The project file: one SQLite database, which docs/reference/project-file.md describes."""

import io
import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lexchain.errors import LexchainError

APPLICATION, FORMAT = int.from_bytes(b"LXCH"), 1
WAIT_SECONDS = 30
PART_BYTES = 2**26

SCHEMA = f"""
pragma application_id = {APPLICATION};
pragma user_version = {FORMAT};
create table files (name text, part integer, content blob not null, primary key (name, part));
create table answers (id integer primary key, text text not null, context text not null, rule text);
create table log (
    id integer primary key, time real not null, coder text not null, kind text not null,
    answer integer, data text not null, request text
);
create index requests on log (request) where request is not null;
create trigger no_update before update on log begin select raise(abort, 'the log is append-only'); end;
create trigger no_delete before delete on log begin select raise(abort, 'the log is append-only'); end;
create table leases (answer integer primary key, coder text not null, since integer not null, until real not null);
"""


class NotSaved(LexchainError):
    """The project file could not be written, and is as it was. The same call may be tried again."""


class Event(NamedTuple):
    id: int
    time: float
    coder: str
    kind: str
    answer: int
    data: dict[str, Any]


class Store:
    def __init__(self, path: Path, *, is_new: bool = False) -> None:
        self.path = path
        if not is_new and not path.is_file():
            raise LexchainError(f"There is no project {path}. Start one with `lexchain code`.")
        with self._explained():
            self.sql = sqlite3.connect(path, WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            with self._explained():
                # No write-ahead log: the one file then holds all that was acknowledged, on a network drive too.
                self.sql.execute("pragma synchronous = extra")
                if is_new:
                    self.sql.executescript(f"begin; {SCHEMA} commit;")
                self._check_format()
        except LexchainError:
            self.sql.close()
            raise

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[None]:
        """All or nothing. A writer has the file to itself, among all processes."""
        with self._explained():
            self.sql.execute("begin immediate" if writes else "begin")
            try:
                yield
                self.sql.commit()
            finally:
                self.sql.rollback()

    def append(self, coder: str, kind: str, answer: int | None, data: dict[str, Any], request: str | None) -> Event:
        row = time.time(), coder, kind, answer, json.dumps(data, ensure_ascii=False), request
        number = self.sql.execute("insert into log values (null, ?, ?, ?, ?, ?, ?)", row).lastrowid
        return Event._make((number, *row[:4], json.loads(row[4])))

    def events(self, after: int) -> list[Event]:
        rows = self.sql.execute("select id, time, coder, kind, answer, data from log where id > ?", [after])
        return [Event._make((*row[:5], json.loads(row[5]))) for row in rows]

    def answered(self, request: str | None) -> list[int]:
        """The answer of each event that a request has made."""
        return [row[0] for row in self.sql.execute("select answer from log where request = ?", [request])]

    def put(self, name: str, content: bytes) -> None:
        starts = enumerate(range(0, len(content), PART_BYTES))
        parts: Iterable[Any] = ((name, part, content[at : at + PART_BYTES]) for part, at in starts)
        self.sql.execute("delete from files where name = ?", [name])
        self.sql.executemany("insert into files values (?, ?, ?)", parts)

    def get(self, name: str) -> bytes:
        parts = self.sql.execute("select content from files where name = ? order by part", [name])
        return b"".join(part for (part,) in parts)

    def put_arrays(self, name: str, arrays: Mapping[str, Any]) -> None:
        np.savez(buffer := io.BytesIO(), **arrays)
        self.put(name, buffer.getvalue())

    def get_arrays(self, name: str) -> dict[str, Any]:
        return dict(np.load(io.BytesIO(self.get(name)), allow_pickle=False))

    def _check_format(self) -> None:
        application, version = (
            self.sql.execute(f"pragma {n}").fetchone()[0] for n in ("application_id", "user_version")
        )
        if application != APPLICATION:
            raise LexchainError(f"{self.path} is not a lexchain project.")
        if version > FORMAT:
            raise LexchainError(f"{self.path} has the project format {version}, which needs a newer lexchain.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise NotSaved(
                f"Cannot save to {self.path}: {error}. Earlier decisions are safe. "
                "Check that the disk has room, and that the file and its folder are writable."
            ) from error
        except sqlite3.ProgrammingError as error:
            raise LexchainError(f"Cannot use {self.path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise LexchainError(f"{self.path} is not a lexchain project, or is damaged: {error}.") from error
