from importlib.util import find_spec
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le

from lexchain.plugin import Corpus, LexchainError, Representation
from lexchain_builtin.representations._encoder_files import locate, read_pinned
from lexchain_builtin.representations._encoder_network import Network, shared_network
from lexchain_builtin.representations._encoder_recipe import MAX_TOKENS, Recipe


class Encoder(Representation):
    """The vector that a pretrained sentence encoder gives each text.

    It reads the text as written, whatever the tokenizer, stop words and stemmer. It needs the extra
    `encoder`, and downloads the model on first use.

    model: a name on the Hugging Face hub, or a folder, with tokenizer.json and onnx/model.onnx.
    revision: a branch, tag or commit on the hub.
    pooling: how the tokens' vectors become one: mean, cls, max or last. By default, as the model declares.
    max_tokens: read no more of a text than this. By default, as the model declares.
    prefix: put this before every text, for a model that expects it, as E5 does "query: ".
    """

    uses_stems = False

    model: str = "Xenova/all-MiniLM-L6-v2"
    revision: str = "main"
    pooling: Literal["mean", "cls", "max", "last"] | None = None
    max_tokens: Annotated[int, Ge(3), Le(MAX_TOKENS)] | None = None
    prefix: str = ""

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        _require_extra()
        source = locate(self.model, self.revision)
        self.commit_, self.hashes_, self.files_ = source.commit, source.hashes, source.embedded
        self.recipe_ = Recipe.declared(source, self.pooling, self.max_tokens)._asdict()
        self._network().vectors.make_room(len(corpus))

    def transform(self, corpus: Corpus) -> np.ndarray:
        _require_extra()
        return self._network().encode([self.prefix + text for text in corpus.texts])

    def _network(self) -> Network:
        return shared_network(
            self.hashes_,
            Recipe(**self.recipe_),
            lambda: read_pinned(self.model, self.commit_, self.hashes_, self.files_),
        )


def _require_extra() -> None:
    if missing := [name for name in ("huggingface_hub", "onnxruntime", "tokenizers") if not find_spec(name)]:
        raise LexchainError(
            f'encoder needs {", ".join(missing)}. In your clone of lexchain, run: pip install ".[encoder]"'
        )
