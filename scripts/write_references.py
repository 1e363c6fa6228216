"""Write the references of the commands, the Python API and the built-ins, from the code."""

import inspect
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from typer.main import get_command

import lexchain
from lexchain.cli import build_app
from lexchain.contracts.hookspecs import HOOKS
from lexchain.registry.catalog import catalog
from lexchain.registry.registry import Registry

WRITTEN = "`python scripts/write_references.py` writes this page from the code."
HEAD = """# Built-in plugins and presets

Give a plugin to its slot as a spec, such as `--classifier "nb(alpha=0.1)"`, and a preset to `--chain`.
`lexchain plugins` lists these with whatever else is installed."""


def builtins() -> str:
    records = [record for record in catalog(Registry()) if record["package"] == "lexchain"]
    parts = [HEAD, WRITTEN]
    for kind, group in groupby(records, lambda record: record["kind"]):
        parts += [f"## {HOOKS[kind].removeprefix('lexchain_').title()}", *map(section, group)]
    return "\n\n".join(parts) + "\n"


def section(record: dict[str, Any]) -> str:
    if record["error"]:
        raise RuntimeError(record["error"])
    options = [
        (code(o["name"]), o["type"], code(o["default"]) if o["default"] else "required", prose(o["help"]))
        for o in record["options"]
    ]
    slots = [(slot, code(spec)) for slot, spec in record.get("chain", {}).items()]
    parts = [
        f"### {code(record['name'])}",
        prose(record["summary"]),
        prose(record["details"]),
        table(("Option", "Type", "Default", "Meaning"), options),
        table(("Slot", "Spec"), slots),
    ]
    return "\n\n".join(filter(None, parts))


def table(headers: tuple[str, ...], rows: list[Any]) -> str:
    lines = [headers, ["---"] * len(headers), *rows] if rows else []
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def code(text: str) -> str:
    return f"`{text}`"


def prose(text: str) -> str:
    return text.replace("*", r"\*").replace("<", "&lt;")


def commands() -> str:
    intro = "Bad input exits with code 2, and drift in `predict` with code 3."
    return (
        "\n\n".join(["# Commands", f"{intro} {WRITTEN}", *command_sections(get_command(build_app()), "lexchain")])
        + "\n"
    )


def command_sections(command: Any, name: str) -> Iterator[str]:
    text, _, examples = inspect.cleandoc(command.help or "").partition("\b")
    given = [one for one in command.params if one.name != "help"]
    names = [" ".join(filter(None, [", ".join(o for o in one.opts if o[0] == "-"), one.metavar])) for one in given]
    rows = [(code(flag), prose(one.help or "") + default_of(one)) for flag, one in zip(names, given, strict=True)]
    lines = "\n".join(line.strip() for line in examples.strip().splitlines()[1:])
    parts = [
        f"## {code(name)}",
        prose(text.strip()),
        lines and f"```text\n{lines}\n```",
        table(("Argument", "Meaning"), rows),
    ]
    yield from filter(None, parts)
    for verb, inner in getattr(command, "commands", {}).items():
        yield from command_sections(inner, f"{name} {verb}")


def default_of(parameter: Any) -> str:
    return f" [default: {parameter.default}]" if type(parameter.default) in (int, float, str) else ""


def python() -> str:
    parts = ["# Python API", f"Import these from `lexchain`. Notices go to the logger `lexchain`. {WRITTEN}"]
    for name in lexchain.__all__:
        parts += described(f"## `{name}`", name, owner := getattr(lexchain, name))
        ours = [base for base in getattr(owner, "__mro__", ()) if base.__module__.startswith("lexchain")]
        for member in dict.fromkeys(member for base in reversed(ours) for member in vars(base)):
            if not member.startswith(("_", "set_")):
                parts += described(f"### `{name}.{member}`", member, getattr(owner, member))
    return "\n\n".join(filter(None, parts)) + "\n"


def described(heading: str, name: str, thing: Any) -> list[str]:
    call = ""
    if callable(thing) and thing is not lexchain.LexchainError:
        given = [one.replace(annotation=one.empty) for one in inspect.signature(thing).parameters.values()]
        call = f"`{name}{inspect.Signature([one for one in given if one.name != 'self'])}`"
    return [heading, call, prose(inspect.cleandoc(thing.__doc__ or ""))]


PAGES = {page.__name__: page for page in (commands, python, builtins)}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (Path(__file__).parents[1] / "docs" / "reference" / f"{name}.md").write_text(page(), "utf-8")
