from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from lexchain.cli import flags, terminal
from lexchain.errors import LexchainError


def train(
    context: Context,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="Where to save the model.")],
    data: Annotated[
        list[Path] | None, Argument(metavar="DATA...", help="Tables of texts and labels. A code book needs none.")
    ] = None,
    max_error: Annotated[str | None, flags.MAX_ERROR] = None,
    confidence: flags.Confidence = None,
    calibration: Annotated[
        Path | None, Option(metavar="FILE", help="Labelled rows to back the promise, by an exact test.")
    ] = None,
    group: flags.Group = None,
    text: flags.Text = None,
    label: flags.Label = None,
    split: flags.Split = None,
    blank: flags.Blank = None,
    codebook: flags.Codebook = None,
    unlabelled: Annotated[Path | None, Option(metavar="FILE", help="Uncoded texts to learn from too.")] = None,
    columns: flags.ContextColumns = None,
    weight: flags.Weight = None,
    balance: flags.Balance = False,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    chain: flags.Chain = None,
    effort: Annotated[
        str | None, Option(metavar="LEVEL", help="For --chain auto: low, medium or high. [default: medium]")
    ] = None,
    encoder: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Add this pretrained encoder. --chain auto tries several, or picks them: auto."),
    ] = None,
    also: Annotated[
        list[str] | None, Option(metavar="PRESET|FILE", help="For --chain auto: also try this chain.")
    ] = None,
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
      lexchain train labelled.csv --max-error 5% -o model.lexchain
      lexchain train labelled.csv --chain auto -o model.lexchain
      lexchain train survey.xlsx --text answer --label code -o model.lexchain
      lexchain train survey.xlsx --label codes --split "|" --context question -o model.lexchain
      lexchain train --codebook codes.xlsx --unlabelled answers.xlsx -o model.lexchain
      lexchain train labelled.csv --stemmer porter --classifier "nb(alpha=0.1)" -o model.lexchain
    """
    from lexchain.gate import wording
    from lexchain.gate.target import Target
    from lexchain.model import fitting
    from lexchain.model.storage import read_manifest, save_model
    from lexchain.registry.chain import chain_files
    from lexchain.runtime.files import check_output
    from lexchain.tables import all_texts, open_table, read_codebook, read_labelled
    from lexchain.tasks.doubts.advice import advice
    from lexchain.tasks.search import Search, plan_chain
    from lexchain.tasks.train import GUESS, train_model

    if not (data := data or []) and not codebook:
        raise LexchainError("Give DATA, a table of texts and labels, or a --codebook to start from.")
    target = Target.if_given(max_error, confidence)
    registry = flags.registry(plugins)
    slots, defaults = flags.slots(context.params), fitting.chain_defaults(target)
    resolved = plan_chain(
        registry,
        chain,
        slots,
        defaults,
        effort=effort,
        encoder=encoder,
        also=also,
        seed=seed,
    )
    files = resolved.files(registry)
    check_output(
        output,
        [
            *data,
            calibration,
            codebook,
            unlabelled,
            *chain_files(registry, [chain, *(also or ())]),
            *(plugins or ()),
            *files,
        ],
    )
    layout = flags.layout(text, sheet, encoding, label, group, context=columns, weight=weight, split=split, blank=blank)
    rows = read_labelled(data, layout, book=read_codebook(codebook, encoding) if codebook else None)
    model = train_model(
        resolved,
        registry,
        rows,
        seed,
        target=target,
        calibration=read_labelled([calibration], replace(layout, weight=None), like=rows.labels)
        if calibration
        else None,
        unlabelled=all_texts(open_table(unlabelled, layout)) if unlabelled else None,
        class_weight="balanced" if balance else None,
    )
    save_model(model, output)
    choice = resolved.choice if isinstance(resolved, Search) else None
    if as_json:
        terminal.say_json(read_manifest(output) | ({"search": choice.to_dict()} if choice else {}))
    else:
        if choice:
            terminal.say(choice.to_toml())
        kind = "codes, several to a row" if model.labels.several else "classes"
        terminal.say(f"Trained on {model.rows:,} rows in {len(model.labels):,} {kind}. Saved {output}.")
        if model.guesses and not model.promise:
            terminal.say(GUESS)
        if model.promise:
            terminal.say("\n".join(wording.outlook(model.promise.terms)))
            if hint := advice(model, rows):
                terminal.say(hint)
