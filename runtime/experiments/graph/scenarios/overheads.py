"""The fixed costs of an OpenVX library: mapping an image, dispatching a node, and making contexts and graphs."""

from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from specc.compiler.targets.engine import Way
from specc.compiler.targets.openvx import abi
from specc.compiler.targets.openvx.context import Context

from ....errors import CaseFailure
from ..variants import Call, Readings, Trial, run_and_check
from .base import Figures, Scenario, Timings, count, duration

if TYPE_CHECKING:
    from ..stage import Stage

NO_OP_NODES = 64
_USAGES = {"read": abi.READ_ONLY, "read_write": abi.READ_AND_WRITE}


def _map_variants(stage: "Stage") -> dict[str, Trial]:
    stage.vendor("vxMapImagePatch")
    from specc.compiler.targets.openvx.instances import VxInstance
    from specc.compiler.targets.openvx.user_kernels import native_no_op

    loaded, no_op = stage.load(), native_no_op()
    assert isinstance(loaded.instance, VxInstance)
    image = loaded.instance.first_image()

    def arrange(usage: int, stand_in: object = None) -> Call:
        loaded.ready()
        return image.round_trip(usage, stand_in)

    def check(trial: Trial) -> float:
        """The graph must find the mapped image as it was, and see what is then written through a mapping."""
        return run_and_check(loaded, f"the graph behind {trial.name}")

    variants = {name: Trial(partial(arrange, usage), check) for name, usage in _USAGES.items()}
    return {**variants, "binding": Trial(partial(arrange, abi.READ_ONLY, no_op), lambda _: None)}


def _map(times: Timings) -> Figures:
    for name in _USAGES:
        if (own := times[name] - times["binding"]) > 0:
            yield duration(f"map_unmap_{name}_us", own)
        else:
            yield f"no map_unmap_{name}_us: it is too short to tell from the cost of calling the library"
    yield duration("binding_overhead_us", times["binding"])


def _user_kernel_variants(stage: "Stage") -> dict[str, Trial]:
    context = stage.vendor("user kernels").context()
    from specc.compiler.targets.openvx.user_kernels import CallCounter, UserKernel, native_no_op

    scope, counter = stage.cleanup.enter_context(context.scope()), CallCounter()
    timed, counted = UserKernel(scope, native_no_op()), UserKernel(scope, counter.function)

    def chain(depth: int) -> Trial:
        graph = timed.chain(depth)

        def check(_: Trial) -> None:
            """A no-op leaves no trace, so a twin of the graph counts its calls."""
            twin = counted.chain(depth)
            for _run in range(2):
                counter.calls = 0
                twin.process()
                if counter.calls != depth:
                    raise CaseFailure("wrong", f"a graph of {depth} user nodes called them {counter.calls} times")

        return Trial(lambda: graph.process, check)

    return {"one": chain(1), "many": chain(NO_OP_NODES)}


def _user_kernel(times: Timings) -> Figures:
    yield count("node_count", NO_OP_NODES)
    yield duration("one_node_graph_us", times["one"])
    # The call from Python and the graph's own fixed cost are in both, and cancel.
    if (each := (times["many"] - times["one"]) / (NO_OP_NODES - 1)) > 0:
        yield duration("user_kernel_overhead_ns", each)
    else:
        yield "no user_kernel_overhead_ns: the longer chain took no longer"


def _lifecycle_variants(stage: "Stage") -> dict[str, Trial]:
    engine, graph = stage.vendor("contexts"), stage.graph
    engine.require(graph, Way.FUSED)
    library = engine.library

    def arrange_context() -> Call:
        # While one is open, some libraries just hand it out again.
        engine.close()
        return lambda: Context(library).release()

    def cycle() -> None:
        with engine.create(graph, Way.FUSED) as instance:
            instance.verify()

    def arrange_graph() -> Call:
        engine.context()
        return cycle

    def check(trial: Trial) -> float:
        """A graph that is built after all that tearing down must work."""
        with ExitStack() as cleanup:
            return run_and_check(stage.load(cleanup=cleanup), f"a graph built after the {trial.name} cycle")

    def leak() -> Readings:
        before = engine.context().live_objects()
        cycle()
        return {"leaked": engine.context().live_objects() - before}

    return {"context": Trial(arrange_context, check), "graph": Trial(arrange_graph, check, after=leak)}


def _lifecycle(times: Timings) -> Figures:
    yield duration("context_cycle_ms", times["context"])
    yield duration("graph_cycle_ms", times["graph"])
    yield count("leaked_references", times.readings("graph")["leaked"])


MAP_UNMAP = Scenario("map_unmap", "framework_overhead", "a round trip through vxMapImagePatch", _map_variants, _map)
USER_KERNEL_OVERHEAD = Scenario(
    "user_kernel_overhead",
    "framework_overhead",
    "dispatching a user node that does nothing",
    _user_kernel_variants,
    _user_kernel,
    runs_the_graph=False,
)
CONTEXT_LIFECYCLE = Scenario(
    "context_lifecycle",
    "framework_overhead",
    "creating and releasing a context, and building and tearing down a graph",
    _lifecycle_variants,
    _lifecycle,
)
