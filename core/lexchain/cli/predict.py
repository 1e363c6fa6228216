from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from lexchain.cli import flags, terminal
from lexchain.runtime import progress

if TYPE_CHECKING:
    from lexchain.model.model import Model
    from lexchain.tables import Table
    from lexchain.tasks.predict import Part

DRIFT_EXIT_CODE = 3


def predict(
    model_file: flags.ModelFile,
    data: flags.DataFile,
    output: flags.Output = None,
    top: Annotated[int, Option(min=1, metavar="N", help="Also write the runners-up, as predicted_2 and so on.")] = 1,
    wide: Annotated[bool, Option("--wide", help="Also write a 0/1 column and a probability for each code.")] = False,
    text: flags.Text = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    plugins: flags.Plugins = None,
    scheduler: flags.Scheduler = None,
) -> None:
    """Write a table's rows with a predicted label and the chance that it is right.

    A model with a promise adds a decision, accept or review, and the reason for a review. If the batch has
    drifted from the rows that the promise rests on, every row goes to review and the exit code is 3.

    \b
    Examples:
      lexchain predict model.lexchain new.csv -o coded.csv
      lexchain predict model.lexchain survey.xlsx --text answer --top 3 -o coded.xlsx
      lexchain predict model.lexchain exports/ --scheduler tcp://127.0.0.1:8786 -o coded.parquet
    """

    from lexchain.gate import wording
    from lexchain.runtime.files import check_output
    from lexchain.tables import check_format
    from lexchain.tasks.predict import decide_table

    if output:
        check_format(output)
        check_output(output, [model_file, data, *(plugins or ())])
    model = flags.model(model_file, plugins)
    table = flags.open_for(model, data, text, sheet, encoding)
    with decide_table(model, table, top, wide, scheduler) as (parts, verdict):
        _write(model, parts, output, table)
    if not model.promise:
        if model.guesses:
            terminal.tell("Note: the confidences are guesses. Use `sample` and `certify` to measure this model.")
        return
    terms = model.promise.terms
    if verdict.drifted:
        terminal.tell(wording.verdict(verdict))
        given = [*(("--text", column) for column in text or ()), ("--sheet", sheet), ("--encoding", encoding)]
        reading = [word for flag, value in given if value for word in (flag, value)]
        terminal.tell(_way_out(model_file, data, reading, plugins or [], terms.max_error, terms.confidence))
        raise Exit(DRIFT_EXIT_CODE)
    terminal.tell(wording.promise(terms))
    if terms.expected_share:
        terminal.tell(wording.verdict(verdict))


def _write(model: "Model", parts: Iterable["Part"], output: Path | None, like: "Table") -> None:
    from lexchain.model.decisions import Reason
    from lexchain.tables import add_columns, write_table
    from lexchain.tasks.columns import as_frame

    rows = accepted = by_rule = 0
    with write_table(output, like) as writer, progress.task("Writing") as advance:
        for frame, decisions in parts:
            writer.write(add_columns(frame, as_frame(model, decisions), quiet=rows > 0))
            rows += len(frame)
            accepted += int(decisions.accepted.sum())
            by_rule += int((decisions.reasons == Reason.RULE).sum())
            advance(len(frame))
    if output:
        terminal.tell(f"Wrote {rows:,} rows to {output}.")
    if model.promise:
        rules = f"{by_rule:,} were coded by rule; " if by_rule else ""
        terminal.tell(f"Accepted {accepted:,} of {rows:,} rows; {rules}{rows - accepted - by_rule:,} go to review.")


def _way_out(
    model_file: Path, data: Path, reading: list[str], plugins: list[Path], max_error: float, confidence: float
) -> str:
    from lexchain.gate.target import CONFIDENCE

    using = [word for plugin in plugins for word in ("--plugin", str(plugin))]
    level = [] if confidence == CONFIDENCE else ["--confidence", f"{confidence:g}"]
    certified = model_file.with_stem(f"{model_file.stem}-certified")
    sample = ["sample", str(model_file), str(data), *reading, *using, "-n", "500", "-o", "audit.xlsx"]
    certify = ["certify", str(model_file), "audit.xlsx", *using, "--max-error", f"{max_error:g}", *level]
    return (
        "The promise is in doubt, so every row keeps its prediction and goes to review. For a promise on this\n"
        "batch, draw a sample, have its label column filled in, certify it, and predict with the new model:\n"
        f"  lexchain {terminal.command(sample)}\n"
        f"  lexchain {terminal.command([*certify, '-o', str(certified)])}"
    )
