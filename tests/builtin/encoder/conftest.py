import json
import zlib

import numpy as np
import pytest

from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain_builtin.representations.encoder import Encoder

WORDS = ["[UNK]", "red", "green", "blue", "cat", "dog"]


@pytest.fixture(autouse=True, scope="session")
def extra():
    for name in ("huggingface_hub", "onnxruntime", "tokenizers"):
        pytest.importorskip(name, reason="needs the extra `encoder`")


@pytest.fixture(scope="session")
def corpus():
    registry = Registry()
    return Preprocessor.of(Chain.resolve(registry, None, {}), registry)


@pytest.fixture(scope="session")
def fitted(corpus):
    def fit(**options):
        encoder = Encoder(**options)
        encoder.fit(corpus(["red", "blue"]), np.arange(2))
        return encoder

    return fit


@pytest.fixture(scope="session")
def minilm(hub_encoder, fitted):
    return fitted(model=hub_encoder)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """A protocol buffer, from (field number, value) pairs."""
    parts = []
    for number, value in fields:
        value = value.encode() if isinstance(value, str) else value
        is_number = isinstance(value, int)
        parts += [varint(number * 8 + (0 if is_number else 2))]
        parts += [varint(value)] if is_number else [varint(len(value)), value]
    return b"".join(parts)


def lookup_graph(table, outside=None, mixes_rows=False):
    """An ONNX model that gives each token its row of the table."""
    content = [(13, message((1, "location"), (2, outside))), (14, 1)] if outside else [(9, table.tobytes())]
    tensor = message(*((1, size) for size in table.shape), (2, 1), (8, "table"), *content)
    nodes = [message((1, "table"), (1, "input_ids"), (2, "rows"), (4, "Gather"))]
    if mixes_rows:
        nodes += [message((1, "rows"), (2, "mean"), (4, "ReduceMean"))]
        nodes += [message((1, "rows"), (1, "mean"), (2, "mixed"), (4, "Sub"))]

    def value(name, dtype):
        return message((1, name), (2, message((1, message((1, dtype))))))

    ends = [(11, value("input_ids", 7)), (12, value("mixed" if mixes_rows else "rows", 1))]
    graph = message(*((1, node) for node in nodes), (2, "lookup"), (5, tensor), *ends)
    return message((1, 8), (7, graph), (8, message((2, 13))))


@pytest.fixture
def table(request):
    """Another for each test, so that no two share cached vectors."""
    random = np.random.default_rng(zlib.crc32(request.node.nodeid.encode()))
    return random.normal(size=(len(WORDS), 4)).astype(np.float32)


@pytest.fixture
def folder(tmp_path, table):
    """Writes a tiny encoder in the layout of sentence-transformers, and returns its folder."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    def write(pooling="mean_tokens", steps=("Transformer", "Pooling"), length=50, at=None, **graph):
        path = at or tmp_path / "tiny"
        (path / "1_Pooling").mkdir(parents=True, exist_ok=True)
        tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        (path / "tokenizer.json").write_text(tokenizer.to_str())
        (path / "model.onnx").write_bytes(lookup_graph(table, **graph))
        settings = {
            "1_Pooling/config.json": {"pooling_mode_mean_tokens": False, f"pooling_mode_{pooling}": True},
            "modules.json": [{"type": f"sentence_transformers.models.{step}"} for step in steps],
            "sentence_bert_config.json": {"max_seq_length": length},
        }
        for name, content in settings.items() if pooling else ():
            (path / name).write_text(json.dumps(content))
        return str(path)

    return write


@pytest.fixture
def restart(monkeypatch):
    """Forgets the loaded networks and their vectors, as a new process would."""
    return lambda: monkeypatch.setattr("lexchain_builtin.encoders.network._loaded", {})
