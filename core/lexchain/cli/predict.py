import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from lexchain import progress
from lexchain.cli import flags, terminal

if TYPE_CHECKING:
    from lexchain.gate.drift import Verdict
    from lexchain.gate.spool import Part
    from lexchain.model import Model
    from lexchain.tables import Table

DRIFT_EXIT_CODE = 3


def predict(
    model_file: flags.ModelFile,
    data: flags.DataFile,
    output: flags.Output = None,
    top: Annotated[int, Option(min=1, metavar="N", help="Also write the runners-up, as predicted_2 and so on.")] = 1,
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
    from tempfile import TemporaryFile

    from lexchain.files import check_output, writing_to
    from lexchain.gate import spool, wording
    from lexchain.gate.drift import Verdict
    from lexchain.tables import check_format, open_table

    if output:
        check_format(output)
        check_output(output, [model_file, data, *(plugins or ())])
    model = flags.model(model_file, plugins)
    table = open_table(data, flags.layout(text, sheet, encoding))
    batches = spool.score_batches(model, table, top, scheduler)
    if not model.promise:
        _write(model, spool.stream(batches), Verdict("unchecked"), output, table)
        return
    with writing_to("a temporary file"), TemporaryFile() as records:
        verdict = model.judge(spool.record(batches, records))
        _write(model, spool.replay(model, table, top, records), verdict, output, table)
    terms = model.promise.terms
    if verdict.drifted:
        terminal.tell(wording.verdict(verdict))
        given = [*(("--text", column) for column in text or ()), ("--sheet", sheet), ("--encoding", encoding)]
        reading = [word for flag, value in given if value for word in (flag, value)]
        terminal.tell(_way_out(model_file, data, reading, plugins or [], terms.max_error, terms.confidence))
        raise Exit(DRIFT_EXIT_CODE)
    terminal.tell(wording.promise(terms))
    if terms.threshold is not None:
        terminal.tell(wording.verdict(verdict))


def _write(model: "Model", parts: Iterable["Part"], verdict: "Verdict", output: Path | None, like: "Table") -> None:
    from lexchain.tables import add_columns, write_table

    rows = accepted = 0
    with write_table(output, like) as writer, progress.task("Writing") as advance:
        for frame, scored in parts:
            coded = model.columns(scored, verdict)
            writer.write(add_columns(frame, coded, quiet=rows > 0))
            rows += len(frame)
            accepted += coded["reason"].null_count() if model.promise else 0
            advance(len(frame))
    if output:
        terminal.tell(f"Wrote {rows:,} rows to {output}.")
    if model.promise:
        terminal.tell(f"Accepted {accepted:,} of {rows:,} rows; {rows - accepted:,} go to review.")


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
        f"  lexchain {shlex.join(sample)}\n"
        f"  lexchain {shlex.join([*certify, '-o', str(certified)])}"
    )
