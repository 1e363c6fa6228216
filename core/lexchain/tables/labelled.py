"""Texts with their labels, for training and for scoring."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.tables.columns import Layout, fold, listed, log
from lexchain.tables.reader import open_table


@dataclass(frozen=True)
class Labelled:
    texts: list[str]
    labels: list[str]
    groups: list[str] | None = None


def read_labelled(paths: Sequence[Path], layout: Layout, *, classes: Sequence[str] | None = None) -> Labelled:
    """Training data or, given a model's `classes`, gold labels in that model's spelling."""
    texts: list[str] = []
    labels: list[str] = []
    groups: list[str] = []
    for path in paths:
        table = open_table(path, layout, labelled=True)
        if table.column(layout.label) in map(table.column, layout.text):
            raise LexchainError(f"{layout.label!r} cannot be both text and label. Check --text and --label.")
        for frame in table.batches():
            texts += table.texts(frame)
            labels += table.cells(frame, layout.label)
            groups += table.cells(frame, layout.group) if layout.group else []
    files = ", ".join("standard input" if str(path) == "-" else str(path) for path in paths)

    needs_text = classes is None
    keep = [bool(label and (text or not needs_text)) for text, label in zip(texts, labels, strict=True)]
    if not any(keep):
        needed = "both a text and a label" if needs_text else "a label"
        raise LexchainError(f"{files}: no row has {needed}. Fill in {layout.label!r}, or check --label.")
    if unlabelled := labels.count(""):
        log.warning(f"{files}: skipped {unlabelled:,} row(s) with no label.")
    if textless := keep.count(False) - unlabelled:
        log.warning(f"{files}: skipped {textless:,} row(s) with no text.")
    texts, labels, groups = (list(compress(column, keep)) for column in (texts, labels, groups))

    if classes is None:
        labels = _merge_spellings(labels)
        _check_classes(texts, labels, f"{files}: the column {layout.label!r}")
        _notice_weak_spots(texts, labels)
    else:
        labels = match_labels(labels, classes)
        known = set(classes)
        if unseen := Counter(label for label in labels if label not in known):
            log.warning(
                f"{files}: {unseen.total():,} row(s) have a label that the model never saw, "
                f"and count as errors: {listed(unseen)}."
            )
    return Labelled(texts, labels, groups if layout.group else None)


def match_labels(labels: Sequence[str], classes: Sequence[str]) -> list[str]:
    """Each label as `classes` spells it. A label of no class gets its own commonest spelling."""
    spellings = _commonest_spellings(Counter(labels)) | {fold(name): name for name in classes}
    known = set(classes)
    matched = {label: label if label in known else spellings[fold(label)] for label in set(labels)}
    return [matched[label] for label in labels]


def _commonest_spellings(counts: Counter[str]) -> dict[str, str]:
    # The last one wins. Ties go by the alphabet, so that the order of the rows does not matter.
    return {fold(label): label for label in sorted(counts, key=lambda label: (counts[label], label))}


def _merge_spellings(labels: list[str]) -> list[str]:
    merged = match_labels(labels, [])
    if changed := Counter((old, new) for old, new in zip(labels, merged, strict=True) if old != new):
        examples = ", ".join(f"{listed([old])} as {listed([new])}" for (old, new), _ in changed.most_common(5))
        log.warning(
            f"{changed.total():,} row(s) have a label that differs from another only in case or spaces. "
            f"Read {examples}."
        )
    return merged


def _check_classes(texts: list[str], labels: list[str], column: str) -> None:
    classes = len(set(labels))
    if classes == 1:
        raise LexchainError(f"{column} has only one class, {listed(labels[:1])}. Add examples of another.")
    if classes >= 10 and classes > 0.9 * len(set(texts)):
        raise LexchainError(
            f"{column} is nearly all distinct: {classes:,} labels in {len(labels):,} rows, such as "
            f"{listed(labels[:1])}. Are the columns swapped? Check --text and --label."
        )
    if classes > limits.CLASSES:
        raise LexchainError(f"{column} has {classes:,} classes; the limit is {limits.CLASSES:,}. Merge some.")


def _notice_weak_spots(texts: list[str], labels: list[str]) -> None:
    last_label = dict(zip(texts, labels, strict=True))
    torn = dict.fromkeys(text for text, label in zip(texts, labels, strict=True) if last_label[text] != label)
    if torn:
        log.warning(f"{len(torn):,} text(s) occur under more than one label: {listed(torn, 3)}.")
    if single := [label for label, count in Counter(labels).items() if count == 1]:
        log.warning(f"{len(single):,} class(es) have only one example: {listed(sorted(single))}.")
