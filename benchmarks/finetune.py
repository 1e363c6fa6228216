"""Train `finetune`, the frozen encoder, their blend or SetFit, and score the test file. A run takes minutes."""

import tempfile
import time
from typing import Any

import numpy as np
from common import parser, read_set
from sklearn.metrics import accuracy_score, f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from lexchain import TextClassifier

METHODS = ("finetune", "frozen", "blend", "setfit")
SEVERAL = ("anes_issues", "anes_party", "goemotions", "nhs_fft", "nlupp_banking")


class SetFit:
    """The peer, from `pip install setfit`. An iteration is two pairs for every row."""

    def __init__(self, model: str, iterations: int, seed: int) -> None:
        from setfit import SetFitModel

        self.model, self.iterations, self.seed = SetFitModel.from_pretrained(model), iterations, seed

    def fit(self, texts: list[str], labels: list[str]) -> "SetFit":
        from datasets import Dataset
        from setfit import Trainer, TrainingArguments

        with tempfile.TemporaryDirectory() as folder:
            settings = TrainingArguments(
                folder, num_iterations=self.iterations, seed=self.seed, save_strategy="no", report_to="none"
            )
            Trainer(self.model, settings, Dataset.from_dict({"text": texts, "label": labels})).train()
        return self

    def predict(self, texts: list[str]) -> Any:
        return self.model.predict(texts, as_numpy=True)


def learner(method: str, model: str, iterations: int, seed: int) -> Any:
    options = f'model="{model}"' + (', prefix="query: "' if "e5-" in model else "")
    if method == "setfit":
        return SetFit(model, iterations, seed)
    if method == "finetune":
        return TextClassifier(classifier=f"finetune({options})", seed=seed)
    classifier = "svm" if method == "frozen" else f"ensemble([svm, finetune({options})], weights=[1, 1])"
    return TextClassifier(encoder=f"encoder({options})", classifier=classifier, seed=seed)


def few(texts: list[str], labels: list[str], count: int, seed: int) -> tuple[list[str], list[str]]:
    order = np.random.default_rng(seed).permutation(len(labels))
    rows = np.concatenate([order[np.array(labels)[order] == label][:count] for label in sorted(set(labels))])
    return [texts[row] for row in rows], [labels[row] for row in rows]


def codes(cells: list[str]) -> list[list[str]]:
    return [cell.split("|") if cell else [] for cell in cells]


def quality(truth: list[str], predicted: Any, several: bool) -> str:
    if not several:
        return f"accuracy {100 * accuracy_score(truth, predicted):.1f}"
    matrix = MultiLabelBinarizer().fit(codes(truth))
    pair = matrix.transform(codes(truth)), matrix.transform(predicted)
    return ", ".join(f"{mean} F1 {100 * f1_score(*pair, average=mean):.1f}" for mean in ("micro", "macro"))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("sets", nargs="+")
    arguments.add_argument("--methods", nargs="+", choices=METHODS, default=["finetune"])
    arguments.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    arguments.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    arguments.add_argument("--per-class", type=int, help="train on this many random rows of each class")
    arguments.add_argument("--iterations", type=int, default=20, help="SetFit's num_iterations")
    given = arguments.parse_args()
    import transformers.modeling_utils  # noqa: F401  (so that no run's time includes it)

    for name in given.sets:
        everything, (new, truth) = read_set(given.data, name), read_set(given.data, name, "test")
        for seed in given.seeds:
            texts, labels = few(*everything, given.per_class, seed) if given.per_class else everything
            for method in given.methods:
                model = learner(method, given.model, given.iterations, seed)
                start = time.process_time()
                model.fit(texts, codes(labels) if name in SEVERAL else labels)
                seconds = time.process_time() - start
                result = quality(truth, model.predict(new), name in SEVERAL)
                print(f"{name}, seed {seed}, {method}: {result}, trained in {seconds:.0f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()
