"""What a scenario is: variants to set up in a worker, and a reading of their samples in the runner."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median, stdev
from typing import TYPE_CHECKING

from specc.schema.graph import Resolution

from ....results.model import Metric, Point, VariantRecord
from ..variants import FINDING, Trial

if TYPE_CHECKING:
    from ..stage import Stage

# Metrics, and sentences on those that are withheld.
Figures = Iterator[Metric | str]
_PER_SECOND = {"ms": 1e3, "us": 1e6, "ns": 1e9}


def resolution_of(point: Point) -> Resolution | None:
    width, height = point.get("width"), point.get("height")
    return Resolution(width, height) if isinstance(width, int) and isinstance(height, int) else None


def resolution_name(point: Point) -> str:
    resolution = resolution_of(point)
    return resolution.name if resolution else ""


def megapixels(point: Point) -> float:
    resolution = resolution_of(point)
    assert resolution is not None
    return resolution.width * resolution.height / 1e6


@dataclass(frozen=True)
class Timings:
    point: Point
    threads: int
    samples: Mapping[str, Sequence[float]]
    variants: Mapping[str, VariantRecord]

    def __contains__(self, variant: str) -> bool:
        return variant in self.samples

    def __getitem__(self, variant: str) -> float:
        """Its median seconds a call."""
        return median(self.samples[variant])

    def readings(self, variant: str) -> dict[str, float]:
        """The median of each."""
        taken = self.variants[variant].readings
        return {name: median(values) for name, values in taken.items() if not name.startswith(FINDING)}


def duration(name: str, seconds: float) -> Metric:
    """In the unit that ends its name."""
    unit = name.rpartition("_")[2]
    return Metric(name, seconds * _PER_SECOND[unit], unit.replace("u", "µ"), False)


def gain(name: str, slower: float, faster: float) -> Metric:
    return Metric(name, slower / faster, "×", True)


def variation(name: str, samples: Sequence[float]) -> Metric | str:
    if len(samples) < 2:
        return f"no {name}: it takes at least two samples"
    return Metric(name, 100 * stdev(samples) / fmean(samples), "%", False)


def count(name: str, value: float) -> Metric:
    return Metric(name, value, "", False)


@dataclass(frozen=True)
class Scenario:
    name: str
    # None for one that measures kernels, and not the framework.
    category: str | None
    measures: str
    # Raises Unsupported where the engine can give none of its metrics.
    set_up: Callable[["Stage"], dict[str, Trial]]
    read: Callable[[Timings], Figures]
    # Otherwise it brings its own, and has no resolution.
    runs_the_graph: bool = True
    # Fewer rounds can agree by chance. A slow case stops sooner, but not before its assured ones.
    rounds_to_trust: int = 10
    assured_rounds: int = 3
