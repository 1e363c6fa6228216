"""From users' files to a new project file, which holds all that it needs of them."""

import hashlib
import io
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from lexchain.contracts import calls
from lexchain.data import codesets
from lexchain.data.codebook import Code, CodeBook
from lexchain.data.dataset import Dataset
from lexchain.data.keys import text_keys
from lexchain.data.labels import CANNOT_CODE, Labels
from lexchain.data.labelvalues import SEPARATOR
from lexchain.data.texts import Texts
from lexchain.errors import LexchainError
from lexchain.gate.target import Target
from lexchain.model.fitting import with_context
from lexchain.model.overrules import Rules
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.runtime.files import check_output, writing_to
from lexchain.tables import Layout, Table, all_texts, open_table, read_codebook, read_labelled
from lexchain.tasks.coding.answers import Distinct, fingerprint
from lexchain.tasks.coding.book import Book
from lexchain.tasks.coding.settings import Settings
from lexchain.tasks.coding.store import Store
from lexchain.tasks.search import Search, plan_chain

File = str | os.PathLike[str]
_FILES = ("codebook", "labelled")


def create(
    path: Path,
    answers: Path,
    layout: Layout,
    target: Target,
    chain: Chain | Search,
    registry: Registry,
    seed: int,
    options: dict[str, Any],
) -> None:
    if path.exists():
        raise LexchainError(f"{path} exists already. Open it to go on, or choose another name.")
    check_output(path, [])
    codebook, labelled = options["codebook"], list(map(Path, each(options["labelled"])))
    table = open_table(answers, layout)
    rows, given = all_texts(table), read_codebook(Path(codebook), layout.encoding) if codebook else None
    others = [replace(layout, label="code")] if layout.label == Layout.label else []
    earlier = read_labelled(labelled, replace(layout, sheet=None), book=given, otherwise=others) if labelled else None
    if isinstance(chain, Search):
        if earlier is None:
            raise LexchainError("A search needs labelled rows. Give some, or name the chain and any encoder.")
        chain = chain(earlier)
    split = earlier.labels.separator if earlier and earlier.labels.several else layout.split
    codes = [asdict(entry) for entry in _entries(given, earlier)]
    book = Book.of(codes)
    distinct = _with_rules(rows, book, split)
    if not any(distinct.texts):
        raise LexchainError(f"{table.name} has no answers: its text is blank in every row. Check --text.")
    if options["encoder"]:
        # One that cannot be had must fail now, while the project's options can still be changed.
        corpus = Preprocessor.of(chain, registry)(distinct.texts.take(slice(20)))
        calls.fit_transform(chain.create(registry, "representation"), corpus, np.arange(len(corpus)) % 2)
    settings = Settings(
        name=answers.name,
        text=list(layout.text),
        context=list(layout.context),
        sheet=layout.sheet,
        encoding=layout.encoding,
        fingerprint=fingerprint(rows),
        split=split,
        max_error=target.max_error,
        confidence=target.confidence,
        chain=with_context(chain, registry, Dataset.unlabelled(rows)).model_dump(),
        seed=seed,
        codes=codes,
        has_codebook=given is not None,
        options={name: _comparable(name, value) for name, value in options.items()},
        inputs=[os.path.abspath(file) for file in (answers, codebook, *labelled) if file],
        secret=secrets.token_urlsafe(24),
        token=secrets.token_hex(3),
    )
    with writing_to(path), TemporaryDirectory(dir=path.parent, prefix=".lexchain-") as folder:
        store = Store(Path(folder, path.name), is_new=True)
        with closing(store.sql), store.transaction(writes=True):
            store.put("settings.json", json.dumps(asdict(settings)).encode())
            store.put("earlier.json", json.dumps(_lessons(earlier, book)).encode())
            store.put(*_source(answers, table))
            distinct.save(store)
        store.path.rename(path)


def chain_for(registry: Registry, chain: File | None, encoder: File | None, seed: int) -> Chain | Search:
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise LexchainError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    name = None if not encoder else os.path.abspath(encoder) if os.path.isdir(encoder) else os.fspath(encoder)
    return plan_chain(registry, os.fspath(chain) if chain else None, encoder=name, seed=seed)


def check_same(settings: Settings, path: Path, answers: File | None, options: dict[str, Any]) -> None:
    """Refuse to go on with a project under other answers, or other options, than it was made with."""
    began = vars(settings) | settings.options
    for name, value in options.items():
        if (asked := _comparable(name, value)) != began[name]:
            own = "other contents" if name in _FILES else f"{began[name]!r}, not {asked!r}"
            flag = f"--{name.replace('_', '-')}"
            raise LexchainError(
                f"{path} was made {f'with {own} for' if began[name] not in (None, []) else 'without'} {flag}, which "
                "cannot change. Leave it out to go on, or start another project."
            )
    if answers and fingerprint(all_texts(open_table(Path(answers), settings.layout))) != settings.fingerprint:
        raise LexchainError(
            f"{answers} does not hold the answers that {path} was made from, in {settings.name}. "
            "Give that file, or start another project."
        )


def each(given: Any) -> tuple[Any, ...]:
    """One name or file, several, or none."""
    return (given,) if isinstance(given, str | os.PathLike) else tuple(dict.fromkeys(given or ()))


def _comparable(name: str, value: Any) -> Any:
    if name in _FILES:
        return [hashlib.sha256(p.read_bytes()).hexdigest() if p.is_file() else p.name for p in map(Path, each(value))]
    if name in ("max_error", "confidence"):
        return getattr(Target.parse(**{"max_error": 0.5, name: value}), name)
    if name in ("text", "context", "label"):
        return list(each(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def read_earlier(store: Store, context: list[str]) -> tuple[Texts, list[list[int]]]:
    """The distinct labelled rows of earlier waves, and their codes."""
    rows = json.loads(store.get("earlier.json"))
    columns = {name: [row[2 + place] for row in rows] for place, name in enumerate(context)}
    return Texts((row[1] for row in rows), columns), [row[0] for row in rows]


@contextmanager
def opened_source(content: bytes, copy: bytes, settings: Settings) -> Iterator[Table]:
    """The answers file as it was, from its own `content` or else from a Parquet `copy`."""
    with writing_to("a temporary file"), TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, Path(settings.name).name if content else "answers.parquet")
        path.write_bytes(content or copy)
        yield open_table(path, settings.layout if content else replace(settings.layout, sheet=None, encoding=None))


def _source(answers: Path, table: Table) -> tuple[str, bytes]:
    if answers.is_file():
        return "source", answers.read_bytes()
    table.read().write_parquet(buffer := io.BytesIO())
    return "source.parquet", buffer.getvalue()


def _entries(book: CodeBook | None, earlier: Dataset | None) -> list[Code]:
    if book is None:
        return [Code(code) for code in earlier.labels.spelled] if earlier else []
    parents = {entry: book.find(entry.parent) for entry in book.codes if entry.code != CANNOT_CODE}
    return [replace(entry, parent=parent.code if parent and entry.parent else "") for entry, parent in parents.items()]


def _with_rules(rows: Texts, book: Book, split: str | None) -> Distinct:
    classes = np.array([entry.code for entry in book.entries], object)
    rules = Rules.of(Labels(classes, None if split in (None, "none") else SEPARATOR, book=book.current))
    distinct = Distinct.among(rows, keep_blank=bool(rules and 0 in rules.keys))
    if rules is None:
        return distinct
    places, codes = rules.find(text_keys(distinct.texts))
    found = zip(places.tolist(), codes.tolist(), strict=True)
    return replace(distinct, rules={place: book.now(np.ravel(given).tolist()) for place, given in found})


def _lessons(earlier: Dataset | None, book: Book) -> list[Any]:
    if earlier is None:
        return []
    numbers = np.array([book.number(code) for code in earlier.labels.spelled])
    targets = codesets.renumbered(earlier.targets, numbers).reshape(len(earlier), -1).tolist()
    rows = zip(map(book.now, targets), earlier.texts, *earlier.texts.columns.values(), strict=True)
    return list(dict.fromkeys(rows))
