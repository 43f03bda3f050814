"""Times Halide beside OpenCV and a vendor's library (SPECC_OPENVX_LIB), after checking every output.

python tests/benchmarks/graph_engines.py [PART...] --threads 2 --resolutions VGA,FHD
"""

import argparse
import multiprocessing
import os
import random
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from specc.compiler import check_graph, compile_spec
from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engine import Unsupported
from specc.compiler.targets.engines import get_engine
from specc.compiler.targets.hosted import allocate, in_turn
from specc.compiler.targets.openvx.library import CallFailed
from specc.compiler.vision.comparison import Reference
from specc.compiler.vision.datatypes import Image, Layout
from specc.compiler.vision.lowering import lower
from specc.compiler.vision.planes import Stage
from specc.runtime.experiments.graph.inputs import paint_inputs
from specc.schema import Resolution, SpecError, find_specs

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from random_graphs import FILTERS, graph_spec, named_outputs, noise

CHAINS = ("builtin:openvx/framework/dividend_box", "builtin:openvx/framework/dividend_mixed")
SEVEN_DEEP = "box3x3(dilate3x3(gaussian3x3(median3x3(erode3x3(gaussian3x3(box3x3(src)))))))"
UNTUNED = {
    "rejoin": graph_spec("g = gaussian3x3(src); abs_diff(dilate3x3(median3x3(g)), erode3x3(box3x3(g)))"),
    "shared image": graph_spec("add(subtract(dilate3x3(src), erode3x3(src)), abs_diff(src, gaussian3x3(src)))"),
    "seven deep": graph_spec(SEVEN_DEEP),
    "replicated": graph_spec("dilate3x3(box3x3(median3x3(gaussian3x3(src))))", border="replicate"),
    "unsharp": graph_spec("add(src, subtract(src, box3x3(gaussian3x3(src))))", border="replicate"),
    "motion": graph_spec(
        "dilate3x3(erode3x3(threshold(abs_diff(median3x3(a), median3x3(b)), value=30)))", {"a": "U8", "b": "U8"}
    ),
    "coarse edges": graph_spec("x, y = sobel3x3(half_scale_gaussian(src)); convert_depth(magnitude(x, y), to='U8')"),
    "toned": graph_spec(
        f"t = table_lookup(median3x3(src), table={[level * level // 255 for level in range(256)]})\n"
        "weighted_average(t, convolve(t, matrix=[[0, -1, 0], [-1, 8, -1], [0, -1, 0]], scale=4), alpha=0.3)",
        border="replicate",
    ),
}
# Parameters that no shipped spec has, and that take other paths through the engine.
_TURN = "matrix=[[0.9, -0.1], [0.1, 0.9], [10, 5]]"
VARIANTS = {
    "nearest warp": graph_spec(f"warp_affine(src, {_TURN}, interpolation='nearest')", border="constant"),
    **{f"scale by {factor}": graph_spec(f"scale_image(src, factor={factor})") for factor in (0.7, 1.3)},
    "area": graph_spec("scale_image(src, factor=0.3, interpolation='area')"),
    "erode 9×9": graph_spec("non_linear_filter(src, function='min', pattern='box', size=[9, 9])"),
}
SHIPPED = {"pipelines": ["builtin:openvx/pipelines", *CHAINS], "kernels": ["builtin:openvx/kernels"]}
COLUMNS = ("halide", "opencv", "bt601", "openvx", "copy")
TURN_SECONDS = 0.004
# A slow call gets no further turn once it has had this long.
MOST_SECONDS = 0.25


def seconds(call, clock=time.perf_counter):
    start = clock()
    call()
    return clock() - start


def milliseconds(calls, options):
    """They take turns. Each turn is one call to warm the caches, and then a few milliseconds of calls."""
    samples = {name: [] for name in calls}
    clock = time.thread_time if options.minima and options.threads == 1 else time.perf_counter
    for _ in range(options.rounds):
        for name, call in calls.items():
            if sum(samples[name]) < MOST_SECONDS:
                first = seconds(call, clock)
                samples[name] += [seconds(call, clock) for _ in range(int(TURN_SECONDS / first))] or [first]
    return {name: (min if options.minima else statistics.median)(own) * 1e3 for name, own in samples.items()}


def time_parts(parts, options):
    return {part: {name: milliseconds(calls, options) for name, calls in own.items()} for part, own in parts.items()}


def verified(stack, engine, reference):
    instance = stack.enter_context(engine.create(reference.graph, engine.positive_way))
    verify = seconds(instance.verify)
    instance.write(reference.inputs)
    instance.process()
    comparison = reference.compare(instance.read(), engine.tolerance)
    if not comparison.ok:
        raise ValueError(f"wrong: {comparison.message}")
    return instance, verify


def plain_copy(graph):
    """For a pointwise graph: it moves as many bytes, half of them read and half written."""
    values = (*graph.inputs, *graph.outputs)
    is_pointwise = all(
        isinstance(step, Stage) and all(read.is_centre for read in step.reads) for step in lower(graph).steps
    )
    if all(isinstance(value.type, Image) for value in values) and (
        is_pointwise or graph.nodes[0].kernel.name == "table_lookup"
    ):
        size = sum(allocate(layout).nbytes for value in values for layout in value.type.layouts) // 2
        source, target = (allocate(Layout("uint8", (size,))) for _ in range(2))
        source[...] = 1
        return {"copy": lambda: np.copyto(target, source)}
    return {}


def with_bt601(stack, engine, reference):
    """OpenCV with its own conversion, which is one call. It is not checked: its weights and its chroma differ."""
    first, *others = (graph := reference.graph).nodes
    if first.kernel.name != "color_convert" or first.parameters["to"] != "IYUV":
        return {}
    (image,), cv2 = reference.inputs.values(), engine.load()
    planes = allocate(Layout("uint8", (len(image) * 3 // 2, image.shape[1])))
    calls = [partial(cv2.cvtColor, image, cv2.COLOR_RGB2YUV_I420, planes)]
    if others:
        rest = replace(graph, inputs=first.outputs, nodes=tuple(others))
        converted = Reference(graph.single(first), reference.inputs).outputs
        calls.append(verified(stack, engine, Reference(rest, converted))[0].process)
    return {"bt601": in_turn(calls)}


def shipped(part):
    variants = [spec | {"name": name} for name, spec in VARIANTS.items() if part == "kernels"]
    return [check_graph(each) for each in (*(file.path for file in find_specs(SHIPPED[part])), *variants)]


def shipped_calls(stack, spec, engines, sizes):
    """By engine. One that lacks a kernel, or gets it wrong, has none."""
    try:
        graph = graph_at(spec, sizes)
    except SpecError as error:
        print(f"{spec.name}: {str(error).splitlines()[0]}", file=sys.stderr)
        return {}
    reference, calls = Reference(graph, paint_inputs(graph, spec.inputs, 0, 0)), plain_copy(graph)
    # The variants are in no score, and one crashes AMD's library.
    for engine in engines[: 2 if spec.name in VARIANTS else None]:
        try:
            calls[engine.name] = verified(stack, engine, reference)[0].process
        except (Unsupported, CallFailed, ValueError) as reason:
            print(f"{spec.name} on {engine.name}: {reason}", file=sys.stderr)
    return calls | with_bt601(stack, engines[1], reference)


def untuned_calls(spec, sizes):
    """Through `compile_spec`, so each call also makes its outputs."""
    calls, graph = {}, graph_at(spec, sizes)
    reference = Reference(graph, noise(graph))
    for engine in ("halide", "opencv"):
        compiled = compile_spec(spec, engine, sizes=sizes)
        outputs = named_outputs(compiled, compiled.positive, reference.inputs)
        assert reference.compare(outputs, compiled.engine.tolerance).ok
        calls[engine] = partial(compiled.positive, **reference.inputs)
    return calls


def speedups(rows, *peers):
    """Of Halide, over the fastest of these peers that ran."""
    return {
        name: min(ran) / times["halide"]
        for name, times in rows.items()
        if "halide" in times and (ran := [times[peer] for peer in peers if peer in times])
    }


def summarise(title, ratios, least):
    if ratios:
        short = ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items() if ratio < least) or "none"
        print(
            f"=> {title}: {statistics.geometric_mean(ratios.values()):.2f}× in geometric mean of {len(ratios)}, "
            f"least {min(ratios.values()):.2f}×; below {least:.2f}×: {short}"
        )


def side_by_side(parts, engines, resolution, options):
    """Everything is compiled and checked before anything is timed."""
    sizes, calls, scored = vars(resolution), {}, set()
    with ExitStack() as stack:
        for part in filter(SHIPPED.get, parts):
            specs = [spec for spec in shipped(part) if not options.only or spec.name in options.only]
            calls[part] = {spec.name: shipped_calls(stack, spec, engines, sizes) for spec in specs}
            scored |= {spec.name for spec in specs if spec.feature_set == "vision"}
        if "untuned" in parts:
            calls["untuned"] = {name: untuned_calls(spec, sizes) for name, spec in UNTUNED.items()}
        times = time_parts(calls, options)
    for part, rows in times.items():
        print(f"\n{f'{part}, {resolution.name}, ms':<32}" + "".join(f"{each:>10}" for each in COLUMNS))
        for name, row in rows.items():
            print(f"{name:<32}" + "".join(f"{row[each]:10.4f}" if each in row else " " * 10 for each in COLUMNS))
    pipelines, kernels, untuned = (times.get(part, {}) for part in ("pipelines", "kernels", "untuned"))
    summarise("pipelines and chains, against the faster peer", speedups(pipelines, "opencv", "bt601", "openvx"), 1)
    summarise("kernels, against OpenCV", speedups(kernels, "opencv", "bt601"), 1 / 1.5)
    summarise("pointwise kernels, against a plain copy", speedups(kernels, "copy"), 1 / 1.5)
    summarise("untuned graphs, against OpenCV", speedups(untuned, "opencv"), 2)
    if kernels:
        # Over the same cases, the ratio of two Vision Scores is the geometric mean of the ratios of their times.
        rows = {name: row for name, row in (pipelines | kernels).items() if name in scored}
        summarise("Vision Score, against the library's on what both run", speedups(rows, "openvx"), 1)


def _growth_at_8k(threads):
    """In a new process: its peak resident bytes during three runs, above those it had just before."""
    engine = get_engine("halide")
    engine.start(threads)
    graph = graph_at(graph_spec(f"median3x3({SEVEN_DEEP})", border="replicate"), vars(Resolution.parse("8K")))
    with engine.create(graph, engine.positive_way) as instance:
        instance.verify()
        instance.write({"src": np.broadcast_to(np.uint8(7), (4320, 7680))})
        Path("/proc/self/clear_refs").write_text("5")
        before = psutil.Process().memory_info().rss
        for _ in range(3):
            instance.process()
        status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
        return int(status["VmHWM"].split()[0]) * 1024 - before


def memory(_, options):
    """Linux only. The output's pages are first touched by the run, so they are part of the growth."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        growth, image = pool.submit(_growth_at_8k, options.threads).result() / 2**20, 7680 * 4320 / 2**20
    print(f"=> eight stencils at 8K: {growth - image:.1f} MiB beyond an input and an output of {image:.1f} MiB each")


def compile_time(engine, options):
    """The filters are in a seeded order, so that no two groups share their code."""
    for depth in options.depths:
        program = "\n".join(f"src = {name}(src)" for name in random.Random(0).choices(FILTERS, k=depth))
        graph = graph_at(graph_spec(program, border="replicate"), vars(Resolution.parse("FHD")))
        with ExitStack() as stack:
            _, verify = verified(stack, engine, Reference(graph, noise(graph)))
        print(f"=> {depth} nodes compile in {verify:.2f} s", flush=True)


def overlap(engine, _):
    graph = graph_at(find_specs(CHAINS[:1])[0].path, vars(Resolution.parse("FHD"))).chained(4)
    reference = Reference(graph, noise(graph))
    with ExitStack() as stack:
        pair = [verified(stack, engine, reference)[0] for _ in range(2)]

        def together():
            for instance in pair:
                instance.schedule()
            for instance in pair:
                instance.wait()

        rounds = [(seconds(lambda: [each.process() for each in pair]), seconds(together)) for _ in range(200)]
    serial, scheduled = (statistics.median(each) * 1e3 for each in zip(*rounds, strict=True))
    print(f"=> two graphs of 16 nodes: {serial:.2f} ms in turn, {scheduled:.2f} ms scheduled together")


AT_EACH_RESOLUTION = (*SHIPPED, "untuned")
ONCE = {"memory": memory, "compile": compile_time, "overlap": overlap}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join([*AT_EACH_RESOLUTION, *ONCE])}")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--resolutions", default="FHD")
    parser.add_argument("--only", type=lambda text: text.split(","), help="the names of specs")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--minima", action="store_true", help="for a busy machine; of CPU time, with one thread")
    parser.add_argument("--depths", type=int, nargs="+", default=[4, 16, 64], help="of the chains to compile")
    options = parser.parse_args()
    parts = options.parts or [*AT_EACH_RESOLUTION, *ONCE]
    if unknown := set(parts).difference(AT_EACH_RESOLUTION, ONCE):
        parser.error(f"there is no part {unknown.pop()}")
    engines = [get_engine(name) for name in ("halide", "opencv", *["openvx"] * ("SPECC_OPENVX_LIB" in os.environ))]
    for engine in engines:
        engine.start(options.threads)
    for resolution in map(Resolution.parse, options.resolutions.split(",")):
        side_by_side(parts, engines, resolution, options)
    for part in filter(ONCE.get, parts):
        ONCE[part](engines[0], options)


if __name__ == "__main__":
    main()
