"""Times graphs on several engines, after checking each: python tests/benchmarks/graph_engines.py --help"""

import argparse
import random
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.comparison import Reference
from specc.schema import Resolution

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from random_graphs import FILTERS, graph_spec, noise

GRAPHS = {
    "box_x4": "box3x3(box3x3(box3x3(box3x3(src))))",
    "mixed_x4": "erode3x3(median3x3(box3x3(gaussian3x3(src))))",
    "open": "dilate3x3(erode3x3(src))",
    "edges": 'x, y = sobel3x3(src); threshold(convert_depth(magnitude(x, y), to="U8"), value=100)',
    "polar": "x, y = sobel3x3(src); length = magnitude(x, y); angle = phase(x, y)",
    "rejoin": "g = gaussian3x3(src); abs_diff(dilate3x3(median3x3(g)), erode3x3(box3x3(g)))",
    "erode": "erode3x3(src)",
    "not": "not_(src)",
}
OUTPUTS = {"polar": {"outputs": ["length", "angle"]}}


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def verified(stack, engine, graph, reference):
    instance = stack.enter_context(engine.create(graph, engine.positive_way))
    verify = seconds(instance.verify)
    instance.write(reference.inputs)
    instance.process()
    comparison = reference.compare(instance.read(), engine.tolerance)
    if not comparison.ok:
        raise SystemExit(f"{engine.name}: {comparison.message}")
    return instance, verify


def throughput(engines, names, border, sizes):
    """The engines take turns in 15 rounds of 20 calls."""
    print(f"{'median ms (verify s)':<22}" + "".join(f"{engine.name:>18}" for engine in engines))
    for name in names:
        graph = graph_at(graph_spec(GRAPHS[name], border=border, **OUTPUTS.get(name, {})), sizes)
        reference = Reference(graph, noise(graph))
        with ExitStack() as stack:
            built = [verified(stack, engine, graph, reference) for engine in engines]
            samples = [[] for _ in engines]
            for _ in range(15):
                for (instance, _), own in zip(built, samples, strict=True):
                    own += [seconds(instance.process) for _ in range(20)]
        cells = [
            f"{statistics.median(own) * 1e3:.3f} ({verify:.2f})"
            for own, (_, verify) in zip(samples, built, strict=True)
        ]
        print(f"{name:<22}" + "".join(f"{cell:>18}" for cell in cells), flush=True)


def compile_times(engine, depths, sizes):
    """The filters are in a seeded order, so that no two groups share their code."""
    for depth in depths:
        program = "\n".join(f"src = {name}(src)" for name in random.Random(0).choices(FILTERS, k=depth))
        graph = graph_at(graph_spec(program, border="replicate"), sizes)
        with ExitStack() as stack:
            _, verify = verified(stack, engine, graph, Reference(graph, noise(graph)))
        print(f"{depth:>4} nodes: verified in {verify:.1f} s, {verify / depth * 1e3:.0f} ms a node", flush=True)


def overlap(engine, sizes):
    graph = graph_at(graph_spec(GRAPHS["box_x4"], border="replicate"), sizes).chained(4)
    reference = Reference(graph, noise(graph))
    with ExitStack() as stack:
        pair = [verified(stack, engine, graph, reference)[0] for _ in range(2)]

        def together():
            for instance in pair:
                instance.schedule()
            for instance in pair:
                instance.wait()

        rounds = [(seconds(lambda: [each.process() for each in pair]), seconds(together)) for _ in range(200)]
    in_turn, scheduled = (statistics.median(each) * 1e3 for each in zip(*rounds, strict=True))
    print(f"two graphs of 16 nodes: {in_turn:.2f} ms in turn, {scheduled:.2f} ms scheduled together")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engines", default="halide,opencv", help="openvx reads SPECC_OPENVX_LIB")
    parser.add_argument("--graphs", default=",".join(GRAPHS))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--resolution", type=Resolution.parse, default="FHD")
    parser.add_argument("--border", default="undefined")
    parser.add_argument("--depths", type=int, nargs="+", help="time the first engine's verify on chains instead")
    parser.add_argument("--overlap", action="store_true", help="time two scheduled graphs instead")
    options = parser.parse_args()
    engines, sizes = [get_engine(name) for name in options.engines.split(",")], vars(options.resolution)
    for engine in engines:
        engine.start(options.threads)
    if options.depths:
        compile_times(engines[0], options.depths, sizes)
    elif options.overlap:
        overlap(engines[0], sizes)
    else:
        throughput(engines, options.graphs.split(","), options.border, sizes)


if __name__ == "__main__":
    main()
