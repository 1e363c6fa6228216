from lexchain.cli import flags, terminal

CLASSES_SHOWN = 12


def info(model_file: flags.ModelFile, as_json: flags.Json = False) -> None:
    """Show a model's chain, classes, promise and versions.

    \b
    Example:
      lexchain info model.lexchain
    """
    from lexchain.gate import wording
    from lexchain.gate.promise import Terms
    from lexchain.model.storage import read_manifest

    manifest = read_manifest(model_file)
    if as_json:
        terminal.say_json(manifest)
        return
    classes = manifest["classes"]
    more = ", ..." if len(classes) > CLASSES_SHOWN else ""
    versions = [f"{package} {version}" for package, version in manifest["versions"].items()]
    terminal.say_table(
        [],
        [
            *manifest["chain"].items(),
            ("trained on", f"{manifest['rows']:,} rows, with seed {manifest['seed']}"),
            ("classes", f"{len(classes):,}: {', '.join(classes[:CLASSES_SHOWN])}{more}"),
            *((role, ", ".join(names)) for role, names in manifest["headers"].items() if names),
            *([("several codes", f"joined by {manifest['separator']}")] if manifest["separator"] else []),
            ("versions", ", ".join([*versions, f"model format {manifest['format_version']}"])),
        ],
    )
    terminal.say()
    if manifest["promise"]:
        terminal.say("\n".join(wording.outlook(Terms(**manifest["promise"]))))
    else:
        terminal.say(
            "Its confidence is a guess. " * manifest["guesses"]
            + "No promise. Train with --max-error, or use sample and certify, to get one."
        )
