"""How often the intervals of `shares` cover, and how wide they are: docs/benchmarks/shares.md."""

from dataclasses import replace

import numpy as np
from common import markdown_table, parser, write_section

from lexchain.data import codesets
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.tables import Layout, read_labelled
from lexchain.tasks.train import train_model
from lexchain.validation.metrics import exact_interval
from lexchain.validation.prevalence import Estimate, Tally

SETS = {"snippets": "none", "banking77": "none", "msha_body_part": "none", "nhs_fft": "|"}
AUDITED = 400


def audited(batch: Tally, truth: np.ndarray, random: np.random.Generator) -> Tally:
    sample = random.choice(len(truth), AUDITED, replace=False)
    return replace(batch, sample=sample, truth=truth[sample])


def covers(estimates: list[Estimate], shares: np.ndarray) -> str:
    """The coverage of the code that fares worst, and the mean over codes."""
    _, low, high = np.moveaxis(estimates, 1, 0)
    covered = ((low - 1e-9 <= shares) & (shares <= high + 1e-9)).mean(axis=0)
    return f"{100 * covered.min():.1f} / {100 * covered.mean():.1f}"


def measure(answers: np.ndarray, truth: np.ndarray, codes: int, draws: int) -> tuple[list[str], np.ndarray]:
    """The coverages, and for each code its widths and errors."""
    random, rows, has = np.random.default_rng(0), len(truth), codesets.as_matrix(truth, codes)
    plain = Tally(codes, answers, np.zeros(rows, bool), np.empty(0, int), truth[:0], np.ones(rows))
    by_code = random.lognormal(0, 0.5, codes)[has.argmax(axis=1)]
    batches = [
        plain,
        replace(plain, weights=random.lognormal(0, 0.8, rows)),
        replace(plain, weights=random.lognormal(0, 0.5, rows) * by_code),
        replace(plain, answers=random.permutation(answers)),
    ]
    audits = [[audited(batch, truth, random) for _ in range(draws)] for batch in batches]
    found = [[audit.corrected() for audit in each] for each in audits]
    lines = [covers(e, np.average(has, 0, batch.weights)) for e, batch in zip(found, batches, strict=True)]

    picks = (random.integers(rows, size=rows) for _ in range(draws))
    fresh = [audited(replace(plain, answers=answers[pick]), truth[pick], random).corrected(True) for pick in picks]
    later = random.random(rows) < 0.3 + 0.4 * (has.argmax(axis=1) % 2)
    changes = [audit.among(later).corrected().minus(audit.among(~later).corrected()) for audit in audits[0]]
    lines += [covers(fresh, has.mean(axis=0)), covers(changes, has[later].mean(axis=0) - has[~later].mean(axis=0))]

    counts = np.array([has[audit.sample].sum(axis=0) for audit in audits[0]])
    exact = np.diff([exact_interval(count, AUDITED) for count in range(AUDITED + 1)])[counts, 0].mean(axis=0)
    ours, useless = (np.mean([e.high - e.low for e in found[which]], axis=0) for which in (0, 3))
    guesses = plain.counted()[None], counts / AUDITED, np.array([e.share for e in found[0]])
    errors = (np.sqrt(((guess - has.mean(axis=0)) ** 2).mean(axis=0)) for guess in guesses)
    return lines, np.stack([exact, ours, useless, *errors])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--draws", type=int, default=1000)
    options, registry, coverage, figures = arguments.parse_args(), Registry.with_plugins(()), [], {}
    for name, split in SETS.items():
        layout = Layout(split=split)
        model = train_model(
            Chain.resolve(registry), registry, read_labelled([options.data / name / "train.csv"], layout)
        )
        test = read_labelled([options.data / name / "test.csv"], layout, like=model.labels)
        lines, figures[name] = measure(model.numbers(test.texts), test.targets, len(test.labels), options.draws)
        coverage.append([name, f"{len(test):,}", len(test.labels), *lines])
    headers = [
        "Set",
        "Rows",
        "Codes",
        "Plain",
        "Weights",
        "Weights by code",
        "Useless model",
        "Population",
        "Difference",
    ]
    write_section("shares.md", "coverage", markdown_table(headers, coverage))
    figures["the codes of the first three"] = np.hstack(list(figures.values())[:3])
    widths = [
        [name, f"{100 * exact.mean():.2f}", *(f"{w.mean() / exact.mean():.2f}" for w in (ours, useless))]
        + [f"{100 * error.max():.1f}" for error in errors]
        for name, (exact, ours, useless, *errors) in figures.items()
    ]
    headers = ["Set", "Exact width", "Ours / exact", "With a useless model", "Error: model", "Sample", "Corrected"]
    write_section("shares.md", "width", markdown_table(headers, widths))


if __name__ == "__main__":
    main()
