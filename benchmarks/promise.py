"""Measures the share accepted, texts of no class, tiny training sets and drift. validity.py checks the promise."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from common import evaluated, markdown_table, parser, read_set, write_section

from lexchain import TextClassifier
from lexchain.gate.drift import Evidence, compare
from lexchain.model.decisions import Decisions

ENCODER = "Xenova/all-MiniLM-L6-v2"
DRAWS = 300
BATCH_SIZES = (10, 50, 200, 1000, 5000)

Table = tuple[list[str], list[list[Any]]]


@cache
def trained(data: Path, name: str, **options: Any) -> TextClassifier:
    return TextClassifier(max_error=0.05, **options).fit(*read_set(data, name))


def accepted(data: Path) -> Table:
    rows = []
    for name in ("banking77", "isco_nl", "msha_body_part", "trec6", "clinc150", "snippets"):
        scores = evaluated(trained(data, name), *read_set(data, name, "test"))
        shares = (f"{scores[key] or 0:.1%}" for key in ("accepted_share", "accepted_error", "calibration_error"))
        rows.append([name, *shares, "yes" if scores["drift"] == "detected" else "no"])
    return ["Test file", "Accepted", "Error among them", "Calibration error", "Drift reported"], rows


def strays(data: Path, **options: Any) -> Table:
    texts, labels = (np.array(column, object) for column in read_set(data, "banking77_oos", "test"))
    tests = {
        "clinc150": [read_set(data, "clinc150", part)[0] for part in ("test", "oos_test")],
        "banking77_oos": [texts[labels != "oos"].tolist(), texts[labels == "oos"].tolist()],
    }
    rows = [
        [name, *(f"{trained(data, name, **options).model_.decide(side).accepted.mean():.1%}" for side in sides)]
        for name, sides in tests.items()
    ]
    return ["Set", "Accepted, of a known class", "Accepted, of none"], rows


def strays_encoder(data: Path) -> Table:
    return strays(data, encoder=ENCODER)


def tiny(data: Path) -> Table:
    rows, sizes = [], (6, 12, 25, 50, 100)
    for name in ("trec6", "mr", "banking77", "ecoicop_pl"):
        texts, labels = (np.array(column, object) for column in read_set(data, name))
        rows.append([name])
        for size in sizes:
            found = []
            for seed in range(20):
                known, new, _ = np.split(np.random.default_rng(seed).permutation(len(texts)), [size, size + 300])
                if len(set(labels[known])) > 1:
                    coded = TextClassifier().fit(texts[known], labels[known]).decide(texts[new])
                    found.append([coded["confidence"].mean(), (coded["predicted"].to_numpy() == labels[new]).mean()])
            rows[-1].append("{:.2f} / {:.2f}".format(*np.mean(found, axis=0)))
    return ["Set", *(f"{size} rows" for size in sizes)], rows


def drift(data: Path) -> Table:
    """Batches of unseen clinc150 training rows, with a growing share of texts that belong to no class."""
    random, rows = np.random.default_rng(0), []
    texts, labels = (np.array(column, object) for column in read_set(data, "clinc150"))
    unseen, seen = np.split(random.permutation(len(texts)), [len(texts) // 3])
    model = TextClassifier(max_error=0.05).fit(texts[seen], labels[seen]).model_
    usual, stray = model.decide(texts[unseen].tolist()), model.decide(read_set(data, "clinc150", "oos_test")[0])
    wrong = model.labels.classes[usual.best] != labels[unseen]

    def drawn(pool: Decisions, size: int) -> Evidence:
        return pool.take(random.integers(len(pool), size=size)).evidence()

    for share in (0, 0.02, 0.05, 0.1, 0.3):
        passed, slipped = (1 - share) * usual.accepted, share * stray.accepted.mean()
        rows.append([f"{share:.0%}", f"{((passed * wrong).mean() + slipped) / (passed.mean() + slipped):.1%}"])
        for size in BATCH_SIZES:
            batches = (drawn(usual, size - n) + drawn(stray, n) for n in random.binomial(size, share, DRAWS))
            rows[-1].append(f"{np.mean([compare(model.promise.reference, b, 0.05).drifted for b in batches]):.0%}")
    return ["Texts of no class", "Error if unnoticed", *(f"Drift, {size:,} rows" for size in BATCH_SIZES)], rows


PARTS = {part.__name__: part for part in (accepted, strays, strays_encoder, tiny, drift)}

if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = options.parse_args()
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    for part in arguments.only:
        write_section("promise.md", part, markdown_table(*PARTS[part](arguments.data)))
