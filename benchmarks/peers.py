"""fastText behind scikit-learn's interface: raw strings in, labels out."""

import os
import random
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

FAST = {"epoch": 25, "lr": 0.5, "wordNgrams": 2}
SUBWORD = {"epoch": 50, "lr": 1, "wordNgrams": 2, "minn": 3, "maxn": 5, "bucket": 500_000}

_tokens = re.compile(r"\w+|[^\w\s]").findall


def _prepare(texts: Sequence[str]) -> list[str]:
    """Lower-cased, with punctuation split off."""
    return [" ".join(_tokens(text.lower())) for text in texts]


class FastText:
    def __init__(self, settings: dict[str, Any] = FAST) -> None:
        self.settings = settings

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> Self:
        import fasttext

        tags = {label: f"__label__{number}" for number, label in enumerate(sorted(set(labels)))}
        self.labels = {tag: label for label, tag in tags.items()}
        lines = [f"{tags[label]} {text}\n" for text, label in zip(_prepare(texts), labels, strict=True)]
        random.Random(0).shuffle(lines)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            path.write_text("".join(lines), "utf-8")
            self.model = fasttext.train_supervised(str(path), thread=os.cpu_count(), verbose=0, **self.settings)
        return self

    def predict(self, texts: Sequence[str]) -> list[str]:
        return [self.labels[tags[0]] for tags in self.model.predict(_prepare(texts))[0]]
