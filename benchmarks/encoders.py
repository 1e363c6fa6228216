"""Sentence encoders: which one suits a set, what 8-bit arithmetic costs in accuracy, and how fast it is."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import markdown_table, parser, read_set, write_section

from lexchain import TextClassifier
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry

MODELS = (
    "Xenova/all-MiniLM-L6-v2",
    "intfloat/e5-small-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
SETS = ("mr", "trec6", "banking77", "ecosent_nl")
ROWS = 1000
TIMED_ROWS = 512
PEER_BATCH = 32


def beside_words(model: str | None, options: str = "") -> TextClassifier:
    words = Chain.resolve(Registry(), None, {}).representation
    options += ', prefix="query: "' if "e5-" in str(model) else ""
    return TextClassifier(representation=f'{words} + 1.5*encoder(model="{model}"{options})' if model else words)


def sample(data: Path, name: str, count: int) -> tuple[np.ndarray, np.ndarray]:
    texts, labels = read_set(data, name)
    rows = np.random.default_rng(0).permutation(len(texts))[:count]
    return np.array(texts, object)[rows], np.array(labels, object)[rows]


def models(data: Path, names: list[str]) -> str:
    def accuracy(model: str | None, name: str) -> str:
        texts, labels = sample(data, name, 2 * ROWS)
        return f"{100 * beside_words(model).fit(texts[:ROWS], labels[:ROWS]).score(texts[ROWS:], labels[ROWS:]):.1f}"

    rows = [[model or "none", *(accuracy(model, name) for name in SETS)] for model in [None, *names]]
    return markdown_table(["Encoder", *SETS], rows)


def precision(data: Path, names: list[str]) -> str:
    rows = []
    for name in ("trec6", "banking77"):
        training, (texts, truth) = read_set(data, name), read_set(data, name, "test")
        chains = [beside_words(names[0], f", precision={kind}") for kind in ("float32", "int8")]
        exact, rounded = (chain.fit(*training).predict(texts) for chain in chains)
        shares = (np.mean(exact == truth), np.mean(rounded == truth), np.mean(exact == rounded))
        rows.append([name, len(texts), *(f"{100 * share:.1f}" for share in shares)])
    return markdown_table(["Set", "Test rows", "float32", "int8", "Same answer"], rows)


def onnxruntime_peer(model: str, sort: bool) -> Callable[[list[str]], None]:
    """The full-precision graph in padded batches, on one thread."""
    import onnxruntime

    from lexchain_builtin.encoders.files import read_pinned
    from lexchain_builtin.encoders.recipe import Recipe
    from lexchain_builtin.encoders.sources import locate_graph
    from lexchain_builtin.encoders.tokens import TokenReader

    source, options = locate_graph(model, "main"), onnxruntime.SessionOptions()
    tokenizer, graph = read_pinned(model, source.commit, source.hashes, source.embedded)
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options)
    read = TokenReader(tokenizer, Recipe.declared(source, None, None))

    def encode(texts: list[str]) -> None:
        tokens = sorted(read(texts), key=len) if sort else read(texts)
        for start in range(0, len(tokens), PEER_BATCH):
            batch = tokens[start : start + PEER_BATCH]
            longest = max(map(len, batch))
            ids = np.array([row + [0] * (longest - len(row)) for row in batch])
            mask = np.arange(longest) < np.array([[len(row)] for row in batch])
            offered = {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": 0 * ids}
            output = session.run(None, {given.name: offered[given.name] for given in session.get_inputs()})[0]
            (output * mask[..., None]).sum(axis=1)

    return encode


def ours(model: str, kind: str) -> Callable[[list[str]], object]:
    chain = TextClassifier(representation=f'encoder(model="{model}", precision={kind})')
    return chain.fit(["one", "two", "three", "four"], [0, 0, 1, 1]).predict


def speed(data: Path, names: list[str]) -> str:
    """Each takes its turn at a part of the texts, so that other load slows all alike. None sees a text twice."""
    runners = {
        "lexchain, int8": ours(names[0], "int8"),
        "lexchain, float32": ours(names[0], "float32"),
        "onnxruntime, sorted by length": onnxruntime_peer(names[0], sort=True),
        "onnxruntime, in the file's order": onnxruntime_peer(names[0], sort=False),
    }
    rows = []
    for name in ("trec6", "banking77", "mr"):
        seconds = np.zeros(len(runners))
        for part in np.split(sample(data, name, TIMED_ROWS)[0], 2):
            for number, run in enumerate(runners.values()):
                start = time.process_time()
                run(list(part))
                seconds[number] += time.process_time() - start
        rows.append([name, *(f"{TIMED_ROWS / taken:.0f} ({taken / seconds[0]:.1f})" for taken in seconds)])
    return markdown_table(["Set", *runners], rows)


def main() -> None:
    tables = {table.__name__: table for table in (models, precision, speed)}
    arguments = parser(__doc__)
    arguments.add_argument("table", choices=tables)
    arguments.add_argument("models", nargs="*", default=MODELS, help="names on the Hugging Face hub, or folders")
    given = arguments.parse_args()
    write_section("encoders.md", given.table, tables[given.table](given.data, list(given.models)))


if __name__ == "__main__":
    main()
