"""Running the checks on a plugin, given by name or as an object."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from lexchain.contracts.kinds import KINDS
from lexchain.contracts.spec import Sum, parse
from lexchain.errors import LexchainError, NoFeaturesError, PluginError, unknown
from lexchain.registry.registry import Registry
from lexchain.testing.benches import BENCHES, Bench
from lexchain.testing.checks import BLOCKING, checks_for
from lexchain.testing.elsewhere import CannotSend
from lexchain.testing.samples import split


@dataclass(frozen=True)
class Result:
    """One check of one plugin. `problem` says why it failed or was skipped, and `mend` what to do."""

    kind: str
    plugin: str
    check: str
    status: Literal["passed", "failed", "skipped"]
    problem: str | None = None
    mend: str | None = None

    def __str__(self) -> str:
        status = self.status.upper() if self.status == "failed" else self.status
        line = f"{status:8}{self.check}" + (f": {self.problem}" if self.problem else "")
        return f"{line}\n{'':10}To mend: {self.mend}" if self.mend else line


def check(plugin: Any, kind: str | None = None, **settings: Any) -> None:
    """Raise AssertionError, with each fault and its remedy, unless the plugin passes. See `run_checks`."""
    __tracebackhide__ = True
    if failed := [result for result in run_checks(plugin, kind, **settings) if result.status == "failed"]:
        title = f"The {failed[0].kind} {failed[0].plugin} breaks its contract."
        raise AssertionError("\n  ".join([title, *map(str, failed)]))


def run_checks(
    plugin: Any,
    kind: str | None = None,
    *,
    plugins: Iterable[Any] = (),
    texts: Sequence[str] | None = None,
    labels: Sequence[Any] | None = None,
) -> list[Result]:
    """Check a spec, class or object. Without `kind`, a name is checked in each kind that takes the spec.

    `plugins` are files or classes, as for `lexchain.load`. `texts` and `labels` replace the English sample.
    """
    registry = Registry.with_plugins(plugins)
    samples = split(texts, labels)
    return [
        result
        for each_kind, spec in _specs(registry, plugin, kind).items()
        for result in _run(BENCHES[each_kind](registry, spec, *samples), spec)
    ]


def _specs(registry: Registry, plugin: Any, kind: str | None) -> dict[str, str]:
    """The plugin's spec in each kind that takes it."""
    if kind is not None:
        if kind not in KINDS:
            raise unknown("kind", kind, KINDS)
        kinds = [kind]
    elif isinstance(spec := parse(plugin) if isinstance(plugin, str) else plugin, Sum):
        kinds = ["representation"]
    elif not isinstance(plugin, str):
        kinds = [plugin.kind] if hasattr(plugin, "kind") else ["classifier", "representation"]
    elif not (kinds := [each for each in KINDS if registry.offers(each, spec.name)]):
        raise registry.unknown("plugin", spec.name, {name for each in KINDS for name in registry.names(each)})
    specs, errors = {}, []
    for each in kinds:
        try:
            specs[each] = registry.canonical(each, plugin)
        except PluginError:
            raise
        except LexchainError as error:
            errors.append(f"As a {each}: {error}" if len(kinds) > 1 else str(error))
    if not specs:
        raise LexchainError("\n".join(errors))
    return specs


def _run(bench: Bench, spec: str) -> Iterator[Result]:
    blocker = None
    for one in checks_for(bench.kind):
        which = bench.kind, spec, one.__name__
        if blocker:
            yield Result(*which, "skipped", f"mend {blocker} first")
            continue
        try:
            one(bench)
        except CannotSend as error:
            yield Result(*which, "skipped", f"another process cannot import it ({error})")
        except Exception as error:
            mend = " ".join((one.__doc__ or "").split())
            if isinstance(error, NoFeaturesError):
                mend = "If the sample does not suit it, give your own: --data FILE, or texts= and labels=."
            yield Result(*which, "failed", str(error), mend)
            blocker = one.__name__ if one in BLOCKING else None
        else:
            yield Result(*which, "passed")
