from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from lexchain.plugin import Corpus, Representation
from lexchain_builtin.encoders.extras import require
from lexchain_builtin.encoders.files import read_pinned
from lexchain_builtin.encoders.network import Network, shared_network
from lexchain_builtin.encoders.precision import with_precision
from lexchain_builtin.encoders.recipe import MAX_TOKENS, Pooling, Precision, Recipe
from lexchain_builtin.encoders.sources import locate_graph


class Encoder(Representation):
    """The vector that a pretrained sentence encoder gives each text.

    It reads the text as written, whatever the tokenizer, stop words and stemmer. It needs the extra
    `encoder`, and downloads the model on first use.

    model: a name on the Hugging Face hub, or a folder, with tokenizer.json and onnx/model.onnx or model.safetensors.
    revision: a branch, tag or commit on the hub.
    pooling: how the tokens' vectors become one: mean, cls, max or last. By default, as the model declares.
    max_tokens: read no more of a text than this. By default, as the model declares.
    prefix: put this before every text, for a model that expects it, as E5 does "query: ".
    precision: int8 or float32. By default the faster int8, unless its rounding would spoil this model's vectors.
    """

    state_version = 2
    uses_stems = False

    model: str = "Xenova/all-MiniLM-L6-v2"
    revision: str = "main"
    pooling: Pooling | None = None
    max_tokens: Annotated[int, Ge(3), Le(MAX_TOKENS)] | None = None
    prefix: str = ""
    precision: Precision | None = None

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        options["precision"] = "float32"

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        require("encoder", "encoder")
        source = locate_graph(self.model, self.revision)
        self.commit_, self.hashes_, self.files_ = source.commit, source.hashes, source.embedded
        recipe = Recipe.declared(source, self.pooling, self.max_tokens)
        self.recipe_ = with_precision(recipe, source, self.precision)._asdict()
        self._network().vectors.make_room(len(corpus))

    def transform(self, corpus: Corpus) -> np.ndarray:
        require("encoder", "encoder")
        return self._network().encode([self.prefix + text for text in corpus.texts])

    def _network(self) -> Network:
        return shared_network(
            self.hashes_,
            Recipe(**self.recipe_),
            lambda: read_pinned(self.model, self.commit_, self.hashes_, self.files_),
        )
