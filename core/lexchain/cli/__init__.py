"""The command line: a file per verb.

A verb's module imports the engine inside its function, so that `--help` starts at once.
"""

import gc
import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from lexchain.cli import terminal
from lexchain.cli.parsing import Command
from lexchain.cli.verbs import VERBS
from lexchain.errors import LexchainError
from lexchain.runtime import progress

INTERRUPTED = 130


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"lexchain {version('lexchain')}")
        raise typer.Exit


def _lexchain(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Learn to label texts from a labelled table, and say which answers to check by hand.

    \b
    Examples:
      lexchain train labelled.csv -o model.lexchain
      lexchain predict model.lexchain new.csv -o coded.csv
      lexchain evaluate model.lexchain test.csv
    """


def build_app(verbs: Sequence[str] = VERBS) -> typer.Typer:
    app = typer.Typer(
        callback=_lexchain,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={
            "help_option_names": ["-h", "--help"],
            "max_content_width": 110,
            "default_map": {"help": False},  # Without a default, typer imports pydantic to check --help.
        },
    )
    for verb in verbs:
        command = getattr(import_module(f"{__name__}.{verb}"), verb)
        if isinstance(command, typer.Typer):
            for subcommand in command.registered_commands:
                subcommand.cls = Command
            app.add_typer(command, name=verb)
        else:
            app.command(verb, cls=Command)(_with_prints_diverted(command))
    return app


def _with_prints_diverted(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def diverted(**arguments: Any) -> None:
        with redirect_stdout(sys.stderr):
            command(**arguments)

    return diverted


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    app = build_app([verb for verb in VERBS if verb in arguments[:1]] or VERBS)
    log, notices = logging.getLogger("lexchain"), terminal.Notices()
    log.addHandler(notices)
    shown = progress.display.set(terminal.progress_bar if sys.stderr.isatty() else None)
    try:
        app(list(arguments), prog_name="lexchain")
    except SystemExit as end:
        return int(end.code or 0)
    except BrokenPipeError:
        raise
    except (LexchainError, OSError) as error:
        terminal.tell(f"Error: {error}")
        return 2
    except MemoryError:
        terminal.tell("Error: out of memory. Use fewer rows, or fewer features (min_df), or a larger machine.")
        return 2
    finally:
        log.removeHandler(notices)
        progress.display.reset(shown)
    return 0


def _interrupt_on_termination() -> list[int]:
    """Let `kill` or a closed terminal unwind as Ctrl-C does, which removes temporary files. Lists the signals."""
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # A second one would cut the clearing up short.
            raise KeyboardInterrupt

    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, interrupt)
    return received


def main() -> None:
    # Imports make many lasting objects and little garbage, so frequent collection only slows the start.
    gc.set_threshold(200_000)
    # pydantic would read every package's entry points, which takes time and fails on a damaged file.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    for stream in (sys.stdout, sys.stderr):
        # Windows would write a file or a pipe in its local code page.
        stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    received = _interrupt_on_termination()
    try:
        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    except BrokenPipeError:
        code = 1
    if code == INTERRUPTED:
        gc.collect()  # Closes the generators that the interruption left behind, and so their files.
        # An ordinary exit would wait for the fits that other threads are running.
        os._exit(128 + received[0] if received else code)
    try:
        sys.stdout.flush()
    except OSError:  # What a closed pipe or a full disk did not take would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = code or 1
    gc.freeze()
    sys.exit(code)
