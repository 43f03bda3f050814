"""In OpenVX a colour space and a range belong to an image, where a spec gives them to a conversion."""

from ...vision.graph import Graph, Node, Value


def _conversions(graph: Graph) -> list[Node]:
    return [node for node in graph.nodes if node.kernel.name == "color_convert"]


def colour_spaces(graph: Graph) -> list[tuple[Value, str]]:
    return [(each, node.parameters["space"]) for node in _conversions(graph) for each in (*node.inputs, *node.outputs)]


def inexpressible(graph: Graph) -> str | None:
    if any(node.parameters["range"] != "full" for node in _conversions(graph)):
        return "an OpenVX program cannot make an image of restricted range"
    first: dict[Value, str] = {}
    for value, space in colour_spaces(graph):
        if first.setdefault(value, space) != space:
            return f"in OpenVX an image has one colour space, and {value.name} is converted in two"
    return None
