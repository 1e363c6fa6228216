import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from lexchain import limits
from lexchain.cli import flags, terminal
from lexchain.errors import LexchainError, unknown

if TYPE_CHECKING:
    from rich.text import Text

    from lexchain.tasks.explain.explanation import Explanation, Word

TEXT_SHOWN = 600
NOTES_SHOWN = 30
WORD_WIDTH = 30
BAR_WIDTH = 20


def explain(
    model_file: flags.ModelFile,
    text: Annotated[str, Argument(metavar="TEXT", help="One text, or - to read it from standard input.")],
    top: Annotated[int, Option(min=1, metavar="N", help="The most words to list on each side.")] = 8,
    context: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="The text's context, for a model that uses it.")
    ] = None,
    as_json: flags.Json = False,
    plugins: flags.Plugins = None,
) -> None:
    """Show why a text gets its label: the words for and against, and the runner-up.

    \b
    Examples:
      lexchain explain model.lexchain "My parcel came late, so I want a refund"
      lexchain explain model.lexchain - --json < letter.txt
    """
    from lexchain.tasks.explain import explanation

    model = flags.model(model_file, plugins)
    cells = dict(pair.partition("=")[::2] for pair in context or ())
    for name in cells.keys() - model.headers.context:
        raise unknown("context", name, model.headers.context)
    result = explanation.explain(model, _read_input() if text == "-" else text, cells)
    if as_json:
        terminal.say_json(result.to_dict())
    else:
        _show(result, top, dict(zip(model.labels.classes.tolist(), model.labels.titles, strict=True)))


def _read_input() -> str:
    try:
        return sys.stdin.read(limits.TEXT_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise LexchainError(f"Standard input is not {error.encoding}. Save the text as that.") from error


def _show(result: "Explanation", top: int, titles: dict[Any, str]) -> None:
    from rich.console import Console

    console = Console(file=sys.__stdout__, soft_wrap=True)
    codes: list[Any] = [(f"{titles[one.code]} ({one.probability:.0%})", one) for one in result.codes]
    sides = [
        side
        for title, one in codes or [(titles.get(result.predicted), result)]
        for side in (
            (f"For {title}", "green", one.words_for[:top]),
            (f"Against {title}", "red", one.words_against[:top]),
        )
    ]
    if result.confidence is not None:
        marks = [(span, colour) for _, colour, words in sides[:2] for word in words for span in word.spans]
        console.print(_marked(result.text, marks), end="\n\n")
    terminal.say_table([], _summary(result, titles))
    strongest = max((abs(word.effect) for _, _, words in sides for word in words), default=0)
    width = max((_line(word.word).cell_len for _, _, words in sides for word in words), default=0)
    for side, colour, words in sides:
        if words:
            console.print(_line(f"\n{side}", "bold"))
        for word in words:
            console.print(_bar(word, result.predicted, min(width, WORD_WIDTH), strongest, colour))
    if result.confidence is not None and not strongest and result.decision != "rule":
        terminal.say("\nDeleting any one word changes nothing. The model may know none of them.")
    if result.words_untried:
        terminal.say(f"\nThe text is long, so {result.words_untried:,} of its weaker words were not tried.")
    for name, notes in result.notes.items():
        console.print(_line(f"\nNotes from {name}", "bold"))
        more = [f"and {len(notes) - NOTES_SHOWN:,} more (see --json)"] if notes[NOTES_SHOWN:] else []
        terminal.say("\n".join(f"  {note}" for note in notes[:NOTES_SHOWN] + more))


def _summary(result: "Explanation", titles: dict[Any, str]) -> list[tuple[str, object]]:
    rows: list[tuple[str, object]] = [("label", "none: the text is blank")]
    if result.confidence is not None:
        confidence = f"{result.confidence:.2%}"
        label = titles.get(result.predicted, "no code" if result.predicted is None else result.predicted)
        rows = [("label", label), ("confidence", confidence)]
        rows += [] if result.runner_up is None else [("runner-up", titles[result.runner_up])]
    if result.decision:
        rows.append(("decision", result.decision))
    if result.why:
        rows.append(("why", result.why))
    return rows


def _line(text: str, style: str = "") -> "Text":
    from rich.text import Text

    return Text(terminal.harmless(text), style)


def _marked(text: str, marks: list[tuple[tuple[int, int], str]]) -> "Text":
    """The start of the text, with each span in its colour."""
    marked, at = _line(""), 0
    for (start, end), colour in sorted(marks):
        if end <= TEXT_SHOWN:
            marked += _line(text[at:start]) + _line(text[start:end], f"bold {colour}")
            at = end
    return marked + _line(text[at:TEXT_SHOWN].rstrip() + (" ..." if text[TEXT_SHOWN:].strip() else ""))


def _bar(word: "Word", label: object, width: int, strongest: float, colour: str) -> "Text":
    name = _line(word.word)
    name.truncate(width, overflow="ellipsis", pad=True)
    bar = "#" * round(BAR_WIDTH * abs(word.effect) / strongest)
    line = _line("  ") + name + _line(f"  {word.effect:+7.3f}  ") + _line(bar, colour)
    if word.label_without != label:
        instead = "no code" if word.label_without is None else word.label_without
        line += _line(f"{'':{BAR_WIDTH - len(bar)}}  without it: {instead}")
    line.rstrip()
    return line
