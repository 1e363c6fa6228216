"""Full load with model swaps and bad requests, in which every response is checked against `predict`."""

import hashlib
import json
import random
import statistics
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from urllib.request import urlopen

from common import markdown_table
from pydantic_core import to_json

import lexchain
from serving.load import body, server, write_cases, wrk

SWAP_SECONDS = 2
BAD = [('{"texts": ["cut sho', 400), ('{"texts": ["\\ud800"]}', 400), ('{"texts": [1]}', 422), ('{"txt": "a"}', 422)]


def soak(models: Sequence[Path], texts: list[str], seconds: int, folder: Path) -> str:
    contents = [path.read_bytes() for path in models]
    cases: list[list[object]] = [[body(text), 200] for text in texts]
    for path, content in zip(models, contents, strict=True):
        for case, row in zip(cases, lexchain.load(path).decide(texts).to_dicts(), strict=True):
            case += hashlib.sha256(content).hexdigest()[:12], to_json({"results": [row]}).decode()
    cases += [*map(list, BAD * (len(texts) // 100)), [body(*[""] * 10_001), 413]]
    random.Random(0).shuffle(cases)
    live, memory, damaged = folder / "live.lexchain", [], 0
    live.write_bytes(contents[-1])
    with server("lexchain", "serve", live, "--port", 0) as (url, process), ThreadPoolExecutor(1) as background:
        load = background.submit(wrk, url, write_cases(folder / "soak.tsv", cases), 64, seconds, check=True)
        for content in cycle([contents[0], contents[1][:-1000], contents[1]]):
            live.write_bytes(content)
            damaged += content not in contents
            time.sleep(SWAP_SECONDS)
            if load.done():
                break
            memory.append(process.memory_info().rss / 2**20)
        with urlopen(f"{url}/metrics") as response:
            metrics = dict(line.rsplit(" ", 1) for line in response.read().decode().splitlines())
    found, third = load.result(), max(1, len(memory) // 3)
    if found["wrong"] or found["lost"]:
        raise SystemExit(f"The soak failed: {json.dumps(found)}")
    parts = memory[:third], memory[third : 2 * third], memory[2 * third :]
    row = {
        "Seconds": seconds,
        "Requests": f"{found['requests']:,}",
        "Bad requests": f"{found['refused']:,}",
        "Swaps": metrics["lexchain_model_swaps_total"],
        "Damaged files": damaged,
        "Wrong": found["wrong"],
        "Lost": found["lost"],
        "Mean MB in each third": ", ".join(f"{statistics.mean(part):.0f}" for part in parts if part),
    }
    return markdown_table(list(row), [list(row.values())])
