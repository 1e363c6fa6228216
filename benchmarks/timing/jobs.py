"""Training and predicting in Python, with the default chain."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
from common import markdown_table, median_seconds, read_set, sklearn_peer
from peers import FastText

from lexchain import TextClassifier
from timing import duration, ratio

SETS = ("tweet_sentiment", "banking77", "isco_nl", "polarity_v2")
SINGLE_TEXTS = 200


def _time(model: Any, train: tuple[list[str], list[str]], test: dict[str, str], method: str) -> dict[str, float]:
    texts = list(test)
    figures = {"Train": median_seconds(lambda: model.fit(*train), 3)}
    figures["accuracy"] = float(np.mean(np.array(model.predict(texts)) == np.array(list(test.values()))))
    predict, singles = getattr(model, method), iter(texts)
    figures["Predict"] = median_seconds(lambda: predict(texts), 7)
    figures["Predict one text"] = median_seconds(lambda: predict([next(singles)]), SINGLE_TEXTS)
    return figures


def measure(data: Path, scratch: Path) -> str:
    rows, sizes = [], []
    for name in SETS:
        train, test = read_set(data, name), dict(zip(*read_set(data, name, "test"), strict=True))
        models = [TextClassifier(), sklearn_peer(), FastText()]
        ours, *peers = (_time(model, train, test, "predict") for model in models)
        promised = _time(TextClassifier(max_error=0.05), train, test, "decide")
        for job, label, own in [
            ("Train", "Train", ours),
            ("Predict", f"Predict {len(test):,} texts", ours),
            ("Predict one text", "Predict one text", ours),
            ("Train", "Train with a promise", promised),
            ("Predict", "Predict with a promise", promised),
            ("Predict one text", "One text with a promise", promised),
        ]:
            times = [f"{duration(side[job])}, {side['accuracy']:.1%}" for side in (own, *peers)]
            ratios = [ratio(peer[job] / own[job]) for peer in peers]
            rows.append([name, label, *times, *ratios])
        models[0].save(scratch / "model")
        size, pickled = (scratch / "model").stat().st_size, len(pickle.dumps(models[1]))
        sizes.append([name, f"{size / 1e6:.1f} MB", f"{pickled / 1e6:.1f} MB", ratio(pickled / size)])
    headers = ["Set", "Job", "lexchain", "scikit-learn", "fastText", "vs scikit-learn", "vs fastText"]
    size_headers = ["Set", "Model file", "scikit-learn's pickle", "Smaller by"]
    return f"{markdown_table(headers, rows)}\n\n{markdown_table(size_headers, sizes)}"
