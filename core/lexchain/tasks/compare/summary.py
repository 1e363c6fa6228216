"""A comparison's findings as plain values and plain sentences: what `--json` prints and the rest is drawn from."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np

from lexchain.registry.chain import SLOTS
from lexchain.tasks.compare.effects import slot_effects
from lexchain.tasks.compare.ranking import Ranking
from lexchain.tasks.compare.study import Study
from lexchain.validation.significance import LEVEL

METRIC_NAMES = {
    "accuracy": "accuracy",
    "macro_precision": "macro precision",
    "macro_recall": "macro recall",
    "macro_f1": "macro F1",
    "micro_f1": "micro F1",
    "sample_f1": "sample F1",
    "accepted_share": "accepted share",
}
LARGE_GAP = 0.05


def summarise(ranking: Ranking) -> dict[str, Any]:
    study, results, failures = ranking.study, ranking.records(), ranking.failures()
    repeats = 1 if study.has_test else study.settings.repeats
    summary = {
        "metric": study.metric,
        "level": LEVEL,
        "method": _method(study),
        "seed": study.settings.seed,
        "version": version("lexchain"),
        "rows": study.rows,
        "test_rows": len(study.scored[0].test) if study.has_test else study.sampled_rows,
        "duplicate_rows": -(-int(np.concatenate(ranking.duplicates).sum()) // repeats),
        "varied": _varied([*results, *failures]),
        "results": results,
        "failures": failures,
        "effects": slot_effects(ranking),
    }
    notes = [
        ranking.grid.merging_note(),
        _unscored(study),
        _duplicates(summary, study),
        _leaking_groups(study),
        _gap(summary),
    ]
    return summary | {"notes": list(filter(None, notes)), "verdict": _verdict(summary, study)}


def specs_of(record: dict[str, Any], slots: Sequence[str]) -> list[str]:
    """A chain's specs for a table, with a dash in a slot that it does not use."""
    return ["-" if slot in record["unused"] else record["chain"][slot] for slot in slots]


def short_name(record: dict[str, Any], slots: Sequence[str]) -> str:
    return " / ".join(record["chain"][slot] for slot in slots if slot not in record["unused"])


def name_of(record: dict[str, Any], slots: Sequence[str]) -> str:
    return ", ".join(f"{slot} {record['chain'][slot]}" for slot in slots if slot not in record["unused"])


def failure_line(failure: dict[str, Any], slots: Sequence[str]) -> str:
    splits = failure["splits"]
    only_samples = all(place["split"].endswith("sample") for place in splits)
    what = "sample(s) for the learning curve" if only_samples else "split(s)"
    return f"The chain with {name_of(failure, slots)} failed on {len(splits):,} {what}: {failure['error']}"


def _varied(records: list[dict[str, Any]]) -> list[str]:
    """The slots that tell the chains apart."""
    varied = [s for s in SLOTS if len({r["chain"][s] for r in records if s not in r["unused"]}) > 1]
    return varied or ["representation", "classifier"]


def _method(study: Study) -> str:
    grouped = "" if study.dataset.groups is None else ", by group"
    rows = f"{study.rows:,} rows" + (" and the code book" if study.dataset.labels.book else "")
    if study.has_test:
        return f"Trained on {rows} and tested on {len(study.scored[0].test):,} others{grouped}"
    repeated = f", repeated {study.settings.repeats} times" if study.settings.repeats > 1 else ""
    return f"{study.settings.folds}-fold cross-validation on {rows}{grouped}{repeated}"


def _unscored(study: Study) -> str | None:
    if study.has_test or not (count := study.rows - study.sampled_rows):
        return None
    return f"{count:,} row(s) teach but are not scored: they are no random sample, or a rule codes them."


def _duplicates(summary: dict[str, Any], study: Study) -> str:
    best, count = summary["results"][0], summary["duplicate_rows"]
    if not count:
        keys = study.dataset.keys[study.dataset.sampled]
        if study.has_test or not (copies := len(keys) - len(np.unique(keys))):
            return "No test row has a duplicate in training."
        return (
            f"{copies:,} row(s) repeat another's text. Copies stay in one fold, so no test row has a duplicate in "
            "training, and the scores are those on new texts."
        )
    note = f"{count:,} of {summary['test_rows']:,} test rows have a duplicate in training."
    if (without := best["accuracy_without_duplicates"]) is None:
        return note
    return f"{note} Without them, the best chain's accuracy is {without:.1%} instead of {best['accuracy']:.1%}."


def _leaking_groups(study: Study) -> str | None:
    if study.dataset.groups is None or not study.has_test:
        return None
    train, test = map(np.ndarray.tolist, np.split(study.dataset.groups, [study.first_test_row]))
    count = sum(map((set(train) - {""}).__contains__, test))
    return f"{count:,} test row(s) belong to a group that is also in training." if count else None


def _gap(summary: dict[str, Any]) -> str | None:
    """Points out the widest gap that is large and that the test file's own noise does not explain."""
    apart = [
        record
        for record in summary["results"]
        if (folds := record.get("cv_accuracy")) is not None
        and abs(folds - record["accuracy"]) >= LARGE_GAP
        and not record["accuracy_low"] <= folds <= record["accuracy_high"]
    ]
    if not apart:
        return None
    worst = max(apart, key=lambda record: abs(record["cv_accuracy"] - record["accuracy"]))
    gap = worst["cv_accuracy"] - worst["accuracy"]
    cause = (
        "The test rows are unlike the training rows, or related rows leak between folds (see --group)."
        if gap > 0
        else "The test rows are easier, or repeat training texts, or the folds have too few to learn from."
    )
    favourite = max(summary["results"], key=lambda record: record[f"cv_{summary['metric']}"] or 0)
    if not favourite["tied_with_best"]:
        cause += f" Cross-validation would have picked the chain ranked {favourite['rank']}."
    return (
        f"There is a large gap between cross-validation and the test file, of up to {abs(gap) * 100:.1f} points: "
        f"{worst['cv_accuracy']:.1%} against {worst['accuracy']:.1%} accuracy for the chain ranked "
        f"{worst['rank']}. {cause}"
    )


def _verdict(summary: dict[str, Any], study: Study) -> str:
    best, *others = summary["results"]
    score = f"{best[summary['metric']]:.1%} {METRIC_NAMES[summary['metric']]}"
    if not others:
        return f"The only ranked chain ({name_of(best, summary['varied'])}) reaches {score}."
    tied = sum(record["tied_with_best"] for record in others)
    rest = "the other chain" if len(others) == 1 else f"any of the {len(others):,} other chains"
    if not tied:
        standing = f"It is clearly better than {rest}."
    elif tied == len(others):
        standing = f"It cannot be told apart from {rest}."
    else:
        standing = (
            f"It cannot be told apart from {tied:,} of the {len(others):,} other chains, "
            f"and is clearly better than the rest."
        )
    if tied and not study.has_test and len(study.folds) < 10:
        standing += " More folds (--repeats 3) may separate them."
    matters = _matters(summary["effects"]) if tied < len(others) else ""
    return f"The best chain ({name_of(best, summary['varied'])}) reaches {score}. {standing}{matters}"


def _matters(effects: list[dict[str, Any]]) -> str:
    """A slot matters if its interval lies above 0, and most if that lies above every other's."""
    if len(effects) < 2 or not (clear := [effect for effect in effects if effect["spread_low"] > 0]):
        return ""
    sizes = [
        f"({100 * e['spread']:.1f} points, from {100 * e['spread_low']:.1f} to {100 * e['spread_high']:.1f})"
        for e in clear
    ]
    is_most = all(clear[0]["spread_low"] > other["spread_high"] for other in effects if other is not clear[0])
    others = "".join(f" So does the {e['slot']} {size}." for e, size in zip(clear[1:], sizes[1:], strict=True))
    if is_most:
        return f" The {clear[0]['slot']} matters most {sizes[0]}."
    return f" The {clear[0]['slot']} makes a difference {sizes[0]}.{others}"
