from pathlib import Path
from typing import Annotated

from typer import Option

from lexchain import progress
from lexchain.cli import flags, terminal


def predict(
    model_file: flags.ModelFile,
    data: flags.DataFile,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="OUT", help="The table to write. [default: CSV on standard output]"),
    ] = None,
    top: Annotated[
        int, Option(min=1, metavar="N", help="Also write the runners-up, as predicted_2 and so on.")
    ] = 1,
    text: flags.Text = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    plugins: flags.Plugins = None,
) -> None:
    """Write a table's rows with a predicted label and the chance that it is right.

    \b
    Examples:
      lexchain predict model.lexchain new.csv -o coded.csv
      lexchain predict model.lexchain survey.xlsx --text answer --top 3 -o coded.xlsx
    """
    import polars as pl

    from lexchain.files import check_output
    from lexchain.tables import add_columns, check_format, open_table, write_table

    if output:
        check_format(output)
        check_output(output, [model_file, data])
    table = open_table(data, flags.layout(text, sheet, encoding))
    model = flags.model(model_file, plugins)
    rows = 0
    with write_table(output, table) as writer, progress.task("Predicting") as advance:
        for frame in table.batches():
            coded = model.code(table.texts(frame), top).with_columns(pl.col("confidence").round(4))
            writer.write(add_columns(frame, coded, quiet=rows > 0))
            rows += len(frame)
            advance(len(frame))
    if output:
        terminal.tell(f"Wrote {rows:,} rows to {output}.")
