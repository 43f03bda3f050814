"""Engines that cheat are caught, in every scenario that they can run."""

import threading
from contextlib import ExitStack

import numpy as np
import pytest

from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engine import Capability, Engine, Instance, Unsupported
from specc.compiler.vision.comparison import Reference
from specc.runtime.errors import CaseFailure
from specc.runtime.experiments.graph.scenarios import SCENARIOS
from specc.runtime.experiments.graph.stage import Stage

SPEC = {"kind": "graph", "name": "blur", "inputs": {"src": "U8"}, "graph": "box3x3(box3x3(src))"}
PORTABLE = "throughput graph_dividend verify_chain parallel_branches async_streaming determinism_under_load"


class Honest(Instance):
    def verify(self):
        self.inputs = self.outputs = None

    def write(self, inputs):
        self.inputs = inputs

    def process(self):
        self.outputs = Reference(self.graph, self.inputs).outputs

    def read(self):
        return self.outputs

    def schedule(self):
        self.process()

    def wait(self):
        pass


class ComputesOnce(Honest):
    def process(self):
        if self.outputs is None:
            super().process()


class Copies(Honest):
    def process(self):
        self.outputs = {value.name: self.inputs["src"] for value in self.graph.outputs}


class BlursBrighter(Honest):
    """Conformance allows a box filter one level."""

    excess = 1

    def process(self):
        data = dict(self.inputs)
        for node in self.graph.nodes:
            for name, exact in Reference(self.graph.single(node), data).outputs.items():
                is_blur = node.kernel.name == "box3x3"
                data[name] = np.where(exact % 4 == 1, exact + self.excess, exact) if is_blur else exact
        self.outputs = {value.name: data[value.name] for value in self.graph.outputs}


class BlursTooBright(BlursBrighter):
    excess = 2


class BlursBrighterOnce(ComputesOnce, BlursBrighter):
    pass


class IgnoresSchedule(Honest):
    def schedule(self):
        pass


class WaitsTooLittle(Honest):
    """A scheduled run goes on until a read has seen the output before it, and the next read finds it done."""

    running = None

    def schedule(self):
        self.was_read = threading.Event()
        self.running = threading.Thread(target=lambda: self.was_read.wait(5) and self.process())
        self.running.start()

    def read(self):
        outputs = self.outputs
        if self.running:
            self.was_read.set()
            self.running.join()
        return outputs


class Made(Engine):
    name = package = "made"
    capabilities = frozenset(Capability)

    def __init__(self, instance):
        super().__init__()
        self.instance = instance

    def instantiate(self, graph, way):
        return self.instance(graph)


@pytest.fixture
def set_up():
    with ExitStack() as cleanup:

        def variants(scenario, instance, depths="1,2", side=40, spec=SPEC):
            graph = graph_at(spec, {"width": side, "height": side})
            return SCENARIOS[scenario].set_up(Stage(Made(instance), graph, {"depths": depths}, 0, cleanup, {}))

        yield variants


def check(variants):
    return [variant.finish(variant.prepare()()).error for variant in variants.values()]


@pytest.mark.parametrize("scenario", PORTABLE.split())
def test_an_honest_engine_passes(set_up, scenario):
    assert set(check(set_up(scenario, Honest))) == {0}


@pytest.mark.parametrize("scenario", PORTABLE.split())
@pytest.mark.parametrize(("cheat", "when"), [(Copies, "its first run"), (ComputesOnce, "a run on new input")])
def test_a_cheat_is_wrong(set_up, scenario, cheat, when):
    with pytest.raises(CaseFailure, match=f"after {when}") as caught:
        check(set_up(scenario, cheat))
    assert caught.value.status == "wrong"


def test_new_input_tells_even_after_a_chain_that_blurs_noise_to_grey(set_up):
    with pytest.raises(CaseFailure, match="new input"):
        check(set_up("verify_chain", ComputesOnce, depths="32", side=160))


def test_a_schedule_that_does_nothing_is_not_covered_by_the_runs_before_it(set_up):
    variants = set_up("async_streaming", IgnoresSchedule)
    check({name: variants.pop(name) for name in ("positive", "sequential")})
    with pytest.raises(CaseFailure, match="its first run"):
        check(variants)


@pytest.mark.parametrize(("behaviour", "early"), [(Honest, 0), (WaitsTooLittle, 1)])
def test_each_scheduled_sample_is_checked_as_its_wait_returns(set_up, monkeypatch, behaviour, early):
    class Changing(Honest):
        running = None

    variant = set_up("async_streaming", Changing)["scheduled"]
    check({"scheduled": variant})
    monkeypatch.setattr(Changing, "schedule", behaviour.schedule)
    monkeypatch.setattr(Changing, "read", behaviour.read)
    variant.prepare()()
    assert variant.after_sample() == {"early": early}


def test_a_size_with_no_valid_pixel_is_skipped(set_up):
    with pytest.raises(Unsupported, match="no valid pixel"):
        set_up("verify_chain", Honest, depths="10")


def test_a_graph_that_cannot_be_chained_is_skipped(set_up):
    with pytest.raises(Unsupported, match="cannot be chained"):
        set_up("verify_chain", Honest, spec={**SPEC, "graph": "convert_depth(src, to='S16')"})


@pytest.mark.parametrize(
    "program",
    [
        "dilate3x3(canny_edge_detector(box3x3(src), lower=40, upper=90))",
        "min_max_loc(threshold(box3x3(src), value=129))",
        "hog_cells(box3x3(src), cell_width=4, cell_height=4)",
        "histogram(box3x3(src))",
    ],
)
def test_a_conformant_difference_may_be_amplified_by_later_nodes_and_no_other(set_up, program):
    spec = {**SPEC, "border": "replicate", "graph": program}
    check(set_up("throughput", BlursBrighter, spec=spec))
    for cheat in (BlursTooBright, BlursBrighterOnce):
        with pytest.raises(CaseFailure) as caught:
            check(set_up("throughput", cheat, spec=spec))
        assert caught.value.status == "wrong"


def test_a_histogram_of_an_inexact_image_must_count_every_pixel(set_up):
    class CountsMost(Honest):
        def process(self):
            super().process()
            self.outputs["output"] -= self.outputs["output"] // 5

    with pytest.raises(CaseFailure, match="pixels in bin"):
        check(set_up("throughput", CountsMost, side=160, spec={**SPEC, "graph": "histogram(box3x3(src))"}))


def test_a_right_result_with_no_line_passes(set_up):
    program = "hough_lines_p(threshold(src, value=254), threshold=30, line_length=30, line_gap=1)"
    check(set_up("throughput", Honest, spec={**SPEC, "graph": program}))


def test_flow_with_no_point_to_track_is_skipped(set_up):
    program = "p = keypoint_grid(src)\nold = gaussian_pyramid(src, levels=1)\noptical_flow_pyr_lk(old, old, p, p)"
    with pytest.raises(CaseFailure, match="no point can be tracked") as caught:
        check(set_up("throughput", Honest, side=8, spec={**SPEC, "graph": program}))
    assert caught.value.status == "skipped"
