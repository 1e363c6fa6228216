"""Rebuild the WordNet index from NLTK's copy of WordNet 3.0.

python scripts/build_wordnet.py nltk_data/corpora/wordnet.zip [FOLDER]
"""

import argparse
import heapq
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexchain.wordnet.index import DEEPEST, INDEX
from lexchain.wordnet.lexicon import Lexicon

FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
KEY_POS = dict(zip("12345", "nvara", strict=True))
TOP = -1  # Stands above the roots.

# Words that WordNet knows, but that say nothing in a definition.
FILLER = """a about above after all also an another any are around as at be been before being between both
but by can do does down each either eg especially etc even few had has have having he i in into is it its may
more most much no not often on one only or other out over own same so some someone something sometimes such
there through typically under up use used using usually various very was were while who whose will within"""

Arrays = dict[str, np.ndarray]


class Synset(NamedTuple):
    lexfile: int
    lemmas: list[str]
    pointers: list[tuple[str, str, str]]  # Symbol, part of speech, offset.
    definition: str


def parse(line: str) -> Synset:
    head, gloss = line.split("|", 1)
    fields = head.split()
    end = 4 + 2 * int(fields[3], 16)
    lemmas = [re.sub(r"\(\w+\)$", "", lemma.lower()) for lemma in fields[4:end:2]]
    starts = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
    pointers = [(fields[at], fields[at + 2], fields[at + 1]) for at in starts]
    return Synset(int(fields[1]), list(dict.fromkeys(lemmas)), pointers, re.sub(r'".*?"', "", gloss))


def text(lines: Iterable[str]) -> np.ndarray:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def lists(name: str, rows: Sequence[Sequence[int]]) -> Arrays:
    return {
        f"{name}_lengths": np.array([len(row) for row in rows], np.uint8),
        name: np.array([value for row in rows for value in row], "<i4"),
    }


def prefix_codes(weights: dict[int, int]) -> dict[int, str]:
    """Huffman codes of at least one bit, which keep every path within 64 bits."""
    codes = dict.fromkeys(weights, "")
    heap = sorted((weight, [key]) for key, weight in weights.items())
    while len(heap) > 1:
        halves = heapq.heappop(heap), heapq.heappop(heap)
        for bit, (_, keys) in zip("01", halves, strict=True):
            for key in keys:
                codes[key] = bit + codes[key]
        heapq.heappush(heap, (halves[0][0] + halves[1][0], halves[0][1] + halves[1][1]))
    return {key: code or "0" for key, code in codes.items()}


def taxonomy(hypernyms: list[list[int]], counts: list[int]) -> Arrays:
    """Every path from a root, in the form that lexchain.wordnet.pairs describes."""

    @cache
    def paths_to(sense: int) -> list[tuple[int, ...]]:
        return [(*path, sense) for parent in hypernyms[sense] for path in paths_to(parent)] or [(sense,)]

    senses = range(len(counts))
    paths = [paths_to(sense)[0] for sense in senses]
    paths += [path for sense in senses for path in paths_to(sense)[1:]]
    rows = {path: row for row, path in enumerate(paths)}
    following = {path: rows[later] for sense in senses for path, later in pairwise(paths_to(sense))}
    assert max(map(len, paths)) == DEEPEST
    children: dict[int, Counter[int]] = defaultdict(Counter)
    for path in paths:
        for parent, child in zip((TOP, *path), path, strict=False):
            children[parent][child] += 1
    codes = {parent: prefix_codes(weights) for parent, weights in children.items()}
    packed = []
    for path in paths:
        steps = [codes[parent][child] for parent, child in zip((TOP, *path), path, strict=False)]
        ends = ["1".zfill(len(step)) for step in steps]
        packed.append([*(int("".join(bits)[::-1], 2) for bits in (steps, ends)), following.get(path, 0)])
    uses_below = [0] * len(counts)
    for sense, count in enumerate(counts):
        for ancestor in set().union(*paths_to(sense)):
            uses_below[ancestor] += count + 1
    return {
        "paths": np.array(packed, "<u8"),
        "depth": np.array([max(map(len, paths_to(sense))) for sense in senses], "<i4"),
        "uses_below": np.array(uses_below, "<i4"),
        **lists("path_senses", paths),
    }


def glosses(synsets: list[Synset], lexicon: Lexicon, lemma_ids: dict[str, int]) -> Arrays:
    definitions = [re.findall(r"[a-z]{2,}", synset.definition.lower()) for synset in synsets]
    words = sorted(set().union(*definitions) - set(FILLER.split()))
    bases = zip(words, lexicon.base_forms(words), strict=True)
    ids = {word: lemma_ids[base] for word, base in bases if base}
    bags = [Counter(sorted(ids[word] for word in definition if word in ids)) for definition in definitions]
    counts = np.array([count for bag in bags for count in bag.values()], np.uint8)
    return {**lists("gloss_words", [list(bag) for bag in bags]), "gloss_counts": counts}


def build(source: zipfile.ZipFile) -> Arrays:
    def lines(name: str) -> list[str]:
        return [line for line in source.read(f"wordnet/{name}").decode().splitlines() if line[0] != " "]

    keyed = {(pos, line[:8]): parse(line) for pos, file in FILES.items() for line in lines(f"data.{file}")}
    sense_ids = {key: sense for sense, key in enumerate(keyed)}
    synsets = list(keyed.values())

    def linked(*symbols: str) -> list[list[int]]:
        return [
            sorted({sense_ids[pos, offset] for symbol, pos, offset in synset.pointers if symbol in symbols})
            for synset in synsets
        ]

    entries = {
        (fields[0], pos): [sense_ids[pos, offset] for offset in fields[-int(fields[2]) :]]
        for pos, file in FILES.items()
        for fields in map(str.split, lines(f"index.{file}"))
    }
    lemma_ids = {lemma: number for number, lemma in enumerate(sorted({lemma for lemma, _ in entries}))}
    counts = [0] * len(synsets)
    entry_counts: Counter[tuple[str, str]] = Counter()
    for key, offset, _, count in map(str.split, lines("index.sense")):
        lemma, kind = key.split("%")
        counts[sense_ids[KEY_POS[kind[0]], offset]] += int(count)
        entry_counts[lemma, KEY_POS[kind[0]]] += int(count)

    every_entry = [(lemma, pos) for lemma in lemma_ids for pos in FILES]
    hypernyms = linked("@", "@i")
    arrays = {
        "lemmas": text(lemma_ids),
        **{f"exceptions_{pos}": text(lines(f"{file}.exc")) for pos, file in FILES.items()},
        **lists("entry_senses", [entries.get(entry, []) for entry in every_entry]),
        "entry_counts": np.array([entry_counts[entry] for entry in every_entry], "<i2"),
        **lists("synonyms", [[lemma_ids[lemma] for lemma in synset.lemmas] for synset in synsets]),
        **lists("hypernyms", hypernyms),
        **lists("domains", linked(";c")),
        "lexfile": np.array([synset.lexfile for synset in synsets], np.uint8),
        "lexfile_names": text(line.split()[1] for line in lines("lexnames")),
        "counts": np.array(counts, "<i4"),
        **taxonomy(hypernyms, counts),
    }
    return arrays | glosses(synsets, Lexicon(arrays.__getitem__), lemma_ids)


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the WordNet index.")
    parser.add_argument("source", type=Path, help="NLTK's wordnet.zip")
    parser.add_argument("folder", type=Path, nargs="?", default=INDEX.parent)
    arguments = parser.parse_args()
    with zipfile.ZipFile(arguments.source) as source:
        arrays = build(source)
        (arguments.folder / "LICENSE").write_bytes(source.read("wordnet/LICENSE"))
    with zipfile.ZipFile(arguments.folder / INDEX.name, "w") as index:
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")  # Its date is fixed, so that builds are identical.
            member.compress_type, member.create_system = zipfile.ZIP_DEFLATED, 3
            with index.open(member, "w") as file:
                np.save(file, array)


if __name__ == "__main__":
    main()
