import os
from itertools import groupby
from pathlib import Path
from textwrap import fill
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option, Typer
from typer.core import TyperGroup

from lexchain.cli import flags, terminal

WIDTH = 110


class _Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # typer imports pydantic for any option whose value is not a bool, given or not, which slows a plain
        # listing. For the same reason, --help has a default below.
        if args in ([], ["--json"]):
            self.params = [option for option in self.params if option.name != "files"]
        return super().parse_args(ctx, args)


plugins = Typer(cls=_Group, rich_markup_mode=None, context_settings={"default_map": {"help": False}})


@plugins.callback(invoke_without_command=True)
def _list(context: Context, files: flags.Plugins = None, as_json: flags.Json = False) -> None:
    """List the plugins and presets, start a new plugin, or check one.

    \b
    Examples:
      lexchain plugins
      lexchain plugins new lexchain-endings
      lexchain plugins check endings
    """
    if context.invoked_subcommand:
        return
    from lexchain.registry.catalog import catalog

    records = catalog(flags.registry(files))
    if as_json:
        terminal.say_json(records)
        return
    sections = [
        "\n".join([kind or "broken packages", *map(_paragraph, group)])
        for kind, group in groupby(records, lambda record: record["kind"])
    ]
    terminal.say("\n\n".join(sections))


def _paragraph(record: dict[str, Any]) -> str:
    origin = " ".join(filter(None, [record["package"], record["version"]]))
    settings = [f"{option['name']}={option['default'] or '...'}" for option in record["options"]]
    settings += [f"{slot}={spec}" for slot, spec in record.get("chain", {}).items()]
    lines = [f"Error: {record['error']}" if record["error"] else record["summary"], ", ".join(settings)]
    indent = " " * 6
    wrapped = [
        fill(
            line, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
        )
        for line in lines
        if line
    ]
    return "\n".join([f"  {record['name']}  [{origin}]", *wrapped])


@plugins.command()
def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to fill. The plugin takes its name.")],
    kind: Annotated[
        str,
        Option(
            "--kind", metavar="KIND", help="tokenizer, stemmer, representation, measure, classifier or reliability."
        ),
    ] = "representation",
    source: Annotated[
        Path | None, Option("--plugin", metavar="FILE", help="Package this file's plugin, in place of the template's.")
    ] = None,
) -> None:
    """Start a package with a working plugin in it.

    \b
    Examples:
      lexchain plugins new lexchain-endings
      lexchain plugins new lexchain-frisian --kind stemmer
    """
    from lexchain.registry.scaffold import new_plugin

    made = new_plugin(folder, kind, source)
    terminal.say(
        f"Made the package {made.package}, with the {kind} {made.name!r} in {made.implementation}. Next:\n"
        f"  {terminal.command(['pip', 'install', '-e', os.path.join(os.curdir, folder)])}\n"
        f"  lexchain plugins check {made.name}"
    )


@plugins.command()
def check(
    context: Context,
    spec: Annotated[str, Argument(metavar="NAME", help="A plugin's name, or a spec with options.")],
    kind: Annotated[
        str | None, Option("--kind", metavar="KIND", help="Check only this kind. [default: each with that name]")
    ] = None,
    data: Annotated[
        Path | None, Option(metavar="FILE", help="A small table of texts and labels, in place of the English sample.")
    ] = None,
    files: flags.Plugins = None,
    as_json: flags.Json = False,
) -> None:
    """Check that a plugin keeps its contract. Exits 1 if it does not.

    \b
    Examples:
      lexchain plugins check porter
      lexchain plugins check "endings(letters=2)" --plugin my_file.py
    """
    from dataclasses import asdict

    from lexchain.registry.discovery import output_diverted
    from lexchain.testing import run_checks

    earlier = context.parent.params if context.parent else {}
    texts = labels = None
    if data:
        from lexchain.tables import read_labelled

        rows = read_labelled([data], flags.layout(None, None, None))
        texts, labels = rows.texts, rows.targets.tolist()
    with output_diverted():
        given = [*(earlier.get("files") or ()), *(files or ())]
        results = run_checks(spec, kind, plugins=given, texts=texts, labels=labels)
    if as_json or earlier.get("as_json"):
        terminal.say_json([asdict(result) for result in results])
    else:
        for (kind, name), group in groupby(results, lambda result: (result.kind, result.plugin)):
            terminal.say("\n".join([f"{kind} {name}", *(f"  {result}" for result in group)]))
    if any(result.status == "failed" for result in results):
        raise Exit(1)
