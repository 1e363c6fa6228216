import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Context, Option

from lexchain.cli import flags, terminal
from lexchain.errors import LexchainError

if TYPE_CHECKING:
    from lexchain.tasks.compare.study import Settings


def _file(*names: str, help: str) -> Any:
    return Option(*names, metavar="FILE", help=help)


def compare(
    context: Context,
    data: flags.DataFiles,
    text: flags.Text = None,
    label: flags.Label = None,
    group: flags.Group = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    chain: Annotated[
        list[str] | None, Option(metavar="PRESET|FILE", help="Presets or TOML files, each with any alternatives in it.")
    ] = None,
    tokenizer: flags.Tokenizer = None,
    stopwords: flags.Stopwords = None,
    stemmer: flags.Stemmer = None,
    representation: flags.Representation = None,
    measure: flags.Measure = None,
    classifier: flags.Classifier = None,
    reliability: flags.Reliability = None,
    plugins: flags.Plugins = None,
    folds: Annotated[int, Option(metavar="N", help="The number of cross-validation folds.")] = 5,
    repeats: Annotated[int, Option(metavar="N", help="Deal the folds this many times.")] = 1,
    test: Annotated[Path | None, _file(help="Rank on this file, after training on all of DATA.")] = None,
    metric: Annotated[
        str, Option(metavar="NAME", help="accuracy, macro_f1, macro_precision, macro_recall or accepted_share.")
    ] = "accuracy",
    max_error: Annotated[
        str | None, Option(metavar="SHARE", help="Also show the share of rows accepted under this promise.")
    ] = None,
    confidence: flags.Confidence = None,
    sizes: Annotated[
        str | None, Option(metavar="N,N,...", help="Learning curves at these numbers or shares of rows.")
    ] = None,
    seed: flags.Seed = 0,
    scheduler: flags.Scheduler = None,
    report: flags.Report = None,
    output: Annotated[
        list[Path] | None, _file("--output", "-o", help="Write the ranking: .csv, .xlsx, .json, .md or .tex.")
    ] = None,
    scores: Annotated[Path | None, _file(help="Write every fold's scores.")] = None,
    predictions: Annotated[Path | None, _file(help="Write every row's predictions.")] = None,
    style: Annotated[
        Literal["table", "json", "csv", "markdown", "latex"], Option("--format", help="What to print.")
    ] = "table",
    as_json: flags.Json = False,
) -> None:
    """Try every combination on the same folds, and say which is really better.

    In each slot, ',' separates alternative specs and '|' alternative values. After Ctrl-C or a crash, the same
    command resumes.

    \b
    Examples:
      lexchain compare train.csv --stemmer none,porter --classifier "nb(alpha=0.1|1),svm"
      lexchain compare train.csv --representation sawn_wvtf --measure wup,path,lin --report report.html
      lexchain compare train.csv --chain default,cber --test test.csv --metric macro_f1
    """
    from lexchain.gate.target import Target
    from lexchain.reports.comparison_files import Outputs
    from lexchain.tables import read_labelled
    from lexchain.tasks.compare.comparison import run_comparison
    from lexchain.tasks.compare.grid import build_grid
    from lexchain.tasks.compare.study import Settings, Study

    target = Target.if_given(max_error, confidence)
    settings, registry = (Settings(folds, repeats, metric, _sizes(sizes), target, seed), flags.registry(plugins))
    grid = build_grid(registry, chain or None, flags.slots(context.params), target)
    outputs = Outputs(output or (), report, scores, predictions)
    outputs.check([*data, *([test] if test else []), *(plugins or ()), *grid.files])
    layout = flags.layout(text, sheet, encoding, label, group)
    train = read_labelled(data, layout)
    held = read_labelled([test], layout, like=train.labels) if test else None
    study = Study(train, held, settings)

    def command(slots: dict[str, str], settings: "Settings") -> str:
        given: list[tuple[str, Any]] = [("text", column) for column in text or ()]
        given += [*(("label", column) for column in label or ()), ("sheet", sheet), ("encoding", encoding)]
        given += [*(("plugin", path) for path in plugins or ()), *slots.items(), ("seed", settings.seed)]
        given += [("max-error", max_error), ("confidence", confidence), ("group", group)] if max_error else []
        files = [f"./{path}" if str(path).startswith("-") and str(path) != "-" else str(path) for path in data]
        options = [word for name, value in given if value for word in (f"--{name}", str(value))]
        return shlex.join(["lexchain", "train", *files, *options, "-o", "winner.lexchain"])

    with run_comparison(registry, grid, study, scheduler, command) as (ranking, summary):
        outputs.write(ranking, summary)
    _show(summary, "json" if as_json else style)


def _sizes(text: str | None) -> list[float]:
    try:
        return [float(size) for size in text.split(",")] if text else []
    except ValueError:
        raise LexchainError(f"--sizes takes numbers, as in 100,500 or 0.1,0.5, not {text!r}.") from None


def _show(summary: dict[str, Any], style: str) -> None:
    from lexchain.reports import markup
    from lexchain.reports.comparison_files import write_ranking
    from lexchain.tasks.compare.summary import failure_line

    failures = [failure_line(failure, summary["varied"]) for failure in summary["failures"]]
    for note in summary["notes"] + failures if style != "table" else failures:
        terminal.tell(f"Note: {note}")
    if style == "json":
        terminal.say_json(summary)
    elif style == "csv":
        write_ranking(None, summary)
    elif style != "table":
        terminal.say((markup.markdown if style == "markdown" else markup.latex)(summary).rstrip())
    else:
        _show_tables(summary)


def _show_tables(summary: dict[str, Any]) -> None:
    from textwrap import fill

    from lexchain.reports.sheets import sheets_of

    width = terminal.width()
    terminal.say(f"{summary['method']}.")
    for sheet in sheets_of(summary, width):
        terminal.say()
        terminal.say_table(sheet.headers, sheet.rows, text_columns=sheet.text_columns)
        if sheet.caption:
            terminal.say(fill(sheet.caption, min(width, 110)))
    for sentence in (*summary["notes"], summary["verdict"]):
        terminal.say("\n" + fill(sentence, min(width, 110), break_long_words=False, break_on_hyphens=False))
    terminal.say(f"\nTo train it:\n  {summary['command']}")
