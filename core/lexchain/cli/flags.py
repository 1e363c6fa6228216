"""The arguments and flags that several commands share."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from lexchain.errors import LexchainError, listed

if TYPE_CHECKING:
    from lexchain.model.model import Model
    from lexchain.registry.registry import Registry
    from lexchain.tables import Layout, Table


def _spec(description: str) -> Any:
    return Option(help=description, metavar="SPEC", show_default=False)


ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model file from `lexchain train`.")]
DataFile = Annotated[
    Path, Argument(metavar="DATA", help="A CSV, TSV, xlsx, Parquet or JSON Lines file, a folder, or -.")
]

Text = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="The text column. Repeat to join several. [default: text, or the model's]"),
]
Label = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="The label column. For several codes, repeat it or give 'code_*'. [default: label]"),
]
Split = Annotated[
    str | None, Option(metavar="SEPARATOR", help="What joins several codes in a cell, such as '|', or none.")
]
Blank = Annotated[
    Literal["skip", "none"] | None, Option(help="none: a blank label means that no code applies. [default: skip]")
]
ContextColumns = Annotated[
    list[str] | None,
    Option("--context", metavar="COLUMN", help="Also learn from this category, number or text. May be repeated."),
]
Weight = Annotated[str | None, Option(metavar="COLUMN", help="How much each row counts in training.")]
Balance = Annotated[bool, Option("--balance", help="Let rare classes count as much as common ones.")]
Codebook = Annotated[
    Path | None, Option(metavar="FILE", help="A table of the codes: code, name, description, examples, parent, always.")
]
Group = Annotated[str | None, Option(metavar="COLUMN", help="Keep rows with one value here on one side of a split.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of an xlsx file.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The file's encoding, where it is misread.")]

Chain = Annotated[str | None, Option(metavar="PRESET|FILE", help="A preset or a TOML chain file. [default: default]")]
Tokenizer = Annotated[str | None, _spec("Such as words or tweet.")]
Stopwords = Annotated[str | None, Option(metavar="LIST|FILE", help="none, english, dutch or a file of words.")]
Stemmer = Annotated[str | None, _spec("Such as porter or 'snowball(language=dutch)'.")]
Representation = Annotated[str | None, _spec("Such as 'wvtf(ngrams=2) + chars'.")]
Measure = Annotated[str | None, _spec("The WordNet similarity measure, such as wup.")]
Classifier = Annotated[str | None, _spec("Such as svm or 'nb(alpha=0.1)'.")]
Reliability = Annotated[str | None, _spec("How confidence is estimated: margin or meta.")]

MAX_ERROR = Option(metavar="SHARE", help="Promise at most this error among accepted rows, such as 0.05 or 5%.")
Confidence = Annotated[str | None, Option(metavar="LEVEL", help="How sure the promise is. [default: 95%]")]

Output = Annotated[
    Path | None, Option("--output", "-o", metavar="OUT", help="The table to write. [default: CSV on standard output]")
]
Report = Annotated[Path | None, Option(metavar="FILE", help="Write an HTML report.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Plugins = Annotated[list[Path] | None, Option("--plugin", metavar="FILE", help="A Python file of plugins to use.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="The seed for every random choice.")]
Json = Annotated[bool, Option("--json", help="Print JSON, for programs.")]


def layout(
    text: list[str] | None,
    sheet: str | None,
    encoding: str | None,
    label: list[str] | None = None,
    group: str | None = None,
    *,
    context: list[str] | None = None,
    weight: str | None = None,
    split: str | None = None,
    blank: str | None = None,
) -> "Layout":
    from lexchain.tables import Layout

    if split == "":
        raise LexchainError("--split needs a separator, such as '|', or none.")
    first, *more = label or ["label"]
    columns = tuple(more), tuple(dict.fromkeys(context or ())), weight
    return Layout(tuple(text or ["text"]), first, group, sheet, encoding, *columns, split, blank == "none")


def layouts_for(
    model: "Model", text: list[str] | None, sheet: str | None, encoding: str | None, label: list[str] | None = None
) -> list["Layout"]:
    """The layouts to try, in order. What the user does not name is as in training, or else the default."""
    headers = model.headers
    texts, labels = (
        ([text] if text else [list(headers.text), None]),
        ([label] if label else [list(headers.label), None]),
    )
    layouts = (layout(t, sheet, encoding, one, context=list(headers.context)) for t in texts for one in labels)
    return list(dict.fromkeys(layouts))


def open_for(model: "Model", path: Path, text: list[str] | None, sheet: str | None, encoding: str | None) -> "Table":
    """A table of texts for a model, with a notice if they are in other columns than in training."""
    from lexchain.data.spelling import fold
    from lexchain.tables import open_table

    first, *others = layouts_for(model, text, sheet, encoding, ["label"])
    table, trained = open_table(path, first, otherwise=others), model.headers.text
    if trained and list(map(fold, trained)) != list(map(fold, table.layout.text)):
        logging.getLogger("lexchain").warning(
            f"The model was trained on the text in {listed(trained)}, and is given {listed(table.layout.text)}."
        )
    return table


def slots(arguments: dict[str, Any]) -> dict[str, str | None]:
    """The slot flags among a command's parsed arguments, `context.params`."""
    from lexchain.registry.chain import SLOTS

    return {slot: arguments.get(slot) for slot in SLOTS}


def registry(plugins: list[Path] | None) -> "Registry":
    from lexchain.registry.registry import Registry

    return Registry.with_plugins(plugins or ())


def model(path: Path, plugins: list[Path] | None) -> "Model":
    from lexchain.model.storage import load_model

    return load_model(path, registry(plugins))
