"""A file, pipe or gzip archive as blocks of UTF-8 lines that can be read again and again."""

import codecs
import gzip
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.tables.encoding import SAMPLE_BYTES, find_encoding, telling_lines

BLOCK_BYTES = 4 * 2**20


def count_lines(data: bytes) -> int:
    import numpy as np  # Several times as fast as bytes.count.

    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))) or data.count(b"\r")


def unix_lines(data: bytes) -> bytes:
    """Every kind of line end as a line feed."""
    if b"\r" not in data:
        return data
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


class Source:
    def __init__(self, path: Path, encoding: str | None) -> None:
        is_stdin = str(path) == "-"
        self.name = "standard input" if is_stdin else str(path)
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self._asked_encoding = encoding
        files = ExitStack()
        weakref.finalize(self, files.close)
        with self._reading():
            self._file: Any = sys.stdin.buffer if is_stdin else files.enter_context(path.open("rb"))
            self.path = None if is_stdin or not path.is_file() else path
            if self.path is None:  # A pipe can be read only once.
                pipe, self._file = self._file, files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                shutil.copyfileobj(pipe, self._file)
        if self.starts_with(b"\x1f\x8b"):
            self._file.seek(0)
            self._file, self.path = gzip.GzipFile(fileobj=self._file, mode="rb"), None

    def starts_with(self, magic: bytes) -> bool:
        return next(self._chunks(len(magic)), b"") == magic

    def holds(self, mark: bytes) -> bool:
        """Whether the text has these ASCII characters."""
        chunks = self._chunks(SAMPLE_BYTES, to_line_end=True) if self.encoding == "utf-8" else self.blocks()
        return any(mark[:1] in chunk and mark in chunk for chunk in chunks)

    def whole(self, *, as_utf8: bool = False) -> bytes:
        """All bytes at once, for a format that cannot be read in blocks."""
        data = bytearray()
        for chunk in self.blocks() if as_utf8 else self._chunks(BLOCK_BYTES):
            data += chunk
            if len(data) > limits.UNPACKED_BYTES:
                raise LexchainError(f"{self.name} holds over {limits.UNPACKED_BYTES:,} bytes. Save it as CSV.")
        return bytes(data)

    @cached_property
    def encoding(self) -> str:
        if self._asked_encoding:
            try:
                "".encode(self._asked_encoding)
                return codecs.lookup(self._asked_encoding).name
            except (LookupError, UnicodeError):
                raise LexchainError(
                    f"Unknown encoding: {self._asked_encoding!r}. Try utf-8, utf-16 or cp1252."
                ) from None
        return find_encoding(self._sample, self.name)

    @cached_property
    def _sample(self) -> list[bytes]:
        return telling_lines(self._chunks(SAMPLE_BYTES, to_line_end=True))

    @property
    def needs_bom(self) -> bool | None:
        """Whether CSV made from this text needs one. ASCII does not say."""
        if self.encoding not in ("utf-8", "ascii") or self.starts_with(codecs.BOM_UTF8):
            return True
        return False if self._sample else None

    def blocks(self) -> Iterator[bytes]:
        """The text in UTF-8, without a BOM. Each block ends with a line end."""
        line = 1
        for block in self._cut_at_line_ends():
            try:
                pl.Series([block]).cast(pl.String)  # Checks UTF-8 several times as fast as decoding does.
            except pl.exceptions.PolarsError:
                valid = block.decode(errors="replace").partition("\ufffd")[0].encode()
                raise self._not_text(f"{self.name}, line {line + count_lines(valid)}") from None
            yield block
            line += count_lines(block)

    def _cut_at_line_ends(self) -> Iterator[bytes]:
        rest = b""
        for number, chunk in enumerate(self._utf8()):
            data = rest + (chunk if number else chunk.removeprefix(codecs.BOM_UTF8))
            # A carriage return at the very end may be half of a line end.
            end = data.rfind(b"\n") + 1 or data.rstrip(b"\r").rfind(b"\r") + 1
            rest = data[end:]
            if len(rest) > limits.ROW_BYTES:
                raise LexchainError(f"{self.name} has a line of over {limits.ROW_BYTES:,} bytes. Give each text a row.")
            if end:
                yield data[:end]
        if rest:
            yield rest + b"\n"

    def _utf8(self) -> Iterator[bytes]:
        chunks = self._chunks(BLOCK_BYTES)
        if self.encoding.startswith("utf-8"):
            yield from chunks
            return
        try:
            yield from map(str.encode, codecs.iterdecode(chunks, self.encoding))
        except UnicodeError:
            raise self._not_text(self.name) from None

    def _not_text(self, where: str) -> LexchainError:
        return LexchainError(
            f"{where} is not valid {self.encoding} text. Save it as CSV UTF-8, or name its --encoding."
        )

    def _chunks(self, size: int, *, to_line_end: bool = False) -> Iterator[bytes]:
        position = 0
        while True:
            with self._reading():
                self._file.seek(position)  # Another pass may have moved it.
                chunk = self._file.read(size) + (self._file.readline(BLOCK_BYTES) if to_line_end else b"")
            if not chunk:
                return
            position += len(chunk)
            yield chunk

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise LexchainError(f"{self.name} is a damaged gzip file: {error}. Get a new copy.") from error
        except OSError as error:
            raise LexchainError(f"Cannot read {self.name}: {error.strerror}. Check the path.") from error
