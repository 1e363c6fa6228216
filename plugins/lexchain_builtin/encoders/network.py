"""Running an encoder on onnxruntime, so that a text's vector depends on nothing but the text."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from threading import Lock
from typing import Any

import numpy as np

from lexchain.plugin import LexchainError, thread_map
from lexchain_builtin.encoders.cache import Place, VectorCache
from lexchain_builtin.encoders.recipe import Recipe
from lexchain_builtin.encoders.tokens import TokenReader

BATCH_TOKENS = 512
TOKENIZED_AT_ONCE = 8192
LOADED_NETWORKS = 4
POOL: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda tokens: tokens.mean(axis=1),
    "cls": lambda tokens: tokens[:, 0].copy(),
    "max": lambda tokens: tokens.max(axis=1),
    "last": lambda tokens: tokens[:, -1].copy(),
}


class Network:
    def __init__(self, tokenizer: bytes, graph: bytes, recipe: Recipe) -> None:
        self._tokenize = TokenReader(tokenizer, recipe)
        self._session = _open(graph, recipe.precision)
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self._recipe = recipe
        self.vectors = VectorCache()
        self._width = self._probe()

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        vectors = np.empty((len(texts), self._width), np.float32)
        for start in range(0, len(texts), TOKENIZED_AT_ONCE):
            places = self._places(self._tokenize(texts[start : start + TOKENIZED_AT_ONCE]))
            for row, (batch, place) in enumerate(places, start):
                vectors[row] = batch.result()[place]
        return vectors

    def _places(self, texts: list[list[int]]) -> list[Place]:
        """Where each text's vector is. Texts that the encoder reads alike, such as two cut short, share one."""
        keys = [blake2b(array("q", ids), digest_size=16).digest() for ids in texts]
        tokens, places = dict(zip(keys, texts, strict=True)), self.vectors.find(keys)

        def run(batch: list[bytes]) -> np.ndarray:
            return self._run([tokens[key] for key in batch])

        batches = _batches({key: len(ids) for key, ids in tokens.items() if key not in places})
        for made in thread_map(lambda batch: self.vectors.fill(batch, run), batches):
            places |= made
        return [places[key] for key in keys]

    def _run(self, tokens: list[list[int]]) -> np.ndarray:
        ids = np.array(tokens, np.int64)
        if not ids.size:
            return np.zeros((len(ids), self._width), np.float32)
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape, np.int64)[1],
        }
        (output,) = self._session.run([self._output], {name: offered[name] for name in self._inputs})
        vectors = output if output.ndim == 2 else POOL[self._recipe.pooling](output)
        if self._recipe.normalize:
            vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    def _probe(self) -> int:
        """The width of a vector. A network in which rows affect each other is refused."""
        (ids,) = self._tokenize(["A short text, to try the encoder."])
        alone, together = self._run([ids])[0], self._run([ids, ids[::-1], [1] * len(ids)])[0]
        if np.abs(alone - together).max() > 1e-4 * np.abs(alone).max():
            raise LexchainError(
                "The encoder gives a text another vector in another batch, as a quantised file does. "
                "Use the full-precision model.onnx."
            )
        return len(alone)


def _batches(lengths: dict[bytes, int]) -> Iterator[list[bytes]]:
    """A batch holds texts of one length. Padding would cost time, and change the last bits of a sum."""
    by_length = defaultdict(list)
    for key, length in lengths.items():
        by_length[length].append(key)
    for length, keys in by_length.items():
        size = max(1, BATCH_TOKENS // max(1, length))
        yield from (keys[start : start + size] for start in range(0, len(keys), size))


def _open(graph: bytes, precision: str) -> Any:
    import onnxruntime

    # A tensor names an outside file under this key, which follows its length: 8, or a padded 8 that ends in 0.
    if b"\x08location" in graph or b"\x00location" in graph:
        raise LexchainError(
            "The encoder's ONNX file keeps weights in other files, which lexchain does not read. "
            "Use an export that is one file."
        )
    if precision == "int8":
        from lexchain_builtin.encoders.quantize import quantize

        graph = quantize(graph)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Batches run side by side instead.
    options.log_severity_level = 4
    options.add_session_config_entry("session.load_model_format", "ONNX")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], enable_fallback=False)


_loaded: dict[object, Network] = {}
_loading = Lock()


def shared_network(hashes: dict[str, str], recipe: Recipe, read: Callable[[], tuple[bytes, bytes]]) -> Network:
    """The process's one network for these files and this recipe."""
    key = (*sorted(hashes.items()), recipe)
    with _loading:
        _loaded[key] = network = _loaded.pop(key, None) or Network(*read(), recipe)
        if len(_loaded) > LOADED_NETWORKS:
            del _loaded[next(iter(_loaded))]
    return network
