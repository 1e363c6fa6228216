"""Training a `Scorer`: epochs at a steady rate while they help rows that are set aside, then one that fades out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from lexchain.plugin import LexchainError, progress, thread_map
from lexchain_builtin.encoders.examples import Examples
from lexchain_builtin.encoders.head import Scorer

#: A batch is always cut into this many parts, whose gradients are added in order, so threads change no bit.
PARTS = 4
HEAD_RATE = 1e-3
WARM_UP_STEPS = 20
MOST_EPOCHS = 10
#: Without enough rows to choose by.
USUAL_EPOCHS = 4
#: An epoch must cut the loss by this share to earn another.
LEAST_GAIN = 0.2


class Tuner:
    def __init__(self, scorer: Scorer, examples: Examples, rate: float, seed: int) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.scorer, self.examples, self.random = scorer.to(self.device), examples, np.random.default_rng(seed)
        body, head = [p for p in scorer.network.parameters() if p.requires_grad], [scorer.directions, scorer.bias]
        self.learned, self.rates, self.steps = body + head, (rate, HEAD_RATE), 0
        self.optimizer = torch.optim.AdamW([{"params": body}, {"params": head, "weight_decay": 0}], fused=True)

    def run(self, epochs: int | None) -> int:
        """Train, and return the number of epochs that the network has had. The last one sees every row."""
        everything = self.examples.rows
        rows, aside = (everything, everything[:0]) if epochs else self.examples.split(self.random)
        with _one_thread():
            self._start(rows)
            if len(aside):
                done = self._while_it_helps(rows, aside)
            else:
                done = (epochs or USUAL_EPOCHS) - 1
                for number in range(1, done + 1):
                    self._epoch(everything, f"epoch {number} of {done + 1}")
            self._epoch(everything, "last epoch", fades=True)
        self.scorer.cpu()
        return done + 1

    def _start(self, rows: np.ndarray) -> None:
        """Point each class at the mean of its rows, so that the first steps do not undo the pretraining."""
        sample = self.examples.some_of_each(rows, self.random)
        vectors = self._read(lambda part: self.scorer.vectors(self.examples.texts(part)), sample, "reading the classes")
        centre = vectors.mean(0)
        sums = self.examples.class_sums(sample, torch.nn.functional.normalize(vectors - centre).cpu().numpy())
        self.scorer.start(centre, self._tensor(sums), self._tensor(self.examples.shares()))

    def _while_it_helps(self, rows: np.ndarray, aside: np.ndarray) -> int:
        def loss() -> float:
            return float(self._read(self._losses, aside, "checking").sum())

        before = loss()
        for number in range(1, MOST_EPOCHS):
            kept = [parameter.detach().clone() for parameter in self.learned]
            self._epoch(rows, f"epoch {number}")
            after = loss()
            if after > before:
                for parameter, old in zip(self.learned, kept, strict=True):
                    parameter.data.copy_(old)
                return number - 1
            if after > (1 - LEAST_GAIN) * before:
                break
            before = after
        return number

    def _epoch(self, rows: np.ndarray, name: str, fades: bool = False) -> None:
        batches = self.examples.batches(rows, self.random)
        with progress(f"Fine-tuning: {name}", len(batches)) as advance:
            for number, batch in enumerate(batches):
                self.steps += 1
                share = min(1, self.steps / WARM_UP_STEPS, 1 - fades * number / len(batches))
                for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
                    group["lr"] = share * rate
                self._step(batch)
                advance(1)

    def _step(self, batch: np.ndarray) -> None:
        def gradients(part: np.ndarray) -> tuple[Tensor, ...]:
            with _one_thread(), torch.enable_grad():
                return torch.autograd.grad(self._losses(part).sum() / len(batch), self.learned, allow_unused=True)

        parts = np.array_split(batch, min(PARTS, len(batch)) if self.device.type == "cpu" else 1)
        for parameter, total, *others in zip(self.learned, *thread_map(gradients, parts), strict=True):
            if total is not None:
                parameter.grad = sum(others, total).contiguous()
        if not torch.nn.utils.clip_grad_norm_(self.learned, 1.0).isfinite():
            raise LexchainError("Fine-tuning has run out of the range of numbers. Lower its rate.")
        self.optimizer.step()

    def _losses(self, rows: np.ndarray) -> Tensor:
        labels, weights = self._tensor(self.examples.labels[rows]), self._tensor(self.examples.weights[rows])
        return weights * self.scorer.losses(self.examples.texts(rows), labels)

    def _read(self, work: Callable[[np.ndarray], Tensor], rows: np.ndarray, name: str) -> Tensor:
        """`work` of the rows, a few at a time, without learning."""
        with progress(f"Fine-tuning: {name}", len(rows)) as advance:

            def run(part: np.ndarray) -> Tensor:
                with _one_thread(), torch.no_grad():
                    result = work(part)
                advance(len(part))
                return result

            return torch.cat(thread_map(run, np.array_split(rows, -(-len(rows) // 16))))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)


@contextmanager
def _one_thread() -> Iterator[None]:
    """torch's own threads would change the order of its sums. It keeps a count for each calling thread."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
