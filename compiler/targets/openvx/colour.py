"""In OpenVX a colour space and a range belong to an image, where a spec gives them to a conversion."""

from ...vision.graph import Graph, Node, Value
from . import abi


def colour_space(node: Node) -> str | None:
    """What the node's images must be set to, unless that is the default."""
    space = node.parameters.get("space")
    return space if space in abi.COLOUR_SPACES else None


def inexpressible(graph: Graph) -> str | None:
    spaces: dict[Value, str] = {}
    for node in graph.nodes:
        if node.kernel.name != "color_convert":
            continue
        if node.parameters["range"] != "full":
            return "an OpenVX program cannot make an image of restricted range"
        for value in (*node.inputs, *node.outputs):
            if spaces.setdefault(value, node.parameters["space"]) != node.parameters["space"]:
                return f"in OpenVX an image has one colour space, and {value.name} is converted in two"
    return None
