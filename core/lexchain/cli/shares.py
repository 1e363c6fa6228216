from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from lexchain.cli import flags, terminal
from lexchain.cli.terminal import percent

if TYPE_CHECKING:
    from lexchain.tasks.shares import Shares

CODES_SHOWN = 25
DIFFERENCES_SHOWN = 15


def shares(
    model_file: flags.ModelFile,
    batch: Annotated[Path, Argument(metavar="BATCH", help="The table of texts to count.")],
    audit: Annotated[
        Path | None, Option("--audit", metavar="AUDIT", help="The batch's table from `lexchain sample`, labelled.")
    ] = None,
    weight: Annotated[str | None, Option(metavar="COLUMN", help="Each row's survey weight.")] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Also count each value of this column apart, and compare them.")
    ] = None,
    population: Annotated[
        bool, Option("--population", help="Give intervals for the population that the batch is a random sample of.")
    ] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="OUT", help="Write every share as a table.")
    ] = None,
    report: flags.Report = None,
    text: flags.Text = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    plugins: flags.Plugins = None,
    as_json: flags.Json = False,
) -> None:
    """Say how common each code is, with a model's counts corrected by a labelled sample.

    \b
    Examples:
      lexchain shares model.lexchain new.csv --audit audit.xlsx
      lexchain shares model.lexchain new.csv --audit audit.xlsx --weight weight --by wave --report shares.html
    """
    from lexchain.runtime.files import check_output
    from lexchain.tables import Layout, all_texts, check_format, open_table, write_table
    from lexchain.tables.cells import as_cells
    from lexchain.tasks.shares import count_batch

    check_format(output)
    inputs = [model_file, batch, audit, *(plugins or ())]
    for path, others in ((output, inputs), (report, [*inputs, output])):
        if path:
            check_output(path, others)
    model = flags.model(model_file, plugins)
    table = flags.open_for(model, batch, text, sheet, encoding)
    # Weights as stored, not as rounded for show.
    weights = [c for frame in table.batches() for c in as_cells(frame[table.column(weight)])] if weight else None
    groups = [c for frame in table.batches() for c in table.cells(frame, by)] if by else None
    labelled = open_table(audit, Layout(), labelled=True).read() if audit else None
    found = count_batch(model, all_texts(table), labelled, weights=weights, by=groups, population=population)
    if output:
        with write_table(output, table) as writer:
            writer.write(found.to_frame())
    if report:
        from lexchain.reports.shares import write_shares_report

        write_shares_report(report, found, batch.name, by or "")
    if as_json:
        terminal.say_json(found.to_dict())
    elif str(output) != "-":
        _show(found, by or "")
    if found.about == "uncorrected":
        terminal.tell("The counts are uncorrected. Draw rows with `lexchain sample`, label them, and give --audit.")


def _show(found: "Shares", by: str) -> None:
    terminal.say(found.statement)
    is_corrected = found.about != "uncorrected"
    for level in [*found.levels, None]:
        rows = found.part(level).to_dicts()
        headers = ["Share", "95% interval", "Model's count"] if is_corrected else ["Uncorrected share"]
        cells = [[_named(row), percent(row["share"])] for row in rows[:CODES_SHOWN]]
        for line, row in zip(cells, rows, strict=False):
            line += (
                [f"{percent(row['low'])} to {percent(row['high'])}", percent(row["counted"])] if is_corrected else []
            )
        terminal.say()
        terminal.say_table([f"Total at level {level}" if level else "Code", *headers], cells)
        if len(rows) > CODES_SHOWN:
            terminal.say(f"... and {len(rows) - CODES_SHOWN:,} more. -o, --report and --json list every one.")
    if found.groups:
        terminal.say()
        sizes = ([group, f"{rows:,}", f"{audited:,}"] for group, (rows, audited) in found.groups.items())
        terminal.say_table([by, "Answers", "Labelled"], sizes)
    if found.pairs:
        _show_differences(found, is_corrected)


def _show_differences(found: "Shares", is_corrected: bool) -> None:
    rows = found.differences().head(DIFFERENCES_SHOWN).to_dicts()
    cells = [[_named(row), _short(row["group"]), _short(row["versus"]), f"{100 * row['share']:+z.1f}"] for row in rows]
    for line, row in zip(cells, rows, strict=True) if is_corrected else ():
        line += [f"{100 * row['low']:+z.1f} to {100 * row['high']:+z.1f}", "yes" if row["clear"] else "no"]
    terminal.say()
    headers = ["Largest differences", "In", "Less", "Points", *["95% interval", "Clear of 0"] * is_corrected]
    terminal.say_table(headers, cells, text_columns=3)
    terminal.say("-o, --report and --json give each group's shares, and every difference.")


def _short(group: str) -> str:
    return group if len(group) <= 24 else group[:21] + "..."


def _named(row: dict[str, Any]) -> str:
    return f"{row['label']} {row['name'] or ''}".strip()
