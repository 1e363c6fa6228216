from pathlib import Path
from typing import Annotated

from typer import Context, Option

from lexchain.cli import flags, terminal


def train(
    context: Context,
    data: flags.DataFiles,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="Where to save the model.")],
    text: flags.Text = None,
    label: flags.Label = "label",
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    chain: flags.Chain = None,
    tokenizer: flags.Tokenizer = None,
    stopwords: flags.Stopwords = None,
    stemmer: flags.Stemmer = None,
    representation: flags.Representation = None,
    measure: flags.Measure = None,
    classifier: flags.Classifier = None,
    reliability: flags.Reliability = None,
    plugins: flags.Plugins = None,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
) -> None:
    """Fit a chain to labelled texts, and save the model.

    \b
    Examples:
      lexchain train labelled.csv -o model.lexchain
      lexchain train survey.xlsx --text answer --label code -o model.lexchain
      lexchain train labelled.csv --stemmer porter --classifier "nb(alpha=0.1)" -o model.lexchain
    """
    from lexchain import fitting
    from lexchain.chain import Chain
    from lexchain.files import check_output
    from lexchain.storage import read_manifest, save_model
    from lexchain.tables import read_labelled

    registry = flags.registry(plugins)
    resolved = Chain.resolve(registry, chain, flags.slots(context.params))
    check_output(output, [*data, *(plugins or ()), Path(resolved.stopwords), Path(chain or "default")])
    rows = read_labelled(data, flags.layout(text, sheet, encoding, label))
    model = fitting.train(resolved, registry, rows.texts, rows.labels, seed)
    save_model(model, output)
    if as_json:
        terminal.say_json(read_manifest(output))
    else:
        terminal.say(f"Trained on {model.rows:,} rows in {len(model.classes):,} classes. Saved {output}.")
