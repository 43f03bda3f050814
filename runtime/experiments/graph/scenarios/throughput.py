"""How fast a graph runs, and how steadily."""

from statistics import quantiles
from typing import TYPE_CHECKING

from ....results.model import Metric
from ..variants import Trial, processing
from .base import Figures, Scenario, Timings, duration, gain, megapixels, variation

if TYPE_CHECKING:
    from ..stage import Stage

PERCENTILES = (5, 95, 99)


def _variants(stage: "Stage") -> dict[str, Trial]:
    ways = {"positive": stage.engine.positive_way, "negative": stage.engine.negative_way}
    return {name: processing(stage.load(way)) for name, way in ways.items()}


def _figures(times: Timings) -> Figures:
    samples = times.samples["positive"]
    # Scalars have no pixels, and a rate of them would swamp a score.
    if set(times.variants["positive"].kernels) != {"scalar_operation"}:
        yield Metric("megapixels_per_sec", megapixels(times.point) / times["positive"], "MP/s", True)
    yield duration("graph_ms", times["positive"])
    if len(samples) > 1:
        cuts = quantiles(samples, n=100, method="inclusive")
        yield from (duration(f"p{each}_ms", cuts[each - 1]) for each in PERCENTILES)
    yield variation("cv_percent", samples)
    if times.variants["positive"].mode != times.variants["negative"].mode:
        yield duration("sum_nodes_ms", times["negative"])
        yield gain("fusion_speedup", times["negative"], times["positive"])


THROUGHPUT = Scenario("throughput", None, "megapixels a second, and how steady the times are", _variants, _figures)
