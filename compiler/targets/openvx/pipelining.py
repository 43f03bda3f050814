"""Streaming frames through a graph's queues, with vx_khr_pipelining."""

from collections.abc import Mapping
from ctypes import byref, c_uint32
from typing import Any

from ...vision.graph import Graph, Value
from ..engine import Way
from . import abi
from .arguments import DataObject
from .context import Context
from .instances import VxInstance
from .library import Handle


class Pipeline(VxInstance):
    """Each input and output is a queue of `depth` buffers. A slot is one buffer of each."""

    def __init__(self, context: Context, graph: Graph, depth: int) -> None:
        # Asked for first, as the reason for a library that lacks the extension.
        context.library.function("vxSetGraphScheduleConfig")
        super().__init__(context, graph, Way.FUSED)
        self._depth = depth
        self._handle = self.graphs[0].handle
        self._buffers: dict[Value, list[DataObject]] = {}
        # For each graph parameter. A value that several nodes use is a parameter for each of them.
        self._queues: list[list[DataObject]] = []

    def verify(self) -> None:
        library = self.scope.library
        for node, handle in zip(self.graph.nodes, self.graphs[0].nodes, strict=True):
            for position, argument in enumerate(node.kernel.vx_arguments):
                if (value := node.value_for(argument)) and value in (*self.graph.inputs, *self.graph.outputs):
                    if value not in self._buffers:
                        spare = (self._new(value) for _ in range(self._depth - 1))
                        self._buffers[value] = [self.data[value], *spare]
                    parameter = self.scope.create("Parameter", "vxGetParameterByIndex", handle, position)
                    library.call("vxAddParameterToGraph", self._handle, parameter)
                    self._queues.append(self._buffers[value])
        lists = [(Handle * self._depth)(*(buffer.handle for buffer in queue)) for queue in self._queues]
        entries = [abi.QueueParameters(index, self._depth, handles) for index, handles in enumerate(lists)]
        table = (abi.QueueParameters * len(entries))(*entries)
        library.call("vxSetGraphScheduleConfig", self._handle, abi.SCHEDULE_QUEUE_AUTO, len(entries), table)
        self.graphs[0].verify()

    def write_slot(self, slot: int, inputs: Mapping[str, Any]) -> None:
        for value in self._buffers.keys() & self.graph.inputs:
            self._buffers[value][slot].write(inputs[value.name])

    def read_slot(self, slot: int) -> dict[str, Any]:
        return {value.name: self._buffers[value][slot].read() for value in self.graph.outputs}

    def stream(self, frames: int) -> None:
        """Keeps every slot in flight until that many frames are done."""
        library, done, count = self.scope.library, Handle(), c_uint32()
        for frame in range(frames + self._depth):
            if frame >= self._depth:
                for index in range(len(self._queues)):
                    library.call("vxGraphParameterDequeueDoneRef", self._handle, index, byref(done), 1, byref(count))
            if frame < frames:
                for index, queue in enumerate(self._queues):
                    ready = queue[frame % self._depth].handle
                    library.call("vxGraphParameterEnqueueReadyRef", self._handle, index, byref(ready), 1)
