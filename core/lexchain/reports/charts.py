"""Line and dot charts, laid out in the units of their SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Axis:
    """Runs from its first tick to its last."""

    title: str
    ticks: list[float]
    is_log: bool = False

    @classmethod
    def linear(cls, title: str, values: Sequence[float]) -> Self:
        low, high = min(values), max(values)
        rough = max(high - low, 0.1) / 6
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        last = math.ceil(round(high / step, 6))
        first = min(math.floor(round(low / step, 6)), max(last - 1, 0))
        return cls(title, [round(step * number, 6) for number in range(first, max(last, first + 1) + 1)])

    @classmethod
    def logarithmic(cls, title: str, values: Sequence[float]) -> Self:
        low, high = min(values) * 0.99, max(values) * 1.01
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        ticks = [10.0**power * factor for power in powers for factor in ((1, 2, 5) if len(powers) < 5 else (1,))]
        first, last = max(t for t in ticks if t <= low), min(t for t in ticks if t >= high)
        return cls(title, [tick for tick in ticks if first <= tick <= last], True)

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        low, high, at = (math.log(v) if self.is_log else v for v in (self.ticks[0], self.ticks[-1], value))
        return (at - low) / (high - low)


@dataclass(frozen=True)
class Series:
    """`points` are (x, y, tooltip), with a dot where there is a tooltip. `style` names CSS classes."""

    points: Sequence[tuple[float, float, str]]
    style: str
    legend: str = ""
    mark: str = ""


@dataclass(frozen=True)
class Chart:
    across: Axis
    up: Axis
    series: Sequence[Series]
    left, right, top, bottom = 58, 500, 12, 290

    def x(self, value: float) -> float:
        return round(self.left + self.across.share(value) * (self.right - self.left), 1)

    def y(self, value: float) -> float:
        return round(self.bottom - self.up.share(value) * (self.bottom - self.top), 1)
