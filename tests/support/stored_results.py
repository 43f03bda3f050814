"""A real stored result, and others made from it, for reports to be made of."""

from dataclasses import replace
from pathlib import Path

from specc.runtime.results.model import About, Metric, Settings, VariantRecord
from specc.runtime.results.store import RunFolder, read_results

STORED = {result.spec: result for result in read_results(Path(__file__).parents[1] / "runtime/format_1").results}
CHAIN = STORED["chain"]
GRAPH_TEXT = """kind: graph
name: Edges
inputs: {src: U8}
graph: |
  unused = box3x3(src)
  gx, gy = sobel3x3(gaussian3x3(src))
  edges = add(convert_depth(magnitude(gx, gy), to="U8"), src)
outputs: [edges]
"""


def changed(result, **changes):
    """With fields of the result, its settings, its provenance or its `about` replaced."""
    for part in ("settings", "provenance", "about"):
        own = {name: changes.pop(name) for name in list(changes) if hasattr(getattr(result, part), name)}
        result = replace(result, **{part: replace(getattr(result, part), **own)})
    return replace(result, **changes)


def rerun(result, day, **changes):
    return changed(result, run=f"run-{day}", created=f"2030-01-{day:02}T00:00:00+00:00", **changes)


def _unjudged(kind, spec, framework, case, **fields):
    plain = {"verdict": None, "verdicts": {}, "rounds": [], "settings": Settings(None, "cpu", 2, None, "warm", None)}
    return replace(CHAIN, kind=kind, spec=spec, framework=framework, case=case, **plain, **fields)


def graph_result(engine="opencv", width=640, height=480, rate=100.0):
    seconds = width * height / 1e6 / rate
    return _unjudged(
        "graph",
        "edges",
        engine,
        {"scenario": "throughput", "width": width, "height": height},
        about=About("Edges", text=GRAPH_TEXT, feature_set="vision"),
        samples={"positive": [seconds] * 5},
        metrics=[Metric("megapixels_per_sec", rate, "MP/s", True), Metric("positive.time", seconds, "s", False)],
        variants={"positive": VariantRecord(source="sobel3x3")},
    )


def function_result(name="plain", x=10, seconds=1e-3):
    return _unjudged(
        "benchmark",
        "doubling",
        name,
        {"category": ["float64"], "x": x},
        about=About("Doubling", xlabel="Values", baseline="plain"),
        samples={name: [seconds] * 5},
        metrics=[Metric("time", seconds, "s", False)],
        variants={name: VariantRecord(source=f"def {name}(values):\n    return 2 * values\n")},
    )


def store(results, output):
    folder = RunFolder(output)
    for result in results:
        folder.save(result)
