import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from lexchain.cli import flags, terminal

if TYPE_CHECKING:
    from lexchain.tasks.coding import Project

project = Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="""See how far a coding project is, code it in Excel, or export it.

    \b
    Examples:
      lexchain project status wave1.coding
      lexchain project sheet wave1.coding --coder A -o a.xlsx
      lexchain project collect wave1.coding a.xlsx
      lexchain project export wave1.coding -o coded.xlsx --report audit.html
    """,
)

ProjectFile = Annotated[Path, Argument(metavar="FILE", help="A project from `lexchain code`.")]
Coder = Annotated[str | None, Option(metavar="NAME", help="Who codes the sheet. No two coders get the same answer.")]


@project.command()
def status(file: ProjectFile, as_json: flags.Json = False) -> None:
    """Show the decisions made, and an estimate of those to come.

    \b
    Example:
      lexchain project status wave1.coding
    """
    with _opened(file) as opened:
        found = opened.status()
    if as_json:
        return terminal.say_json(asdict(found))
    figures = {
        "Rows": found.rows,
        "Distinct answers": found.answers,
        "Decisions": found.decisions,
        **{f"Decisions by {coder}": count for coder, count in found.coders.items() if coder},
        **{f"Tasks out with {coder or 'a coder'}": count for coder, count in found.held.items()},
        "Rows coded by people": found.person_rows,
        "Rows coded by rule, or blank": found.rule_rows,
        "Rows coded by the model" if found.done else "Rows left": found.model_rows,
        **({"Random answers audited": found.audit.checked} if found.audit else {}),
    }
    terminal.say_table([], [(name, f"{count:,}") for name, count in figures.items()])
    terminal.say(found.message)


@project.command()
def sheet(
    file: ProjectFile,
    output: Annotated[Path, Option("--output", "-o", metavar="SHEET", help="The table to write. Best as xlsx.")],
    rows: Annotated[int, Option("--rows", "-n", min=1, metavar="N", help="The most answers to hand out.")] = 200,
    coder: Coder = None,
    plugins: flags.Plugins = None,
) -> None:
    """Write the next answers to code as a table, with drop-downs.

    \b
    Example:
      lexchain project sheet wave1.coding --coder A -n 300 -o a.xlsx
    """
    from lexchain.tables.labelcells import NO_CODE

    with _opened(file, plugins) as opened:
        count, found, has_several = opened.sheet(output, rows, coder or ""), opened.status(), opened.several
    if not count:
        why = found.message if found.done else "Other coders hold all that is left."
        return terminal.tell(f"There is nothing to hand out, so {output} was not written. {why}")
    several = f"Put more codes in the next columns, and write {NO_CODE} for none. " * has_several
    terminal.tell(
        f"Wrote {count:,} answer(s) to {output}. Fill in `code`, with ? where an answer cannot be coded. {several}"
        f"Then run:\n  {terminal.command(['lexchain', 'project', 'collect', file, output])}"
    )


@project.command()
def collect(
    file: ProjectFile,
    sheets: Annotated[list[Path], Argument(metavar="SHEET...", help="Tables from `project sheet`, with codes.")],
    coder: Coder = None,
    as_json: flags.Json = False,
) -> None:
    """Take sheets back, in any order and whole or half done. Blank rows are freed for anyone.

    \b
    Example:
      lexchain project collect wave1.coding a.xlsx b.xlsx
    """
    with _opened(file) as opened:
        counts = {}
        for path in sheets:
            counts[str(path)] = asdict(got := opened.collect(path, coder))
            if not as_json:
                terminal.say(f"{path}: {got.new:,} new decision(s), {got.known:,} in already, {got.blank:,} blank.")
        found = opened.status()
    if as_json:
        terminal.say_json({"sheets": counts, "status": asdict(found)})
    else:
        terminal.say(found.message)


@project.command()
def export(
    file: ProjectFile,
    output: flags.Output = None,
    report: flags.Report = None,
    model: Annotated[Path | None, Option(metavar="FILE", help="Also save a model for the next wave.")] = None,
    plugins: flags.Plugins = None,
) -> None:
    """Write every row with its code and who gave it.

    \b
    Example:
      lexchain project export wave1.coding -o coded.xlsx --report audit.html --model wave1.lexchain
    """
    from lexchain.errors import LexchainError
    from lexchain.reports.audit import write_audit_report
    from lexchain.runtime.files import check_output

    outputs = [path for path in (output, report, model) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise LexchainError("The table, the report and the model each need a name of their own.")
    for path in outputs:
        check_output(path, [file, *(plugins or ())])
    with _opened(file, plugins) as opened:
        found = opened.status()
        opened.export(output)
        if report:
            write_audit_report(opened, report)
        if model:
            opened.save_model(model)
    unfinished = "The project is not done. No promise covers the rows whose `decision` is `review`. "
    terminal.tell(f"Wrote {found.rows:,} rows. {unfinished * (not found.done)}{found.message}")


@contextmanager
def _opened(file: Path, plugins: list[Path] | None = None) -> Iterator["Project"]:
    from lexchain.tasks.coding import Project

    with redirect_stdout(sys.stderr), Project.open(file, plugins=plugins) as opened:
        yield opened
