"""What can be measured of a graph. A new scenario is one `Scenario` here, and its name in the graph schema."""

from .base import Scenario
from .dividends import GRAPH_DIVIDEND, PARALLEL_BRANCHES
from .extensions import NN_GRAPH, PIPELINED_STREAMING
from .overheads import CONTEXT_LIFECYCLE, MAP_UNMAP, USER_KERNEL_OVERHEAD
from .scheduling import ASYNC_STREAMING, DETERMINISM_UNDER_LOAD
from .throughput import THROUGHPUT
from .verify import VERIFY_CHAIN

SCENARIOS = {
    scenario.name: scenario
    for scenario in (
        THROUGHPUT,
        GRAPH_DIVIDEND,
        VERIFY_CHAIN,
        PARALLEL_BRANCHES,
        ASYNC_STREAMING,
        MAP_UNMAP,
        USER_KERNEL_OVERHEAD,
        CONTEXT_LIFECYCLE,
        DETERMINISM_UNDER_LOAD,
        PIPELINED_STREAMING,
        NN_GRAPH,
    )
}

__all__ = ["SCENARIOS", "Scenario"]
