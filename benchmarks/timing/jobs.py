"""Training and predicting in Python, with the default chain."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
from common import markdown_table, median_seconds, read_set, sklearn_peer
from peers import FastText

from lexchain import TextClassifier
from timing import duration, ratio

#: The speed-ups wanted over (scikit-learn, fastText), for training and for predicting.
TARGETS = {
    "tweet_sentiment": ((5, 2), (30, 3)),
    "banking77": ((5, 2), (30, 3)),
    "isco_nl": ((10, 2), (30, 3)),
    "polarity_v2": ((10, None), (10, None)),
}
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
    for name, (train_targets, predict_targets) in TARGETS.items():
        train, test = read_set(data, name), dict(zip(*read_set(data, name, "test"), strict=True))
        models = [TextClassifier(), sklearn_peer(), FastText()]
        ours, *peers = (_time(model, train, test, "predict") for model in models)
        promised = _time(TextClassifier(max_error=0.05), train, test, "decide")
        for job, label, own, targets in [
            ("Train", "Train", ours, train_targets),
            ("Predict", f"Predict {len(test):,} texts", ours, predict_targets),
            ("Predict one text", "Predict one text", ours, (3, None)),
            ("Train", "Train with a promise", promised, (1, None)),
            ("Predict", "Predict with a promise", promised, (1, None)),
        ]:
            times = [f"{duration(side[job])}, {side['accuracy']:.1%}" for side in (own, *peers)]
            ratios = [ratio(peer[job] / own[job], target) for peer, target in zip(peers, targets, strict=True)]
            rows.append([name, label, *times, *ratios])
        models[0].save(scratch / "model")
        size, pickled = (scratch / "model").stat().st_size, len(pickle.dumps(models[1]))
        target = 10 if name == "isco_nl" else None
        sizes.append([name, f"{size / 1e6:.1f} MB", f"{pickled / 1e6:.1f} MB", ratio(pickled / size, target)])
    headers = ["Set", "Job", "lexchain", "scikit-learn", "fastText", "vs scikit-learn", "vs fastText"]
    size_headers = ["Set", "Model file", "scikit-learn's pickle", "Smaller by"]
    return f"{markdown_table(headers, rows)}\n\n{markdown_table(size_headers, sizes)}"
