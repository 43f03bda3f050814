"""Figures that any variant has, whatever its kind."""

from collections.abc import Iterator, Sequence
from statistics import median

from ..results.model import Metric, VariantRecord


def variant_metrics(name: str, record: VariantRecord, samples: Sequence[float]) -> Iterator[Metric]:
    seconds = median(samples)
    yield Metric(f"{name}.time", seconds, "s", False)
    if record.first_call is not None:
        yield Metric(f"{name}.first_call", record.first_call, "s", False)
        if record.compiled:
            yield Metric(f"{name}.compile_time", max(0.0, record.first_call - seconds), "s", False)
    if record.error is not None:
        yield Metric(f"{name}.error", record.error, "", False)
    if record.flops:
        yield Metric(f"{name}.gflops", record.flops / seconds / 1e9, "GFLOP/s", True)
    if record.peak_memory is not None:
        yield Metric(f"{name}.peak_memory", record.peak_memory, "B", False)
