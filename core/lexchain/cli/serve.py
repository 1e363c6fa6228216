import re
from typing import Annotated

from typer import Option

from lexchain.cli import flags, terminal
from lexchain.errors import LexchainError
from lexchain.web.serving.settings import Settings

TOKEN_VARIABLE = "LEXCHAIN_TOKEN"


def serve(
    model_file: flags.ModelFile,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="The port, or 0 for any free one.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, Option(metavar="SECRET", envvar=TOKEN_VARIABLE, help="Ask clients for this bearer token.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Without a token, also answer to this host name. May be repeated."),
    ] = None,
    workers: Annotated[int, Option(min=1, max=60, metavar="N", help="Processes, each with its own copy.")] = 1,
    window: Annotated[
        int, Option(min=100, max=20_000, metavar="N", help="Judge drift on so many of the latest distinct texts.")
    ] = Settings.window,
    queue: Annotated[
        int, Option(min=1, metavar="N", help="Answer 503 while so many texts wait for a worker.")
    ] = Settings.queue,
    max_wait: Annotated[
        float, Option(min=0.1, metavar="SECONDS", help="Answer 503 to a request that has waited this long.")
    ] = Settings.max_wait,
    plugins: flags.Plugins = None,
) -> None:
    """Answer HTTP requests with a model, as `predict` would.

    POST /predict takes {"texts": [...]} and gives {"results": [...]}. There are also POST /explain, GET /health,
    /info, /metrics and /openapi.json, and a page at / for trying a text. Replace the file to swap the model.

    \b
    Examples:
      lexchain serve model.lexchain
      lexchain serve model.lexchain --host 0.0.0.0 --workers 4   (with LEXCHAIN_TOKEN set)
    """
    from lexchain.web import running
    from lexchain.web.serving import workers as serving

    if token is not None and not re.fullmatch("[!-~]+", token):
        raise LexchainError("The token must be ASCII letters, digits or signs, with no spaces.")
    listener = running.listen(host, port)
    if not listener.is_loopback and not token:
        listener.socket.close()
        raise LexchainError(
            f"Other machines can reach {host}, so clients need a token. Set {TOKEN_VARIABLE} to a long random secret."
        )
    hosts = ("*",) if token else (*listener.names, *(allow_host or ()))
    settings = Settings(model_file, tuple(plugins or ()), token or "", hosts, workers, window, queue, max_wait)
    serving.serve(settings, listener, lambda: terminal.say(f"Ready at {listener.url}"), terminal.tell)
