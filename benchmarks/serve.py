"""`lexchain serve` under wrk, beside FastAPI around fastText and around scikit-learn.

Writes docs/benchmarks/serving.md. Needs the extra `bench` and wrk. All traffic stays on 127.0.0.1.
"""

import random
import tempfile
from pathlib import Path

from common import markdown_table, parser, read_set, write_section
from serving.alarms import simulate
from serving.load import body, server, write_cases, wrk
from serving.soak import soak

from lexchain import TextClassifier

PEERS = ("fastText", "scikit-learn")


def compare(commands: dict[str, list[object]], cases: Path, seconds: int) -> str:
    found = {}
    for name, command in commands.items():
        with server(*command) as (url, process):
            wrk(url, cases, 64, 1)
            before = sum(process.cpu_times()[:2])
            many = wrk(url, cases, 64, seconds)
            used = sum(process.cpu_times()[:2]) - before
            one = wrk(url, cases, 1, max(1, seconds // 2))
        if any(run["lost"] or run["refused"] for run in (many, one)):
            raise SystemExit(f"{name} did not answer every request: {many}, {one}")
        found[name] = many["requests"] / many["seconds"], used / many["requests"], many, one
    rows = [
        [
            name,
            f"{rate:,.0f}",
            *(f"{rate / found[f'FastAPI, {peer}'][0]:.2f}x" for peer in PEERS),
            f"{1e6 * cpu:,.0f}",
            *(f"{run['median']:.2f} / {run['p99']:.2f}" for run in runs),
        ]
        for name, (rate, cpu, *runs) in found.items()
    ]
    headers = ["Server", "Requests a second", *(f"Against {peer}" for peer in PEERS), "CPU µs a request"]
    return markdown_table([*headers, "Median / 99th percentile, ms", "The same, one connection"], rows)


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("--set", default="banking77")
    flags.add_argument("--seconds", type=int, default=8, help="of each run with 64 connections")
    flags.add_argument("--soak", type=int, metavar="SECONDS", help="soak the server for so long instead")
    flags.add_argument("--alarms", type=int, metavar="STREAMS", help="simulate drift instead, at 2 s a stream")
    given = flags.parse_args()
    if given.alarms:
        return write_section("serving.md", "alarms", simulate(given.alarms))
    data, texts = given.data.resolve(), read_set(given.data, given.set, "test")[0]
    random.Random(0).shuffle(texts)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        models = {"lexchain": folder / "plain.lexchain", "lexchain with a promise": folder / "promise.lexchain"}
        for path, max_error in zip(models.values(), (None, 0.05), strict=True):
            TextClassifier(max_error=max_error).fit(*read_set(data, given.set)).save(path)
        if given.soak:
            return write_section("serving.md", "soak", soak(list(models.values()), texts, given.soak, folder))
        commands = {name: ["lexchain", "serve", path, "--port", 0] for name, path in models.items()}
        commands |= {f"FastAPI, {peer}": ["serving.peer", peer, data, given.set] for peer in PEERS}
        cases = write_cases(folder / "cases.tsv", ([body(text), 200] for text in texts))
        write_section("serving.md", "load", compare(commands, cases, given.seconds))


if __name__ == "__main__":
    main()
