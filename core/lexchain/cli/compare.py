from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

from lexchain.cli import flags, terminal
from lexchain.errors import LexchainError


def _file(*names: str, help: str) -> Any:
    return Option(*names, metavar="FILE", help=help)


def _alternatives(example: str, metavar: str = "SPEC,...") -> Any:
    return Option(metavar=metavar, help=f"Such as {example}.", show_default=False)


def compare(
    context: Context,
    data: Annotated[
        list[Path] | None,
        Argument(metavar="DATA...", help="Tables of texts and labels. A code book needs only --test."),
    ] = None,
    text: flags.Text = None,
    label: flags.Label = None,
    split: flags.Split = None,
    blank: flags.Blank = None,
    codebook: flags.Codebook = None,
    columns: flags.ContextColumns = None,
    weight: flags.Weight = None,
    balance: flags.Balance = False,
    group: flags.Group = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    chain: Annotated[
        list[str] | None, Option(metavar="PRESET|FILE", help="Presets or TOML files, each with any alternatives in it.")
    ] = None,
    tokenizer: Annotated[list[str] | None, _alternatives("words,tweet")] = None,
    stopwords: Annotated[list[str] | None, _alternatives("none,english,mine.txt", "LIST|FILE,...")] = None,
    stemmer: Annotated[list[str] | None, _alternatives("none,porter")] = None,
    representation: Annotated[list[str] | None, _alternatives("'wvtf(ngrams=1|2),chars'")] = None,
    measure: Annotated[list[str] | None, _alternatives("wup,path")] = None,
    classifier: Annotated[list[str] | None, _alternatives("'nb(alpha=0.1|1),svm'")] = None,
    reliability: Annotated[list[str] | None, _alternatives("margin,meta")] = None,
    plugins: flags.Plugins = None,
    folds: Annotated[int, Option(metavar="N", help="The number of cross-validation folds.")] = 5,
    repeats: Annotated[int, Option(metavar="N", help="Deal the folds this many times.")] = 1,
    test: Annotated[Path | None, _file(help="Rank on this file, after training on all of DATA.")] = None,
    metric: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="accuracy, macro_f1, macro_precision, macro_recall or accepted_share; for several codes also "
            "micro_f1 and sample_f1. [default: accuracy, or micro_f1]",
        ),
    ] = None,
    max_error: Annotated[
        str | None, Option(metavar="SHARE", help="Also show the share of rows accepted under this promise.")
    ] = None,
    confidence: flags.Confidence = None,
    sizes: Annotated[
        list[str] | None, Option(metavar="N,N,...", help="Learning curves at these numbers or shares of rows.")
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

    In each slot, ',' separates alternative specs and '|' alternative values, and a repeated flag adds more. After
    Ctrl-C or a crash, the same command resumes.

    \b
    Examples:
      lexchain compare train.csv --stemmer none,porter --classifier "nb(alpha=0.1|1),svm"
      lexchain compare train.csv --representation sawn_wvtf --measure wup,path,lin --report report.html
      lexchain compare train.csv --chain default,cber --test test.csv --metric macro_f1
      lexchain compare survey.xlsx --label codes --split "|" --context question --classifier svm,logreg
    """
    from lexchain.gate.target import Target
    from lexchain.reports.comparison_files import Outputs
    from lexchain.tables import read_codebook, read_labelled
    from lexchain.tasks.compare.comparison import run_comparison
    from lexchain.tasks.compare.grid import build_grid
    from lexchain.tasks.compare.study import Settings, Study

    if not (data := data or []) and not (codebook and test):
        raise LexchainError("Give DATA, a table of texts and labels, or a --codebook and a --test file.")
    target, registry = Target.if_given(max_error, confidence), flags.registry(plugins)
    settings = Settings(folds, repeats, metric, _sizes(sizes), target, seed, "balanced" if balance else None)
    alternatives = {slot: specs or None for slot, specs in flags.slots(context.params).items()}
    grid = build_grid(registry, chain or None, alternatives, target)
    outputs = Outputs(output or (), report, scores, predictions)
    outputs.check([*data, *filter(None, (test, codebook)), *(plugins or ()), *grid.files])
    layout = flags.layout(text, sheet, encoding, label, group, context=columns, weight=weight, split=split, blank=blank)
    train = read_labelled(data, layout, book=read_codebook(codebook, encoding) if codebook else None)
    held = read_labelled([test], replace(layout, weight=None), like=train.labels) if test else None
    study = Study(train, held, settings)

    def command(slots: dict[str, str]) -> str:
        repeated = {"text": text, "label": label, "context": columns, "plugin": plugins}
        single = {"split": split, "blank": blank, "codebook": codebook, "weight": weight, "group": group}
        single |= {"sheet": sheet, "encoding": encoding, **slots, "max-error": max_error, "confidence": confidence}
        given = [(name, value) for name, values in repeated.items() for value in values or ()]
        options = [
            word for name, value in (*given, *single.items(), ("seed", seed)) if value for word in (f"--{name}", value)
        ]
        files = [f"./{path}" if str(path).startswith("-") and str(path) != "-" else path for path in data]
        return terminal.command(
            ["lexchain", "train", *files, *options, *["--balance"] * balance, "-o", "winner.lexchain"]
        )

    with run_comparison(registry, grid, study, scheduler, command) as (ranking, summary):
        outputs.write(ranking, summary)
    _show(summary, "json" if as_json else style)


def _sizes(given: list[str] | None) -> list[float]:
    text = ",".join(given or ())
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

    from lexchain.reports.sheets import setting, sheets_of

    width = terminal.width()
    terminal.say(fill(setting(summary), width))
    for sheet in sheets_of(summary, width):
        terminal.say()
        terminal.say_table(sheet.headers, sheet.rows, text_columns=sheet.text_columns)
        if sheet.caption:
            terminal.say(fill(sheet.caption, min(width, 110)))
    for sentence in (*summary["notes"], summary["verdict"]):
        terminal.say("\n" + fill(sentence, min(width, 110), break_long_words=False, break_on_hyphens=False))
    terminal.say(f"\nTo train it:\n  {summary['command']}")
