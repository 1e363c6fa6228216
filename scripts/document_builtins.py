"""Write docs/builtins.md from the docstrings and typed fields of the built-in plugins."""

from itertools import groupby
from pathlib import Path
from typing import Any

from lexchain.catalog import catalog
from lexchain.hookspecs import HOOKS
from lexchain.registry import Registry

HEAD = """# Built-in plugins and presets

Give a plugin to its slot as a spec, such as `--classifier "nb(alpha=0.1)"`, and a preset to `--chain`.
`lexchain plugins` lists these with whatever else is installed.

`python scripts/document_builtins.py` writes this page from the code."""


def page() -> str:
    records = [record for record in catalog(Registry()) if record["package"] == "lexchain"]
    parts = [HEAD]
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


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs" / "builtins.md").write_text(page(), "utf-8")
