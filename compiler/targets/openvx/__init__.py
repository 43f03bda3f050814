"""Any vendor's OpenVX library, through ctypes. Nothing is loaded until a graph is to run."""

import hashlib
import os
from pathlib import Path

from ...vision.graph import Graph, Value
from ..base import FrameworkUnavailable
from ..engine import Capability, Engine, Instance, Way
from .colour import inexpressible
from .context import Context, close_shared_context, shared_context
from .library import Library, load_library

LIBRARY_VARIABLE = "SPECC_OPENVX_LIB"
_WARPS = frozenset({"warp_affine", "warp_perspective", "remap"})
# Each result depends on where the valid region ends.
_SUMMARIES = frozenset(
    {"histogram", "equalize_hist", "mean_std_dev", "min_max_loc", "fast_corners", "harris_corners", "hough_lines_p"}
)


class OpenVxEngine(Engine):
    name = "openvx"
    package = "ctypes"
    capabilities = frozenset(Capability)
    install_hint = f"name a vendor's libopenvx with --openvx-lib or {LIBRARY_VARIABLE}"

    def __init__(self, mode: str | None = None, device: str | None = None, library: str | Path | None = None) -> None:
        super().__init__(mode, device)
        named = library or os.environ.get(LIBRARY_VARIABLE)
        self.path = Path(named).expanduser().absolute() if named else None

    def installed(self) -> bool:
        return self.path is not None

    @property
    def library(self) -> Library:
        if self.path is None:
            raise FrameworkUnavailable(f"openvx has no library to run on: {self.install_hint}")
        return load_library(self.path)

    def context(self) -> Context:
        return shared_context(self.library)

    def close(self) -> None:
        """Releases the context, once every instance is released. The next instance opens another."""
        close_shared_context(self.library)

    def environment(self, threads: int, device: str) -> dict[str, str]:
        """Some libraries load their kernels by bare name, from files beside them."""
        folders = [str(self.path.parent) if self.path else "", os.environ.get("LD_LIBRARY_PATH")]
        return {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))}

    def start(self, threads: int) -> None:
        """OpenVX has no setting for threads, so the process is kept to that many cores."""
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
        elif threads != os.cpu_count():
            raise FrameworkUnavailable("on this system, an OpenVX library cannot be kept to fewer than all cores")
        self.context()

    def threads_in_effect(self) -> dict[str, int]:
        return {"cores": len(os.sched_getaffinity(0))} if hasattr(os, "sched_getaffinity") else {}

    def versions(self) -> dict[str, str]:
        """Vendors seldom change a library's version when they change its code, so its files' digest is one too."""
        library, digest = self.library, hashlib.sha256()
        # The kernels may be in modules beside it.
        for file in sorted({each.resolve() for each in (*library.files, *library.path.parent.glob("libopenvx-*"))}):
            digest.update(file.read_bytes())
        return {self.name: self.context().implementation(), "openvx build": digest.hexdigest()[:12]}

    def lacks(self, graph: Graph) -> str | None:
        own = next((node.kernel.name for node in graph.nodes if node.kernel.vx_function is None), None)
        if own:
            return f"{own} is the spec's own kernel, which no OpenVX library has"
        return _counts_undefined(graph) or inexpressible(graph)

    def instantiate(self, graph: Graph, way: Way) -> Instance:
        from .instances import VxInstance

        return VxInstance(self.context(), graph, way)


def _counts_undefined(graph: Graph) -> str | None:
    warped: set[Value] = set()
    for node in graph.nodes:
        name = node.kernel.name
        if warped.intersection(node.inputs):
            if name in _SUMMARIES:
                return f"OpenVX takes a whole warp as valid, so {name} would count undefined pixels: set `border`"
            warped.update(node.outputs)
        elif name in _WARPS and not node.outputs[0].is_all_valid:
            warped.update(node.outputs)
    return None
