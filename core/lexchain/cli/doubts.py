from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from lexchain.cli import flags, terminal
from lexchain.cli.terminal import percent

SHOWN = 10


def doubts(
    context: Context,
    data: flags.DataFile,
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="The worksheet to write. Best as xlsx.")],
    coder: Annotated[str | None, Option(metavar="COLUMN", help="Who labelled each row.")] = None,
    text: flags.Text = None,
    label: flags.Label = None,
    split: flags.Split = None,
    blank: flags.Blank = None,
    codebook: flags.Codebook = None,
    columns: flags.ContextColumns = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    chain: flags.Chain = None,
    encoder: Annotated[str | None, Option(metavar="NAME", help="Add this pretrained encoder.")] = None,
    tokenizer: flags.Tokenizer = None,
    stopwords: flags.Stopwords = None,
    stemmer: flags.Stemmer = None,
    representation: flags.Representation = None,
    measure: flags.Measure = None,
    classifier: flags.Classifier = None,
    plugins: flags.Plugins = None,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
) -> None:
    """Rank labelled rows by how likely their label is wrong, as a worksheet to correct.

    \b
    Examples:
      lexchain doubts labelled.csv -o doubts.xlsx
      lexchain doubts survey.xlsx --text answer --label code --coder initials -o doubts.xlsx
    """
    import numpy as np

    from lexchain.errors import LexchainError
    from lexchain.registry.chain import chain_files
    from lexchain.runtime.files import check_output
    from lexchain.tables import check_format, read_codebook, read_labelled, write_table
    from lexchain.tables.labelcells import label_columns, row_values
    from lexchain.tables.labelled import cells_of, open_labelled
    from lexchain.tasks.doubts import DEFAULTS, find_doubts, summarise
    from lexchain.tasks.doubts.worksheet import worksheet
    from lexchain.tasks.search import plan_chain

    if "-" in (str(data), str(output)):
        raise LexchainError("doubts reads its table twice and prints a summary, so DATA and OUT must be files.")
    check_format(output)
    registry = flags.registry(plugins)
    resolved = plan_chain(registry, chain, flags.slots(context.params), DEFAULTS, encoder=encoder, seed=seed)
    files = resolved.files(registry)
    check_output(output, [data, codebook, *chain_files(registry, [chain]), *(plugins or ()), *files])
    if output.exists():
        raise LexchainError(f"{output} exists, and may hold corrections. Delete it, or choose another output name.")
    layout = flags.layout(text, sheet, encoding, label, context=columns, split=split, blank=blank)
    table = open_labelled(data, layout, ())
    coders = np.array(cells_of(table, coder), object) if coder else None
    rows = read_labelled([data], layout, book=read_codebook(codebook, encoding) if codebook else None)
    found = find_doubts(resolved, registry, rows, seed, None if coders is None else coders[rows.places])
    names = label_columns(table)
    values = row_values(list(names.values()), [cells_of(table, name) for name in names])
    choices = {} if rows.labels.several else {next(iter(names)): [*rows.labels.spelled, "?"]}
    with write_table(output, table, choices=choices) as writer:
        writer.write(worksheet(found, table.read(), np.array([value != "" for value in values])))
    if as_json:
        terminal.say_json(summarise(found))
    else:
        _show(summarise(found))
    terminal.tell(
        f"Wrote {output}, most doubtful first. Correct its labels from the top, and give it to `lexchain train`. "
        "Labels that were checked against a model back no promise: for one, use `sample` and `certify`."
    )


def _show(summary: dict[str, Any]) -> None:
    terminal.say(
        f"About {summary['likely_wrong']:,} of {summary['rows']:,} labels ({percent(summary['likely_wrong_share'])}) "
        "seem wrong. This estimate counts the model's own surest mistakes too, and misses those that all coders share."
    )
    if pairs := summary["mixed_up"][:SHOWN]:
        named = (zip(pair["labels"], pair["names"], strict=True) for pair in pairs)
        sides = ([code if name in ("", code) else f"{code} {name}" for code, name in both] for both in named)
        terminal.say()
        lines = ([*both, f"{pair['texts']:,}"] for both, pair in zip(sides, pairs, strict=True))
        terminal.say_table(["Often mixed up", "With", "Texts, about"], lines, text_columns=2)
    if "coders" in summary:
        _show_coders(summary)


def _show_coders(summary: dict[str, Any]) -> None:
    terminal.say()
    terminal.say_table(
        ["Coder", "Texts", "Differs from the model", "95% interval", "Seems wrong"],
        (
            [c["coder"], f"{c['texts']:,}", percent(c["disagreement"]), f"{percent(c['low'])} to {percent(c['high'])}"]
            + [percent(c["likely_wrong_share"])]
            for c in summary["coders"]
        ),
    )
    terminal.say()
    if not summary["agreement"]:
        terminal.say("Agreement between coders needs texts that two of them labelled, with more than one code in all.")
        return
    pairs = summary["pairs_of_coders"][:SHOWN] if len(summary["coders"]) > 2 else []
    rows = [("All coders", summary["agreement"]), *((" and ".join(pair["coders"]), pair) for pair in pairs)]
    terminal.say_table(
        ["Agreement", "Shared texts", "Krippendorff's alpha", "95% interval"],
        ([who, f"{a['texts']:,}", f"{a['alpha']:.2f}", f"{a['low']:.2f} to {a['high']:.2f}"] for who, a in rows),
    )
