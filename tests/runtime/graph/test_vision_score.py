"""The Vision Scores, what is reported beside them, and openvx-mark's flags."""

from contextlib import ExitStack
from statistics import geometric_mean

import numpy as np
import pytest
from printed_results import metrics

from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engines import get_engine
from specc.runtime.experiments.graph.scenarios import SCENARIOS
from specc.runtime.experiments.graph.stage import Stage
from specc.schema import find_specs

SHIPPED = {name: f"builtin:openvx/kernels/{name}" for name in ("box3x3", "not", "min")}
SMALL = "--framework", "numpy", "--width", "96", "--height", "64"


def test_scores_scaling_and_spread_follow_from_the_samples(run_json):
    document = run_json(*SHIPPED.values(), "--framework", "numpy", "--resolution", "200x100,96x64", "--iterations", "7")
    rates = {name: [] for name in SHIPPED}
    for result in document["results"]:
        samples, own = np.array(result["samples"]["positive"]), metrics(result)
        assert len(samples) == 7
        assert [own["p5_ms"], own["p95_ms"], own["p99_ms"]] == pytest.approx(np.percentile(samples, [5, 95, 99]) * 1e3)
        assert own["cv_percent"] == pytest.approx(100 * samples.std(ddof=1) / samples.mean())
        pixels = result["case"]["width"] * result["case"]["height"]
        rates[result["spec"].rpartition("/")[2]].append(pixels / 1e6 / np.median(samples))
    scores = {score["name"]: score for score in document["scores"]}
    assert {name: score["value"] for name, score in scores.items()} == pytest.approx(
        {
            "vision_score": geometric_mean(rates["box3x3"] + rates["not"]),
            "vision_score.filters": geometric_mean(rates["box3x3"]),
            "vision_score.pixelwise": geometric_mean(rates["not"]),
            "enhanced_vision_score": geometric_mean(rates["min"]),
            "enhanced_vision_score.pixelwise": geometric_mean(rates["min"]),
        }
    )
    covered = [f"specs/openvx/kernels/min {size}" for size in ("200x100", "96x64")]
    assert scores["enhanced_vision_score"]["covers"] == covered
    scaling = {each["spec"].rpartition("/")[2]: each["scaling_efficiency"] for each in document["scaling"]}
    assert scaling == pytest.approx({name: large / small for name, (large, small) in rates.items()})


def test_only_shipped_specs_are_scored_and_each_once(run_json, tmp_path):
    text = find_specs([SHIPPED["box3x3"]])[0].path.read_text()
    (tmp_path / "copy.yaml").write_text(text)
    (tmp_path / "cheat.yaml").write_text(text.replace("box3x3(", "not_(").replace("name: Box3x3", "name: Quick"))
    document = run_json(SHIPPED["box3x3"], "copy.yaml", "cheat.yaml", *SMALL, "--repeats", "2")
    (covered,) = next(score["covers"] for score in document["scores"] if score["name"] == "vision_score")
    assert "cheat" not in covered
    assert [each["ran"] for each in document["coverage"] if each["feature_set"] is None] == [["cheat 96x64"]]


def test_the_terminal_shows_scores_and_what_was_skipped(specc):
    shown = specc(
        "run", SHIPPED["box3x3"], "--framework", "numpy", "--resolution", "2x2,96x64", "--repeats", "2"
    ).stdout
    assert all(word in shown for word in ("MP/s", "p99", "CV%", "vision_score.filters", "scored: Box3x3 96x64"))
    assert ["numpy:eager", "vision", "1", "1", "0", "0"] in [line.split() for line in shown.splitlines()]


def test_both_modes_run_and_only_graph_mode_is_scored(run_json):
    pytest.importorskip("halide")
    specs = "builtin:openvx/pipelines/dual_filter", "builtin:openvx/framework/dividend_box"
    document = run_json(*specs, "--mode", "both", "--resolution", "96x64", "--iterations", "2", "--warmup", "2")
    assert sorted((result["settings"]["mode"], result["case"]["scenario"]) for result in document["results"]) == [
        ("graph", "graph_dividend"),
        ("graph", "throughput"),
        ("immediate", "throughput"),
    ]
    assert {score["settings"]["mode"] for score in document["scores"]} == {"graph"}


def test_warm_ups_are_runs_after_the_check():
    graph, runs = graph_at(find_specs([SHIPPED["not"]])[0].path, {"width": 8, "height": 8}), []
    with ExitStack() as cleanup:
        trial = SCENARIOS["throughput"].set_up(Stage(get_engine("numpy"), graph, {}, 0, cleanup, {}))["positive"]
        trial.warm_ups, trial.wind_down = 5, lambda: runs.append(None)
        trial.finish(trial.prepare()())
    # The check itself runs the graph twice.
    assert len(runs) == 2 + 5


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--iterations", "3", "--repeats", "3"], "give one"),
        (["--width", "64", "--size", "width=32"], "give one"),
        (["--height", "0"], "--height"),
        (["--mode", "both", "--framework", "numpy"], "applies to no framework"),
    ],
)
def test_flags_that_cannot_be_obeyed_are_refused(specc, flags, message):
    assert message in specc("run", SHIPPED["not"], *flags, status=2).stderr
