"""Finding an encoder for training, on the hub or in a folder."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np

from lexchain.plugin import LexchainError
from lexchain_builtin.encoders.extras import require
from lexchain_builtin.encoders.files import GRAPHS, SETTINGS, TOKENIZER, hashes_of, read_json, snapshot

WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "model-*.safetensors")
SMALL_FILES = (TOKENIZER, "tokenizer_config.json", *SETTINGS)

_locating = Lock()


@dataclass(frozen=True)
class Source:
    """A model from the hub has a `commit`. Files that cannot be downloaded again are `embedded`."""

    name: str
    folder: Path
    commit: str | None = None
    hashes: dict[str, str] = field(default_factory=dict)
    embedded: dict[str, np.ndarray] = field(default_factory=dict)

    def find(self, patterns: tuple[str, ...]) -> list[Path]:
        return [path for pattern in patterns for path in sorted(self.folder.glob(pattern))]

    def original(self) -> str | None:
        """An export on the hub often lacks some files, but names the model that it was made from."""
        return read_json(self.folder / "config.json").get("_name_or_path") if self.commit else None


def locate_graph(model: str, revision: str) -> Source:
    """A model with an ONNX graph: its own, or else one made from its safetensors."""
    with _locating:
        source = _fetch(model, revision, GRAPHS)
        if not source.find(GRAPHS):
            source = _fetch(model, revision, WEIGHTS)
        if not (networks := source.find(GRAPHS) or source.find(WEIGHTS)):
            raise _lacks(model, f"{GRAPHS[0]} or {WEIGHTS[0]}")
        stats = [path.stat() for path in (source.folder / TOKENIZER, *networks)]
        return _read(model, source.folder, source.commit, tuple((stat.st_mtime_ns, stat.st_size) for stat in stats))


def locate_weights(model: str, revision: str) -> Source:
    """A model with safetensors: this one, or else the one that it is an export of."""
    with _locating:
        source = _fetch(model, revision, WEIGHTS)
        if not source.find(WEIGHTS) and (original := source.original()):
            folder = snapshot(original, "main", (*SMALL_FILES, *WEIGHTS))
            source = Source(model, folder, folder.name) if folder and (folder / TOKENIZER).is_file() else source
    if not source.find(WEIGHTS):
        raise _lacks(model, WEIGHTS[0])
    return source


def with_graph(source: Source, graph: bytes) -> Source:
    """The source with this graph and its own tokenizer, both embedded."""
    files = {TOKENIZER: (source.folder / TOKENIZER).read_bytes(), GRAPHS[0]: graph}
    embedded = {name: np.frombuffer(content, np.uint8) for name, content in files.items()}
    return replace(source, hashes=hashes_of(files), embedded=embedded)


def _fetch(model: str, revision: str, network: tuple[str, ...]) -> Source:
    if model and (local := Path(model).expanduser()).is_dir():
        source = Source(model, local.resolve())
    elif folder := snapshot(model, revision, (*SMALL_FILES, *network)):
        source = Source(model, folder, folder.name)
    else:
        raise LexchainError(
            f"The encoder {model!r} is neither a folder nor a model that you may read on the Hugging Face hub. "
            "Give a folder, or a name such as Xenova/all-MiniLM-L6-v2."
        )
    if not source.find((TOKENIZER,)):
        raise _lacks(model, TOKENIZER)
    return source


@lru_cache(maxsize=4)
def _read(model: str, folder: Path, commit: str | None, stamps: object) -> Source:
    source = Source(model, folder, commit)
    if not (graphs := source.find(GRAPHS)):
        require("finetune", f"The encoder {model!r} has no ONNX file, and making one")
        from lexchain_builtin.encoders import pretrained

        return with_graph(source, pretrained.export(model, pretrained.load(model, folder)))
    if commit is None:
        return with_graph(source, graphs[0].read_bytes())
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in (folder / TOKENIZER, graphs[0])}
    return replace(source, hashes=hashes_of(files))


def _lacks(model: str, file: str) -> LexchainError:
    return LexchainError(f"The encoder {model!r} has no {file}. Choose another, such as Xenova/all-MiniLM-L6-v2.")
