from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from lexchain import limits
from lexchain.cli import flags, terminal
from lexchain.errors import LexchainError
from lexchain.runtime import progress

if TYPE_CHECKING:
    import numpy as np

    from lexchain.data.features import Features
    from lexchain.registry.chain import Chain
    from lexchain.registry.registry import Registry
    from lexchain.tables import Table
    from lexchain.tasks.features import NamedFeatures

BATCH_CELLS = 2**23
BATCH_ROWS = 25_000


def features(
    context: Context,
    data: flags.DataFile,
    output: flags.Output = None,
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="Use this model's features, and learn nothing from DATA.")
    ] = None,
    text: flags.Text = None,
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="Labels to learn from. [default: label, if it is there]")
    ] = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    chain: flags.Chain = None,
    representation: flags.Representation = None,
    tokenizer: flags.Tokenizer = None,
    stopwords: flags.Stopwords = None,
    stemmer: flags.Stemmer = None,
    measure: flags.Measure = None,
    plugins: flags.Plugins = None,
    seed: flags.Seed = 0,
) -> None:
    """Write a table's rows with a representation's named columns.

    \b
    Examples:
      lexchain features reviews.csv --representation ninedim -o scored.xlsx
      lexchain features new.csv --model model.lexchain -o scored.csv
    """
    from lexchain.registry.chain import Chain, chain_files
    from lexchain.runtime.files import check_output
    from lexchain.tables import check_format, open_table
    from lexchain.tasks.features import NamedFeatures

    registry, slots = flags.registry(plugins), flags.slots(context.params)
    if model and (given := [name for name, value in (slots | {"chain": chain, "label": label}).items() if value]):
        raise LexchainError(f"A model's features are fixed, so --{given[0]} cannot go with --model. Drop one.")
    resolved = Chain.resolve(registry, chain, slots)
    if output:
        check_format(output)
        check_output(
            output, [data, model, *chain_files(registry, [chain]), *(plugins or ()), *resolved.files(registry)]
        )
    if model:
        loaded = flags.model(model, plugins)
        rows = _write(flags.open_for(loaded, data, text, sheet, encoding), output, NamedFeatures.of(loaded))
    else:
        table = open_table(data, flags.layout(text, sheet, encoding, [label or "label"]), labelled=bool(label))
        rows = _write(table, output, *_fit(table, resolved, registry, seed, needs_labels=bool(label)))
    if output:
        terminal.tell(f"Wrote {rows:,} rows to {output}.")


def _fit(
    table: "Table", chain: "Chain", registry: "Registry", seed: int, *, needs_labels: bool
) -> tuple["NamedFeatures", "Features", "np.ndarray"]:
    """Fit on the labelled rows, or on all if none is. Also returns those rows' features and numbers."""

    from lexchain.data.spelling import fold
    from lexchain.data.texts import Texts
    from lexchain.tasks.features import NamedFeatures

    has_labels = fold(table.layout.label) in set(map(fold, table.columns)) - set(map(fold, table.layout.text))
    texts = Texts()
    labels: list[str] = []
    for frame in table.batches():
        texts += table.texts(frame)
        labels += table.cells(frame, table.layout.label) if has_labels else [""] * len(frame)
    is_labelled = needs_labels or len({fold(label) for label in compress(labels, texts)} - {""}) > 1
    return NamedFeatures.fit(chain, registry, texts, labels if is_labelled else None, seed)


def _write(
    table: "Table",
    output: Path | None,
    named: "NamedFeatures",
    fitted: "Features | None" = None,
    fitted_rows: "np.ndarray | None" = None,
) -> int:
    """The rows that were fitted on keep the features that they got then, which may be cross-fitted."""
    import numpy as np
    import polars as pl

    from lexchain.tables import add_columns, texts_of, write_table

    if len(table.columns) + named.width > limits.COLUMNS:
        raise LexchainError(
            f"The representation has {named.width:,} columns, and a table holds {limits.COLUMNS:,} in all. Choose a "
            "narrower one, such as --representation ninedim or 'wvtf(min_df=10)', or use lexchain.TextFeatures."
        )
    rows = 0
    with write_table(output, table) as writer, progress.task("Writing features") as advance:
        for frame in table.batches(min(BATCH_ROWS, BATCH_CELLS // named.width)):
            cells, new = np.zeros((len(frame), named.width)), np.ones(len(frame), bool)
            if fitted is not None and fitted_rows is not None:
                kept = slice(*np.searchsorted(fitted_rows, [rows, rows + len(frame)]))
                new[fitted_rows[kept] - rows] = False
                cells[~new] = fitted[kept].tocsr().toarray()
            if new.any():
                cells[new] = named.transform(texts_of(table, frame).take(np.flatnonzero(new))).tocsr().toarray()
            columns = pl.DataFrame(cells.round(6) + 0.0, named.names, orient="row")  # Adding 0 turns -0 into 0.
            writer.write(add_columns(frame, columns, quiet=rows > 0))
            rows += len(frame)
            advance(len(frame))
    return rows
