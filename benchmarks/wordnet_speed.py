"""Time the WordNet index, the measures and SAWN against NLTK. Writes its table into docs/benchmarks/wordnet.md."""

import math
import subprocess
import sys
import time
from collections import Counter
from functools import cache
from itertools import pairwise, starmap

import nltk
import numpy as np
from common import markdown_table, parser, read_set, write_section
from nltk.corpus import wordnet as wn

from lexchain import wordnet
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry

OPENERS = {
    "lexchain": ("from lexchain import wordnet", "wordnet.load().senses(['dogs'])"),
    "nltk": ("import nltk; nltk.data.path.append({!r}); from nltk.corpus import wordnet", "wordnet.synsets('dogs')"),
}


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def open_seconds(library, nltk_data):
    """From imports done to the first word looked up, in a new process."""
    setup, look_up = OPENERS[library]
    code = f"{setup.format(str(nltk_data))}; import time; t = time.time(); {look_up}; print(time.time() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def nltk_measures(nouns, counts):
    uses = Counter()
    for synset, count in zip(nouns, counts, strict=False):
        for ancestor in set().union(*synset._iter_hypernym_lists()):
            uses[ancestor.offset()] += count + 1
        uses[0] += count + 1
    ic = {"n": uses}

    def lesk(a, b):
        x, y = Counter(a.definition().split()), Counter(b.definition().split())
        return 2 * (x & y).total() / (x.total() + y.total())

    return {
        "wup": lambda a, b: a.wup_similarity(b),
        "path": lambda a, b: a.path_similarity(b),
        "lch": lambda a, b: a.lch_similarity(b) / math.log(38),
        "res": lambda a, b: a.res_similarity(b, ic) / math.log(uses[0]),
        "lin": lambda a, b: 1 if a == b else a.lin_similarity(b, ic),
        "jcn": lambda a, b: 1 - 1 / (1 + a.jcn_similarity(b, ic)),
        "lesk": lesk,
    }


def nltk_sawn(texts, similarity):
    """Each text's senses and scores, with every look-up and every pair of senses memoised."""
    senses = cache(lambda word: wn.synsets(word, "n"))
    similarity = cache(similarity)
    results = []
    for words in texts:
        known = [word for word in dict.fromkeys(words) if senses(word)]
        for word in known:
            others = [senses(other) for other in known if other != word]
            sums = [sum(max(similarity(*sorted((a, b))) for b in other) for other in others) for a in senses(word)]
            results.append((senses(word)[np.argmax(sums)], max(sums) / max(1, len(others))))
    return results


def main():
    options = parser(__doc__)
    options.add_argument("--texts", type=int, default=100, help="snippets for NLTK; lexchain takes all")
    options.add_argument("--pairs", type=int, default=20_000, help="pairs for NLTK; lexchain takes 50 times more")
    arguments = options.parse_args()
    nltk_data = (arguments.data.parent / "nltk_data").resolve()
    nltk.data.path.append(str(nltk_data))
    (texts, _), rows = read_set(arguments.data, "snippets"), []

    def report(job, ours, theirs):
        rows.append([job, f"{ours:,.0f}", f"{theirs:,.1f}", f"{ours / theirs:,.0f}x"])

    report("Index opened", *(1 / open_seconds(library, nltk_data) for library in OPENERS))
    index, registry, nouns = wordnet.load(), Registry(), list(wn.all_synsets("n"))
    a, b = np.random.default_rng(0).integers(len(nouns), size=(2, 50 * arguments.pairs), dtype=np.int32)
    pairs = [(nouns[i], nouns[j]) for i, j in zip(a[: arguments.pairs], b, strict=False)]
    for name, similarity in nltk_measures(nouns, index.counts.tolist()).items():
        chain = Chain.resolve(registry, "cber", {"representation": "sawn", "measure": name})
        corpus, sawn = Preprocessor.of(chain, registry)(texts), chain.create(registry, "representation")
        sawn.fit(corpus, None)  # This also compiles the kernels and reads the tables.
        ours = len(a) / seconds(sawn.measure.similarity, index, a, b)
        report(f"Random pairs, `{name}`", ours, len(pairs) / seconds(list, starmap(similarity, pairs)))
        ids, offsets = corpus.without_stop_words()
        words = [[corpus.words[i] for i in ids[start:end]] for start, end in pairwise(offsets)]
        words = words[:: len(words) // arguments.texts]
        ours = len(texts) / seconds(sawn.transform, corpus)
        report(f"Snippets through SAWN, `{name}`", ours, len(words) / seconds(nltk_sawn, words, similarity))
    write_section("wordnet.md", "speed", markdown_table(["Per second", "lexchain", "NLTK", "Ratio"], rows))


if __name__ == "__main__":
    main()
