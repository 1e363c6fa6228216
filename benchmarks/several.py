"""Several codes for one answer: F1, calibration and the accepted share, and on request speed or memory."""

import csv
import logging
import resource
import time
from pathlib import Path
from typing import Any

import numpy as np
from common import evaluated, markdown_table, parser, sklearn_peer, write_section

from lexchain import TextClassifier
from lexchain.validation.metrics import calibration_error

PAGE = "several-codes.md"
SETS = ("anes_issues", "anes_party", "nhs_fft", "goemotions", "nlupp_banking")
MAX_ERRORS = (0.05, 0.1)


def read(data: Path, name: str, part: str) -> tuple[list[str], list[list[str]]]:
    with open(data / name / f"{part}.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [list(filter(None, row["label"].split("|"))) for row in rows]


def matrix(lists: list[list[str]], codes: list[str]) -> np.ndarray:
    return np.array([[code in row for code in codes] for row in map(set, lists)])


def several_peer() -> Any:
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline

    features, svm = (step for _, step in sklearn_peer().steps)
    return make_pipeline(features, OneVsRestClassifier(svm))


def f1(truth: list[list[str]], given: list[list[str]], codes: list[str]) -> list[float]:
    """Micro and macro F1 by scikit-learn, over all `codes`. One that neither side gives counts as 0."""
    from sklearn.metrics import f1_score

    both = matrix(truth, codes), matrix(given, codes)
    return [100 * f1_score(*both, average=average, zero_division=0) for average in ("micro", "macro")]


def accuracy(data: Path, rival: str, section: str) -> None:
    """One row of F1 for the peer, or for the default chain with the table of calibration."""
    found, calibration = [], []
    for name in SETS:
        (texts, labels), (new, truth) = read(data, name, "train"), read(data, name, "test")
        codes = sorted({code for row in labels for code in row})
        if section == "peer":
            marks = several_peer().fit(texts, matrix(labels, codes)).predict(new)
            found.append(f1(truth, [np.array(codes)[row > 0].tolist() for row in marks], codes))
            continue
        model = TextClassifier().fit(texts, labels)
        found.append(f1(truth, model.predict(new), codes))
        chances, right, scores = model.predict_proba(new), matrix(truth, codes), evaluated(model, new, truth)
        worst, likely = max(map(calibration_error, chances.T, right.T)), chances > 0.1
        errors = calibration_error(chances.ravel(), right.ravel()), calibration_error(chances[likely], right[likely])
        figures = [f"{error:.3f}" for error in (scores["calibration_error"], *errors, worst)]
        calibration.append([name, f"{len(new):,}", f"{100 * scores['accuracy']:.1f}", *figures])
    cells = [f"{micro:.1f}, {macro:.1f}" for micro, macro in (*found, np.mean(found, axis=0))]
    write_section(PAGE, section, markdown_table(["Micro F1, macro F1", *SETS, "mean"], [[rival, *cells]]))
    if section == "default":
        headers = ["Set", "Rows", "Whole set right", "Confidence", "All codes", "Codes above 0.1", "Worst code"]
        write_section(PAGE, "calibration", markdown_table(headers, calibration))


def accepted(data: Path) -> None:
    rows = []
    for name in SETS:
        rows.append([name])
        for max_error in MAX_ERRORS:
            model = TextClassifier(max_error=max_error).fit(*read(data, name, "train"))
            scores = evaluated(model, *read(data, name, "test"))
            error = scores["accepted_error"]
            rows[-1] += [f"{100 * scores['accepted_share']:.1f}", "-" if error is None else f"{100 * error:.1f}"]
    headers = [f"{what} at {max_error:.0%}" for max_error in MAX_ERRORS for what in ("Accepted", "Wrong")]
    write_section(PAGE, "accepted", markdown_table(["Set", *headers], rows))


def speed(data: Path) -> None:
    (texts, labels), (new, _) = read(data, "goemotions", "train"), read(data, "goemotions", "test")
    marks = matrix(labels, sorted({code for row in labels for code in row})).astype(int)
    TextClassifier().fit(texts[:500], marks[:500]).predict(new)  # Loads the compiled loops.

    def seconds(work: Any, repeats: int) -> np.ndarray:
        """The least wall and CPU time."""
        times = []
        for _ in range(repeats):
            start = time.perf_counter(), time.process_time()
            work()
            times.append(np.subtract((time.perf_counter(), time.process_time()), start))
        return np.min(times, axis=0)

    ours, peer = TextClassifier(), several_peer()
    jobs = {
        f"Train on {len(texts):,} rows": (
            seconds(lambda: ours.fit(texts, marks), 2),
            seconds(lambda: peer.fit(texts, marks), 1),
        ),
        f"Predict {len(new):,} rows": (seconds(lambda: ours.predict(new), 9), seconds(lambda: peer.predict(new), 3)),
    }
    rows = [
        [job, f"{own[0]:.3g} s", f"{other[0]:.3g} s", *(f"{ratio:.1f}x" for ratio in other / own)]
        for job, (own, other) in jobs.items()
    ]
    write_section(PAGE, "speed", markdown_table(["Job", "lexchain", "scikit-learn", "Gain", "Gain in CPU time"], rows))


def memory(rows: int = 100_000, codes: int = 1_000) -> None:
    """Generated texts: three words from each of one to three codes' own twenty, and six common ones."""
    random = np.random.default_rng(0)
    words = np.array(["".join(letters) for letters in random.choice(list("abdeiklmnorstu"), (20 * codes + 5_000, 7))])
    rates = 1 / np.arange(10, codes + 10)
    drawn, sizes = random.choice(codes, (rows, 3), p=rates / rates.sum()), random.integers(1, 4, rows)
    own = words[20 * drawn[:, :, None] + random.integers(20, size=(rows, 3, 3))]
    common = words[-1 - random.zipf(1.3, (rows, 6)) % 5_000]
    texts = [" ".join([*own[row, :size].ravel(), *common[row]]) for row, size in enumerate(sizes)]
    TextClassifier().fit(texts, [set(drawn[row, :size].tolist()) for row, size in enumerate(sizes)])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    write_section(PAGE, "memory", f"Training on {rows:,} rows with {codes:,} codes peaks at {peak:.1f} GB.")


if __name__ == "__main__":
    arguments = parser(__doc__)
    parts = ("default", "peer", "accepted", "speed", "memory")
    arguments.add_argument("part", choices=parts, nargs="?", default="default")
    given = arguments.parse_args()
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    {
        "default": lambda: accuracy(given.data, "The default chain", "default"),
        "peer": lambda: accuracy(given.data, "scikit-learn", "peer"),
        "accepted": lambda: accepted(given.data),
        "speed": lambda: speed(given.data),
        "memory": memory,
    }[given.part]()
