"""From texts to an encoder's token ids, in the same way for training and for predicting."""

import json
from collections.abc import Sequence

from lexchain_builtin.encoders.recipe import MAX_TOKENS, Recipe


class TokenReader:
    def __init__(self, file: bytes, recipe: Recipe) -> None:
        from tokenizers import Tokenizer

        # Set in the file, whose format is the same before and after the library's version 1.
        most = min(recipe.max_tokens, MAX_TOKENS)
        truncation = {"direction": "Right", "max_length": most, "strategy": "LongestFirst", "stride": 0}
        tokenizer = Tokenizer.from_str(json.dumps(json.loads(file) | {"padding": None, "truncation": truncation}))
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._lowercase = recipe.lowercase

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        texts = [text.encode(errors="replace").decode().strip() for text in texts]
        if self._lowercase:
            texts = [text.lower() for text in texts]
        return [encoding.ids for encoding in self._tokenizer.encode_batch(texts)]
