"""What a server is started with. docs/guides/serving.md lists the limits for users."""

from dataclasses import dataclass
from pathlib import Path

BODY_BYTES = 8 * 2**20
REQUEST_TEXTS = 10_000
#: Texts x the labels or codes that `top` and `wide` ask for.
REQUEST_ANSWERS = 500_000
EXPLAINED_TEXTS = 100
EXPLAINED_CHARACTERS = 100_000
SECONDS_TO_FINISH = 25


@dataclass(frozen=True)
class Settings:
    model_file: Path
    plugins: tuple[Path, ...] = ()
    token: str = ""
    hosts: tuple[str, ...] = ()
    workers: int = 1
    #: The texts that drift is judged on.
    window: int = 1_000
    #: The texts that may wait in each worker, and for how many seconds.
    queue: int = 50_000
    max_wait: float = 5.0
