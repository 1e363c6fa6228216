"""One chain that stands between several."""

from collections import defaultdict
from collections.abc import Sequence

from lexchain.contracts.spec import Sum, parse, render
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.validation.engine import is_costly


def blended(registry: Registry, template: str, chains: Sequence[Chain]) -> Chain:
    """The first chain, with the features of all and their classifiers put into `template`.

    Two texts are as alike under its features as they are on average under the chains'. A chain with another
    tokenizer, stop list, stemmer or measure is left out, and a costly classifier brings no features.
    """
    first = chains[0]
    own = {"representation": first.representation, "classifier": first.classifier}
    chains = [chain for chain in chains if chain.model_copy(update=own) == first]
    sums = [chain.representation for chain in chains if chain is first or not is_costly(chain, registry)]
    slots, classifiers = dict(own), list(dict.fromkeys(chain.classifier for chain in chains))
    if len(set(sums)) > 1:
        slots["representation"] = _mean(sums)
    if len(classifiers) > 1:
        ones = render([1] * len(classifiers))
        slots["classifier"] = template.replace("{ones}", ones).replace("{classifiers}", f"[{', '.join(classifiers)}]")
    return first.model_copy(update={slot: registry.canonical(slot, spec) for slot, spec in slots.items()})


def _mean(representations: Sequence[str]) -> str:
    squares: dict[str, float] = defaultdict(float)
    for parsed in map(parse, representations):
        for weight, part in parsed.terms if isinstance(parsed, Sum) else [(1.0, parsed)]:
            squares[str(part)] += weight**2 / len(representations)
    return " + ".join(f"{square**0.5:.2g}*{part}" for part, square in squares.items())
