from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from lexchain.cli import flags, terminal


def sample(
    model_file: flags.ModelFile,
    batch: Annotated[Path, Argument(metavar="BATCH", help="The table of texts that you want a promise for.")],
    output: Annotated[Path, Option("--output", "-o", metavar="AUDIT", help="The table to write. Best as xlsx.")],
    rows: Annotated[int | None, Option("--rows", "-n", min=1, metavar="N", help="The size. [default: 500]")] = None,
    extend: Annotated[
        Path | None, Option(metavar="AUDIT", help="Double this sample, which proved too small, and keep its labels.")
    ] = None,
    text: flags.Text = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    plugins: flags.Plugins = None,
    seed: flags.Seed = 0,
) -> None:
    """Draw random rows of a batch for people to label, without the model's answers.

    \b
    Examples:
      lexchain sample model.lexchain new.csv -n 500 -o audit.xlsx
      lexchain sample model.lexchain new.csv --extend audit.xlsx -o audit2.xlsx
    """
    from lexchain.errors import LexchainError
    from lexchain.runtime.files import check_output
    from lexchain.tables import Layout, check_format, open_table, texts_of, write_table
    from lexchain.tables.coded import written_by_us
    from lexchain.tables.labelcells import NO_CODE, matches
    from lexchain.tasks import audit

    check_format(output)
    check_output(output, [model_file, batch, extend, *(plugins or ())])
    if output.is_file() and _holds_labels(output):
        raise LexchainError(f"{output} holds labels, which would be lost. Choose another output name.")
    if extend and rows:
        raise LexchainError(
            "--extend always doubles the sample, since a size chosen in hindsight would bias it. Drop -n."
        )
    model = flags.model(model_file, plugins)
    table = flags.open_for(model, batch, text, sheet, encoding)
    earlier = audit.Sample.read(model, open_table(extend, Layout(), labelled=True).read()) if extend else None
    unseen = {*written_by_us(table), *map(table.column, table.layout.text[:1] if len(table.layout.text) == 1 else ())}
    shown = [c for c in table.columns if c not in unseen and not any(matches(n, c) for n in model.headers.label)]

    def parts() -> Iterator[Any]:
        return ((texts_of(table, frame), frame.select(frame[name] for name in shown)) for frame in table.batches())

    drawn = audit.sample(model, parts, rows or 500, seed, earlier)
    choices = {} if model.labels.several else {"label": audit.choices(model)}
    with write_table(output, table, choices=choices) as writer:
        writer.write(drawn)
    several = f"Join codes with {model.labels.separator}, and write {NO_CODE} for none. " * model.labels.several
    terminal.tell(
        f"Wrote {len(drawn):,} random rows to {output}. Fill in the label of every row, with ? where a text "
        f"cannot be coded, and change nothing else. {several}Then run `lexchain certify` or `shares`."
    )


def _holds_labels(path: Path) -> bool:
    from lexchain.errors import LexchainError
    from lexchain.tables import Layout, open_table

    try:
        table = open_table(path, Layout(), labelled=True)
        return any(any(table.cells(frame, "label")) for frame in table.batches())
    except LexchainError:
        return False
