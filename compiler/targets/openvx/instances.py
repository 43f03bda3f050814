"""A graph in a library: as one vx_graph, as one for each node, or as vxu calls."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...vision.graph import Graph, Node, Value
from ...vision.lowering import lower
from ...vision.planes import HostCall
from ..engine import Instance, Unsupported, Way
from . import abi
from .arguments import DataObject, bind_node, data_object
from .colour import colour_spaces
from .context import Context
from .graphs import VxGraph
from .images import Image
from .library import CallFailed, Handle


class VxInstance(Instance):
    def __init__(self, context: Context, graph: Graph, way: Way) -> None:
        super().__init__(graph)
        self.scope = context.scope()
        self.data: dict[Value, DataObject] = {}
        self.graphs: list[VxGraph] = []
        self._context, self._spaces = context, dict(colour_spaces(graph))
        self._used = {*graph.outputs, *(value for node in graph.nodes for value in node.inputs)}
        self._steps: list[Callable[[], None]] = []
        try:
            called = [node for node in graph.nodes if node.kernel.vx_function]
            for node in graph.nodes:
                if not node.kernel.vx_function:
                    self._add_constant(node)
            if way == Way.IMMEDIATE:
                self._add_calls(called)
            else:
                for nodes in [[node] for node in called] if way == Way.NODES else [called]:
                    self._add_graph(nodes, virtual=way == Way.FUSED)
        except BaseException:
            self.release()
            raise

    def verify(self) -> None:
        try:
            for graph in self.graphs:
                graph.verify()
        except CallFailed as failed:
            # Binary images are an optional part of OpenVX.
            if failed.status == abi.INVALID_FORMAT and any(value.type.format == "U1" for value in self.data):
                raise Unsupported(f"the library takes no U1 image here: {failed}") from None
            raise
        if len(self._steps) == 1:
            self.process = self._steps[0]  # type: ignore[method-assign]

    def write(self, inputs: Mapping[str, Any]) -> None:
        for value in self.graph.inputs:
            if value in self.data:
                self.data[value].write(inputs[value.name])

    def process(self) -> None:
        for step in self._steps:
            step()

    def read(self) -> dict[str, Any]:
        return {value.name: self.data[value].read() for value in self.graph.outputs}

    def schedule(self) -> None:
        self.graphs[0].schedule() if len(self.graphs) == 1 else super().schedule()

    def wait(self) -> None:
        self.graphs[0].wait() if len(self.graphs) == 1 else super().wait()

    def node_seconds(self) -> list[float] | None:
        self.process()
        counted = [graph.last_seconds() for graph in self.graphs]
        if not counted or None in counted:
            return None
        return [seconds for each in counted if each for seconds in each.nodes]

    def graph_seconds(self) -> float | None:
        counted = self.graphs[0].last_seconds() if len(self.graphs) == 1 else None
        return counted.graph if counted else None

    def first_image(self) -> Image:
        """Of the inputs that a node reads."""
        return next(each for value in self.graph.inputs if isinstance(each := self.data.get(value), Image))

    def release(self) -> None:
        self.scope.release()

    def _add_constant(self, node: Node) -> None:
        """A node that reads only its inputs' sizes is data to a library."""
        (step,), (value,) = lower(self.graph.single(node)).steps, node.outputs
        assert isinstance(step, HostCall)
        self.data[value] = self._new(value)
        self.data[value].write(value.type.join(step.function()))

    def _add_calls(self, nodes: Sequence[Node]) -> None:
        context, border = self._context, self.graph.border
        self._steps.append(lambda: context.use_immediate_border(border))
        for node in nodes:
            self._make_data(node, None)
            arguments, afterwards = bind_node(self.scope, node, self.data, immediate=True)
            self._steps.append(context.library.bound(str(node.kernel.vxu_function), context.handle, *arguments))
            self._steps += afterwards

    def _add_graph(self, nodes: Sequence[Node], virtual: bool) -> None:
        graph, border = VxGraph(self.scope), self.graph.border
        for node in nodes:
            self._make_data(node, graph.handle if virtual else None)
            arguments = bind_node(self.scope, node, self.data, immediate=False).arguments
            handle = graph.add(str(node.kernel.vx_function), *arguments)
            if border.mode != "undefined":
                setting = abi.border(border.mode, border.value)
                self.scope.library.set("vxSetNodeAttribute", handle, abi.NODE_BORDER, setting)
        self.graphs.append(graph)
        self._steps.append(graph.process)

    def _make_data(self, node: Node, virtual_in: Handle | None) -> None:
        optional = {node.value_for(each) for each in node.kernel.vx_arguments if each.is_optional}
        for value in (*node.inputs, *node.outputs):
            if value not in self.data and (value in self._used or value not in optional):
                is_seen = value in self.graph.inputs or value in self.graph.outputs
                self.data[value] = self._new(value, None if is_seen else virtual_in)

    def _new(self, value: Value, virtual_in: Handle | None = None) -> DataObject:
        made = data_object(self.scope, value, virtual_in)
        if space := abi.COLOUR_SPACES.get(self._spaces.get(value, "")):
            self.scope.library.set("vxSetImageAttribute", made.handle, abi.IMAGE_SPACE, ctypes.c_int32(space))
        return made
