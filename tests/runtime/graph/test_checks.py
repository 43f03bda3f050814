"""Engines that cheat are caught, in every scenario that they can run."""

import threading
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from specc.compiler.compiled_graph import check_graph, graph_at
from specc.compiler.targets.engine import Capability, Engine, Instance, Unsupported
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.comparison import Reference
from specc.runtime.errors import CaseFailure
from specc.runtime.experiments.graph.scenarios import SCENARIOS
from specc.runtime.experiments.graph.stage import Answers, Stage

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
            stage = Stage(Made(instance), graph, {"depths": depths}, 0, cleanup, check_graph(spec).inputs)
            return SCENARIOS[scenario].set_up(stage)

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
        "mean_std_dev(box3x3(src))",
        "integral_image(box3x3(src))",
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
    counts_most = cheating("histogram", lambda run, _: run() - run() // 5)
    with pytest.raises(CaseFailure, match="output is wrong"):
        check(set_up("throughput", counts_most, side=160, spec={**SPEC, "graph": "histogram(box3x3(src))"}))


def cheating(kernel, compute):
    """`compute` gets a way to run the node, with other parameters if it likes, and the node's first input."""

    class Cheat(Honest):
        def process(self):
            data = dict(self.inputs)
            for node in self.graph.nodes:
                data |= self.run(node, data)
                if node.kernel.name == kernel:
                    data[node.outputs[0].name] = compute(partial(self.first, node, data), data[node.inputs[0].name])
            self.outputs = {value.name: data[value.name] for value in self.graph.outputs}

        def run(self, node, data):
            return Reference(self.graph.single(node), data).outputs

        def first(self, node, data, **changes):
            return self.run(replace(node, parameters={**node.parameters, **changes}), data)[node.outputs[0].name]

    return Cheat


SCENES = {name: {"format": "U8", "pattern": "scene"} for name in ("src", "next")}
CANNY = "canny_edge_detector(src, lower=80, upper=100)"
FLOW = "p = keypoint_grid(src)\noptical_flow_pyr_lk(gaussian_pyramid(src), gaussian_pyramid(next), p, p)"
SMALL = {name: {"format": "TENSOR_S8", "shape": [8, 8], "values": [-3, 3]} for name in ("src", "c")}


@pytest.mark.parametrize(
    ("program", "inputs", "kernel", "compute"),
    [
        (CANNY, SPEC["inputs"], "canny_edge_detector", lambda run, _: run(lower=100)),
        (CANNY, SPEC["inputs"], "canny_edge_detector", lambda run, _: run(upper=80)),
        (FLOW, SCENES, "gaussian_pyramid", lambda run, image: (image, *map(np.zeros_like, run()[1:]))),
        ("mean_std_dev(box3x3(src))", SCENES, "box3x3", lambda _, image: image),
        ("tensor_matrix_multiply(src, src, c)", SMALL, "tensor_matrix_multiply", lambda run, _: run(transpose_c=True)),
    ],
    ids=["no tracing", "every weak pixel", "no upper levels", "no blur", "another addend"],
)
def test_a_step_that_changes_little_may_not_be_left_out(set_up, program, inputs, kernel, compute):
    spec = {**SPEC, "inputs": inputs, "graph": program, "border": "replicate"}
    check(set_up("throughput", cheating(kernel, lambda run, _: run()), side=480, spec=spec))
    with pytest.raises(CaseFailure) as caught:
        check(set_up("throughput", cheating(kernel, compute), side=480, spec=spec))
    assert caught.value.status == "wrong"


@pytest.mark.parametrize(("value", "count"), [(100, 0), (255, 1)])
def test_an_output_that_no_input_changes_is_pointed_out(value, count):
    graph = graph_at({**SPEC, "graph": f"threshold(src, value={value})"}, {"width": 8, "height": 8})
    answers = Answers(graph, get_engine("numpy"), 0, {})
    for reference in (answers.timed, answers.new):
        answers.require(reference.outputs, reference, "positive")
    assert ["cannot show" in finding for finding in answers.findings] == [True] * count


def test_a_right_result_with_no_line_passes(set_up):
    program = "hough_lines_p(threshold(src, value=254), threshold=30, line_length=30, line_gap=1)"
    check(set_up("throughput", Honest, spec={**SPEC, "graph": program}))


def test_flow_with_no_point_to_track_is_skipped(set_up):
    program = "p = keypoint_grid(src)\nold = gaussian_pyramid(src, levels=1)\noptical_flow_pyr_lk(old, old, p, p)"
    with pytest.raises(CaseFailure, match="no point can be tracked") as caught:
        check(set_up("throughput", Honest, side=8, spec={**SPEC, "graph": program}))
    assert caught.value.status == "skipped"
