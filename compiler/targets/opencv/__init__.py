"""OpenCV, as the baseline of a kernel library: one call a node, into arrays that exist already."""

from ...vision.catalogue import Tolerance
from ...vision.graph import Graph, Node
from ..engine import Capability, Way
from ..hosted import HostedEngine, Routine


class OpenCvEngine(HostedEngine):
    name = "opencv"
    package = "cv2"
    modes = ("eager",)
    ways = (Way.IMMEDIATE,)
    capabilities = frozenset({Capability.NODE_COUNTERS})

    def environment(self, threads: int, device: str) -> dict[str, str]:
        """`gemm` runs on a BLAS of OpenCV's own, which `setNumThreads` does not reach."""
        return {"OPENBLAS_NUM_THREADS": str(threads)}

    def start(self, threads: int) -> None:
        cv2 = self.load()
        cv2.setNumThreads(threads)
        cv2.ocl.setUseOpenCL(False)

    def threads_in_effect(self) -> dict[str, int]:
        return {"opencv": self.load().getNumThreads()}

    def lacks(self, graph: Graph) -> str | None:
        self.load()
        from .equivalents import missing

        return next(filter(None, map(missing, graph.nodes)), None)

    def tolerance(self, node: Node) -> Tolerance:
        from .equivalents import equivalents

        return equivalents()[node.kernel.name].tolerance(node.parameters)

    def compile(self, graph: Graph) -> Routine:
        from .equivalents import NodeRoutine

        return NodeRoutine(graph)
