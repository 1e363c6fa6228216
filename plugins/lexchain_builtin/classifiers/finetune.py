from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from lexchain.plugin import Classifier, Features, LexchainError
from lexchain_builtin.encoders.examples import Examples
from lexchain_builtin.encoders.extras import require
from lexchain_builtin.encoders.files import TOKENIZER, read_pinned
from lexchain_builtin.encoders.network import shared_network
from lexchain_builtin.encoders.precision import with_precision
from lexchain_builtin.encoders.recipe import MAX_TOKENS, Pooling, Precision, Recipe
from lexchain_builtin.encoders.sources import locate_weights, with_graph
from lexchain_builtin.encoders.tokens import TokenReader


class Finetune(Classifier):
    """A pretrained encoder that is trained further on your rows. It takes minutes or hours.

    It reads the text as written, whatever the tokenizer, stop words, stemmer and representation. Training
    needs the extra `finetune`. The model file holds the network, so predicting needs only the extra `encoder`.

    model: a name on the Hugging Face hub, or a folder, with tokenizer.json and model.safetensors.
    revision: a branch, tag or commit on the hub.
    epochs: passes over the rows. By default, as many as help a tenth of them that is set aside.
    rate: the network's learning rate.
    pooling: how the tokens' vectors become one: mean, cls, max or last. By default, as the model declares.
    max_tokens: read no more of a text than this. By default, as the model declares.
    prefix: put this before every text, for a model that expects it, as E5 does "query: ".
    precision: int8 or float32, when predicting. By default int8, unless its rounding would spoil the vectors.
    """

    costly = takes_weights = takes_several = True

    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str = "main"
    epochs: Annotated[int, Ge(1), Le(100)] | None = None
    rate: Annotated[float, Gt(0), Le(0.1)] = 0.0001
    pooling: Pooling | None = None
    max_tokens: Annotated[int, Ge(3), Le(MAX_TOKENS)] | None = None
    prefix: str = ""
    precision: Precision | None = None

    def fit(self, features: Features, labels: np.ndarray, weights: np.ndarray | None = None) -> None:
        require("finetune", "Training with finetune")
        source = locate_weights(self.model, self.revision)
        recipe = Recipe.declared(source, self.pooling, self.max_tokens)._replace(normalize=True)
        read = TokenReader((source.folder / TOKENIZER).read_bytes(), recipe)
        examples = Examples(read(self._texts(features)), labels, weights)

        from lexchain_builtin.encoders import head, pretrained, tuning

        network = pretrained.load(self.model, source.folder)
        pretrained.export(self.model, network)  # If it cannot be, say so before the long work.
        scorer = head.Scorer(network, recipe.pooling, examples.classes, examples.several)
        self.epochs_ = tuning.Tuner(scorer, examples, self.rate, self.seed).run(self.epochs)
        tuned = with_graph(source, pretrained.export(self.model, network))
        self.hashes_, self.files_ = tuned.hashes, tuned.embedded
        self.recipe_ = with_precision(recipe, tuned, self.precision)._asdict()
        self.centre_, self.weights_, self.bias_ = (
            part.detach().numpy() for part in (scorer.centre, scorer.weights(), scorer.bias)
        )

    def scores(self, features: Features) -> np.ndarray:
        require("encoder", "Predicting with finetune")
        network = shared_network(
            self.hashes_, Recipe(**self.recipe_), lambda: read_pinned(self.model, None, self.hashes_, self.files_)
        )
        vectors = network.encode(self._texts(features)) - self.centre_
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        # Not `@`, whose last bits depend on the batch.
        return np.einsum("ij,kj->ik", vectors, self.weights_) + self.bias_

    def _texts(self, features: Features) -> list[str]:
        if features.texts is None:
            raise LexchainError("finetune reads the texts themselves, and was given only their features.")
        return [self.prefix + text for text in features.texts]
