from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lexchain.cli import flags, terminal


def certify(
    model_file: flags.ModelFile,
    audit_file: Annotated[Path, Argument(metavar="AUDIT", help="A table from `lexchain sample`, labelled.")],
    max_error: Annotated[str, flags.MAX_ERROR],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL2", help="Where to save the new model.")],
    confidence: flags.Confidence = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    plugins: flags.Plugins = None,
    as_json: flags.Json = False,
) -> None:
    """Turn a labelled sample into a promise for the batch that it was drawn from.

    \b
    Example:
      lexchain certify model.lexchain audit.xlsx --max-error 5% -o certified.lexchain
    """
    from lexchain.gate import wording
    from lexchain.gate.target import Target
    from lexchain.model.storage import read_manifest, save_model
    from lexchain.runtime.files import check_output
    from lexchain.tables import open_table
    from lexchain.tasks import audit

    target = Target.parse(max_error, confidence)
    check_output(output, [model_file, audit_file, *(plugins or ())])
    labelled = open_table(audit_file, flags.layout(None, sheet, encoding), labelled=True).read()
    model = audit.certify(flags.model(model_file, plugins), labelled, target)
    save_model(model, output)
    if as_json:
        terminal.say_json(read_manifest(output))
    elif model.promise:
        terminal.say("\n".join([f"Saved {output}.", *wording.outlook(model.promise.terms)]))
