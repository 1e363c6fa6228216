from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lexchain.cli import flags, terminal


def sample(
    model_file: flags.ModelFile,
    batch: Annotated[Path, Argument(metavar="BATCH", help="The table of texts that you want a promise for.")],
    output: Annotated[Path, Option("--output", "-o", metavar="AUDIT", help="The table to write. Best as xlsx.")],
    rows: Annotated[int, Option("--rows", "-n", min=1, metavar="N", help="The size of the sample.")] = 500,
    text: flags.Text = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    plugins: flags.Plugins = None,
    seed: flags.Seed = 0,
) -> None:
    """Draw random rows of a batch for people to label, without the model's answers.

    \b
    Example:
      lexchain sample model.lexchain new.csv -n 500 -o audit.xlsx
    """
    from lexchain.errors import LexchainError
    from lexchain.runtime.files import check_output
    from lexchain.tables import check_format, open_table, write_table
    from lexchain.tasks import audit

    check_format(output)
    check_output(output, [model_file, batch, *(plugins or ())])
    if output.is_file() and _holds_labels(output):
        raise LexchainError(f"{output} holds labels, which would be lost. Choose another output name.")
    table = open_table(batch, flags.layout(text, sheet, encoding))
    model = flags.model(model_file, plugins)
    drawn = audit.sample(model, lambda: map(table.texts, table.batches()), rows, seed)
    with write_table(output, table, choices={"label": [*model.labels.spelled, audit.CANNOT_CODE]}) as writer:
        writer.write(drawn)
    terminal.tell(
        f"Wrote {len(drawn):,} random rows to {output}. Fill in the label of every row, with ? where a text "
        "cannot be coded, and change nothing else. Then run `lexchain certify`."
    )


def _holds_labels(path: Path) -> bool:
    from lexchain.errors import LexchainError
    from lexchain.tables import Layout, open_table

    try:
        table = open_table(path, Layout(), labelled=True)
        return any(any(table.cells(frame, "label")) for frame in table.batches())
    except LexchainError:
        return False
