"""Delete the word that `explain` ranks first, and compare the fall with that of the best single deletion.

The words are found and deleted here, with a regular expression, and the model scores the shortened texts.
"""

import re
from collections.abc import Sequence

import numpy as np
from common import SEVEN, markdown_table, parser, read_set, write_section

from lexchain import TextClassifier
from lexchain.model.model import Model
from lexchain.tasks.explain.explanation import explain

WORD = re.compile(r"\w+(?:(?:['’]|(?<=\d)[.,](?=\d))\w+)*|\S")
CASES = [
    *((name, "default", {}, 200) for name in SEVEN),
    ("polarity_v2", "default", {}, 10),
    ("snippets", "cber", {"chain": "cber"}, 200),
    ("banking77", "nb", {"classifier": "nb"}, 200),
    ("trec6", "encoder", {"representation": "encoder"}, 200),
]


def delete(text: str, word: str) -> str:
    return " ".join(WORD.sub(lambda found: " " if found[0].lower() == word else found[0], text).split())


def falls(model: Model, text: str) -> np.ndarray:
    """The fall of the label's score and probability, after explain's deletion and after the best one."""
    words = sorted({word.lower() for word in WORD.findall(text)})
    first = [word.word.lower() for word in explain(model, text).words_for[:1]] or [""]
    variants = [text, *(delete(text, word) for word in first + words)]
    scores = model.answer(variants).scores
    label = scores[0].argmax()
    values = np.array([scores[:, label], model.probabilities(variants)[:, label]])
    fallen = values[:, :1] - values[:, 1:]
    return np.array([fallen[:, 0], fallen[:, 1:].max(axis=1).clip(0)])


def shares(model: Model, texts: Sequence[str], count: int) -> list[str]:
    rows = np.random.default_rng(0).permutation(len(texts))[:count]
    ours, best = np.sum([falls(model, texts[row]) for row in rows], axis=0)
    return [f"{share:.1%}" for share in ours / best]


def main() -> None:
    data, rows = parser(__doc__).parse_args().data, []
    for name, chain, slots, count in CASES:
        model = TextClassifier(**slots).fit(*read_set(data, name)).model_
        rows.append([name, chain, count, *shares(model, read_set(data, name, "test")[0], count)])
    headers = ["Set", "Chain", "Texts", "Score", "Probability"]
    write_section("explain.md", "deletions", markdown_table(headers, rows))


if __name__ == "__main__":
    main()
