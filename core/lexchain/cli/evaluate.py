from dataclasses import replace
from typing import Any

from lexchain.cli import flags, terminal
from lexchain.cli.terminal import percent

CLASSES_SHOWN = 20
COVERAGES_SHOWN = (0.1, 0.25, 0.5, 0.75, 0.9, 1.0)


def evaluate(
    model_file: flags.ModelFile,
    data: flags.DataFile,
    text: flags.Text = None,
    label: flags.Label = None,
    split: flags.Split = None,
    blank: flags.Blank = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    plugins: flags.Plugins = None,
    report: flags.Report = None,
    as_json: flags.Json = False,
) -> None:
    """Score a model on labelled texts that it was not trained on.

    \b
    Examples:
      lexchain evaluate model.lexchain test.csv
      lexchain evaluate model.lexchain test.csv --json --report report.html
    """
    from lexchain.runtime.files import check_output
    from lexchain.tables import read_labelled
    from lexchain.tasks.evaluate import evaluate

    if report:
        check_output(report, [model_file, data, *(plugins or ())])
    model = flags.model(model_file, plugins)
    chooser = model.predictor.chooser
    blank_is_none = blank == "none" if blank else bool(chooser and chooser.allows_none)
    layouts = flags.layouts_for(model, text, sheet, encoding, label)
    first, *others = (replace(layout, split=split, blank_is_none=blank_is_none) for layout in layouts)
    rows = read_labelled([data], first, like=model.labels, otherwise=others)
    evaluation = evaluate(model, rows)
    if report:
        from lexchain.reports import write_evaluation_report

        title = f"{model_file.name} on {data.name}"
        write_evaluation_report(report, evaluation, title)
    if as_json:
        terminal.say_json(evaluation.scores)
    else:
        _show(evaluation.scores, evaluation.titles)


def _show(scores: dict[str, Any], titles: dict[str | None, str]) -> None:
    several = "micro_f1" in scores
    overall = {"accuracy": "Accuracy (whole set)" if several else "Accuracy"}
    overall |= {"macro_precision": "Macro precision", "macro_recall": "Macro recall"}
    overall |= {"macro_f1": "Macro F1", "micro_f1": "Micro F1", "sample_f1": "Sample F1"}
    overall |= {"calibration_error": "Calibration error"}
    lines = [
        ("Rows", f"{scores['rows']:,}"),
        *((overall[key], percent(scores[key])) for key in overall if key in scores),
    ]
    if len(levels := scores.get("levels", [])) > 1:
        lines += [
            (f"Accuracy at level {one['level']} ({one['codes']:,} codes)", percent(one["accuracy"])) for one in levels
        ]
    terminal.say_table([], lines)

    def named(code: str) -> str:
        return titles.get(code, code)

    if "promise" in scores:
        _show_promise(scores)
    _show_curve(scores["risk_coverage"])
    classes = sorted(scores["per_class"].items(), key=lambda item: (not item[1]["support"], item[1]["f1"]))
    terminal.say()
    terminal.say_table(
        [f"{'Code' if several else 'Class'}, weakest first", "Precision", "Recall", "F1", "Rows"],
        (
            [named(name), *(percent(row[key]) for key in ("precision", "recall", "f1")), f"{row['support']:,}"]
            for name, row in classes[:CLASSES_SHOWN]
        ),
    )
    if len(classes) > CLASSES_SHOWN:
        terminal.say(f"... and {len(classes) - CLASSES_SHOWN:,} more. --json lists every class.")
    if scores["confusions"]:
        terminal.say()
        terminal.say_table(
            ["Commonest confusions: missed", "Given wrongly", "Rows"]
            if several
            else ["Commonest confusions: label", "Predicted", "Rows"],
            (
                [named(row["label"]), named(row["predicted"] or "(empty text)"), row["rows"]]
                for row in scores["confusions"]
            ),
            text_columns=2,
        )


def _show_promise(scores: dict[str, Any]) -> None:
    from lexchain.gate import wording
    from lexchain.gate.drift import Verdict
    from lexchain.gate.promise import Terms

    terms = Terms(**scores["promise"])
    terminal.say()
    terminal.say(wording.promise(terms))
    if not terms.expected_share:
        return
    rows = [("Accepted, drift aside", percent(scores["accepted_share"]))]
    if scores["accepted_error"] is not None:
        interval = " to ".join(map(percent, scores["accepted_error_interval"]))
        rows.append(("Error among those", f"{percent(scores['accepted_error'])} (95% interval {interval})"))
    terminal.say_table([], rows)
    terminal.say(wording.verdict(Verdict(scores["drift"], scores["drift_signs"], scores["certified_batch"])))


def _show_curve(curve: list[dict[str, float]]) -> None:
    points = (next(point for point in curve if point["coverage"] >= share) for share in COVERAGES_SHOWN)
    rows = [(f"{p['threshold']:.4f}", percent(p["coverage"]), percent(p["risk"])) for p in points]
    terminal.say()
    terminal.say_table(["Confidence at least", "Share of rows", "Error among them"], dict.fromkeys(rows))
