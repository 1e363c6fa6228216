"""Learning from a code book and unlabelled texts, and from context columns and class weights."""

import logging
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from common import evaluated, markdown_table, parser, read_set, write_section

from lexchain import TextClassifier
from lexchain.api.inputs import as_rows

PAGE = "codebook.md"
EVEN = ("banking77", "clinc150", "hwu64")
ENCODER = "Xenova/all-MiniLM-L6-v2"
SHOTS = 5


def read(data: Path, name: str, part: str) -> tuple[list[str], list[str]]:
    """Of nhs_fft, only the rows with one code."""
    rows = [row for row in zip(*read_set(data, name, part), strict=True) if "|" not in row[1]]
    return [text for text, _ in rows], [label for _, label in rows]


def start(data: Path, name: str, **settings: Any) -> TextClassifier:
    return TextClassifier(codebook=data / name / "codebook.csv", **settings)


def from_names(data: Path, section: str, sets: tuple[str, ...], encoder: str | None) -> None:
    rows = []
    for name in sets:
        model, test = start(data, name, encoder=encoder), read(data, name, "test")
        before = evaluated(model.fit(), *test)
        after = evaluated(model.fit(unlabelled=read(data, name, "train")[0]), *test)
        figures = before["accuracy"], after["accuracy"], model.decide(test[0])["confidence"].mean()
        rows.append([name, *(f"{100 * figure:.1f}" for figure in figures)])
    write_section(PAGE, section, markdown_table(["Set", "Book alone", "With unlabelled", "Its mean confidence"], rows))


def few_rows(data: Path, seeds: int) -> None:
    rows = []
    for name in EVEN[:2]:
        (texts, labels), test, found = map(np.array, read(data, name, "train")), read(data, name, "test"), []
        for seed in range(seeds):
            counts, chosen = Counter[str](), np.zeros(len(texts), bool)
            for row in np.random.default_rng(seed).permutation(len(texts)):
                counts[labels[row]] += 1
                chosen[row] = counts[labels[row]] <= SHOTS
            model, given = start(data, name, encoder=ENCODER), (texts[chosen], labels[chosen])
            alone = TextClassifier(encoder=ENCODER).fit(*given).score(*test)
            found.append(
                [alone, model.fit(*given).score(*test), model.fit(*given, unlabelled=texts[~chosen]).score(*test)]
            )
        rows.append([name, *(f"{100 * mean:.1f}" for mean in np.mean(found, axis=0))])
    write_section(PAGE, "few", markdown_table(["Set", "Rows alone", "With the book", "And unlabelled"], rows))


def full(data: Path) -> None:
    rows = []
    for name in (*EVEN, "ecoicop_pl", "isco_nl", "msha_body_part", "nhs_fft", "nlupp_banking"):
        train, test = read_set(data, name), read_set(data, name, "test")
        if name in ("nhs_fft", "nlupp_banking"):
            train, test = ((texts, [label.split("|") for label in labels]) for texts, labels in (train, test))
        without, added = (evaluated(model.fit(*train), *test) for model in (TextClassifier(), start(data, name)))
        keys = "micro_f1" if "micro_f1" in added else "accuracy", "macro_f1"
        rows.append([name, *(f"{100 * scores[key]:.1f}" for key in keys for scores in (without, added))])
    headers = ["Set", "Accuracy", "With the book", "Macro F1", "With the book"]
    write_section(PAGE, "full", markdown_table(headers, rows))


def context(data: Path) -> None:
    def table(part: str) -> pl.DataFrame:
        frame = pl.read_csv(data / "nhs_fft" / f"{part}.csv", infer_schema=False).drop_nulls("coder_sentiment")
        return frame.with_columns(noise=np.random.default_rng(len(frame)).integers(20, size=len(frame)))

    train, test, rows = table("train"), table("test"), []
    for columns in ([], ["question", "rating"], ["noise"]):
        model = TextClassifier(context=columns).fit(train, train["coder_sentiment"])
        scores = evaluated(model, as_rows(test, model.model_.headers), test["coder_sentiment"])
        rows.append([f"nhs_fft, {' and '.join(columns) or 'text alone'}", scores])
    for balance in (None, "balanced"):
        model = TextClassifier(class_weight=balance).fit(*read_set(data, "msha_body_part"))
        scores = evaluated(model, *read_set(data, "msha_body_part", "test"))
        rows.append([f"msha_body_part{', `--balance`' if balance else ''}", scores])
    rows = [[title, *(f"{100 * scores[key]:.1f}" for key in ("accuracy", "macro_recall"))] for title, scores in rows]
    write_section(PAGE, "context", markdown_table(["Model", "Accuracy", "Macro recall"], rows))


if __name__ == "__main__":
    arguments = parser(__doc__)
    parts = {
        "names": lambda: from_names(given.data, "names", (*EVEN, "nhs_fft", "msha_body_part"), None),
        "encoder": lambda: from_names(given.data, "encoder", EVEN, ENCODER),
        "few": lambda: few_rows(given.data, given.seeds),
        "full": lambda: full(given.data),
        "context": lambda: context(given.data),
    }
    arguments.add_argument("parts", choices=parts, nargs="+")
    arguments.add_argument("--seeds", type=int, default=1, help="draws of the few labelled rows")
    given = arguments.parse_args()
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    for part in given.parts:
        parts[part]()
