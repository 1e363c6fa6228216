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
    for name in ("huggingface_hub", "onnx", "onnxruntime", "tokenizers"):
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


def lookup_graph(table, outside=None, mixes_rows=False, matrix=None, opset=13):
    """An ONNX model that gives each token its row of the table, times the matrix if there is one."""
    from onnx import TensorProto, external_data_helper, helper, numpy_helper

    tensors = [numpy_helper.from_array(table, "table")]
    if outside:
        external_data_helper.set_external_data(tensors[0], outside)
        tensors[0].ClearField("raw_data")
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["rows"])]
    if mixes_rows:
        nodes += [
            helper.make_node("ReduceMean", ["rows"], ["mean"]),
            helper.make_node("Sub", ["rows", "mean"], ["x"]),
        ]
    if matrix is not None:
        tensors.append(numpy_helper.from_array(matrix, "matrix"))
        nodes.append(helper.make_node("MatMul", ["rows", "matrix"], ["product"]))
    given = helper.make_tensor_value_info("input_ids", TensorProto.INT64, None)
    made = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "lookup", [given], [made], tensors)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", opset)]).SerializeToString()


def write_tokenizer(path):
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    (path / "tokenizer.json").write_text(tokenizer.to_str())


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """The folder of a tiny BERT with random weights, as safetensors."""
    torch, transformers = (
        pytest.importorskip(name, reason="needs the extra `finetune`") for name in ("torch", "transformers")
    )
    path = tmp_path_factory.mktemp("bert")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(WORDS), max_position_embeddings=16, initializer_range=0.2, **sizes)
    transformers.BertModel(config, add_pooling_layer=False).save_pretrained(path)
    write_tokenizer(path)
    (path / "1_Pooling").mkdir()
    (path / "1_Pooling" / "config.json").write_text('{"pooling_mode": "mean"}')
    return str(path)


@pytest.fixture
def table(request):
    """Another for each test, so that no two share cached vectors."""
    random = np.random.default_rng(zlib.crc32(request.node.nodeid.encode()))
    return random.normal(size=(len(WORDS), 4)).astype(np.float32)


@pytest.fixture
def folder(tmp_path, table):
    """Writes a tiny encoder in the layout of sentence-transformers, and returns its folder."""

    def write(pooling="mean_tokens", steps=("Transformer", "Pooling"), length=50, at=None, **graph):
        path = at or tmp_path / "tiny"
        (path / "1_Pooling").mkdir(parents=True, exist_ok=True)
        write_tokenizer(path)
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
