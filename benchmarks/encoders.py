"""Compare sentence encoders on samples of the training files: 1,000 rows to learn from and 1,000 to score."""

import numpy as np
from common import markdown_table, parser, read_set, write_section

from lexchain import TextClassifier
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry

SETS = ("mr", "trec6", "banking77", "ecosent_nl")
ROWS = 1000


def accuracy(representation: str, texts: list[str], labels: list[str]) -> float:
    rows = np.random.default_rng(0).permutation(len(texts))[: 2 * ROWS]
    sample, truth = np.array(texts, object)[rows], np.array(labels, object)[rows]
    model = TextClassifier(representation=representation).fit(sample[:ROWS], truth[:ROWS])
    return 100 * model.score(sample[ROWS:], truth[ROWS:])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("models", nargs="+", help="names on the Hugging Face hub, or folders")
    given = arguments.parse_args()
    sets = [read_set(given.data, name) for name in SETS]
    default = Chain.resolve(Registry(), None, {}).representation
    chains = {"no encoder": default}
    for model in given.models:
        prefix = ', prefix="query: "' if "e5-" in model else ""
        chains[model.rpartition("/")[2]] = f'{default} + 1.5*encoder(model="{model}"{prefix})'
    rows = [[name, *(f"{accuracy(chain, *data):.1f}" for data in sets)] for name, chain in chains.items()]
    write_section("accuracy.md", "encoders", markdown_table(["Encoder", *SETS], rows))


if __name__ == "__main__":
    main()
