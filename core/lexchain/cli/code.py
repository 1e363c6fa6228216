from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lexchain.cli import flags, terminal

PORT, SPARE_PORTS = 8750, 20


def code(
    answers: Annotated[Path, Argument(metavar="ANSWERS", help="The table of answers to code. It is never changed.")],
    path: Annotated[
        Path, Option("--project", metavar="FILE", help="The file that keeps the work. If it exists, coding goes on.")
    ],
    codebook: flags.Codebook = None,
    labelled: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A coded earlier wave to learn from. May be repeated.")
    ] = None,
    max_error: Annotated[
        str | None, Option(metavar="SHARE", help="The most errors among the model's rows. [default: 5%]")
    ] = None,
    confidence: flags.Confidence = None,
    text: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="The column of answers. Repeat to join several. [default: text]"),
    ] = None,
    context: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Show this beside an answer, and learn from it. May be repeated."),
    ] = None,
    label: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="The codes in a --labelled file. [default: label, or code]")
    ] = None,
    split: Annotated[
        str | None, Option(metavar="SEPARATOR", help="Allow several codes for an answer, joined by this, such as '|'.")
    ] = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    chain: flags.Chain = None,
    encoder: Annotated[str | None, Option(metavar="NAME", help="Add this pretrained encoder.")] = None,
    plugins: flags.Plugins = None,
    seed: Annotated[
        int | None, Option(min=0, max=2**32 - 1, metavar="N", help="The seed for every random choice. [default: 0]")
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 opens the page to a team on your network.")
    ] = "127.0.0.1",
    port: Annotated[int | None, Option(metavar="N", help=f"[default: {PORT}, or the next that is free]")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Code a file of answers in the browser, with the fewest decisions by people.

    It learns as people code, audits itself, and says when they can stop. Run it again to go on.

    \b
    Examples:
      lexchain code answers.xlsx --codebook codes.xlsx --project wave1.coding --max-error 5%
      lexchain code survey.xlsx --text Q7 --context question --split "|" --project wave1.coding
      lexchain code wave2.xlsx --labelled wave1.xlsx --project wave2.coding --host 0.0.0.0
    """
    import secrets
    import threading
    import webbrowser

    from lexchain.tasks.coding import Project
    from lexchain.web import running
    from lexchain.web.coding import coding_app, link_to

    listener = running.listen(host, PORT, or_next=SPARE_PORTS) if port is None else running.listen(host, port)
    with (
        listener.socket,
        Project.start(
            path,
            answers,
            codebook=codebook,
            labelled=labelled,
            text=text,
            context=context,
            label=label,
            split=split,
            max_error=max_error,
            confidence=confidence,
            chain=chain,
            encoder=encoder,
            seed=seed,
            sheet=sheet,
            encoding=encoding,
            plugins=plugins,
            background=True,
        ) as project,
    ):
        status, link = project.status(), link_to(project, listener)
        terminal.say(
            f"{path}: {status.rows:,} rows, {status.answers:,} distinct answers, {status.decisions:,} decisions."
        )
        terminal.say(f"\n  {link}\n")
        if not listener.is_loopback:
            terminal.say("Anyone with this link can read and code the answers, and the traffic is not encrypted.")
        terminal.say("Keep this window open while people code. Ctrl-C stops, and the same command goes on.")
        # Other users of this computer can read a browser's command line, so its link works only once.
        if ticket := "" if no_browser else secrets.token_urlsafe():
            threading.Thread(target=webbrowser.open, args=[link_to(project, listener, ticket)], daemon=True).start()
        running.run(coding_app(project, listener, ticket), listener)
        terminal.say(f"Stopped. {project.status().decisions:,} decisions are saved in {path}.")
