"""Graph specs: what is inferred, and where each fault is reported."""

import subprocess
import sys

import pytest
from random_graphs import graph_spec

from specc.compiler import check_graph
from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.catalogue import catalogue
from specc.compiler.vision.datatypes import Region
from specc.compiler.vision.explanation import explain_graph
from specc.schema import SpecError

HEAD = "kind: graph\nname: t\ninputs: {src: U8, wide: S16}\n"


def own(formula):
    return f"kernels:\n  k: {{inputs: [p], output: U8, formula: '{formula}'}}\ngraph: k(wide)"


# The text after HEAD, with ‸ where the fault is, and part of the message.
FAULTS = [
    ("graph: ‸box(src)", "there is no kernel box"),
    ("graph: ‸absdiff(src, src)", "did you mean abs_diff?"),
    ("graph: box3x3(‸wide)", "image must be U8, not S16"),
    ("graph: box3x3(‸later); later = not_(src)", "later is not an input or an earlier result"),
    ("graph: ‸add(src)", "add takes 2 inputs, not 1"),
    ("graph: ‸threshold(src, 100)", "parameters go by name"),
    ("graph: add(src, src, ‸polcy='wrap')", "did you mean policy?"),
    ("graph: add(src, src, policy=‸wrap)", "put it in quotes"),
    ("graph: add(src, src, policy=‸'clip')", 'must be "wrap" or "saturate"'),
    ("graph: add(src, wide, to=‸'U8')", "only if both inputs are"),
    ("graph: ‸convert_depth(src)", "needs to"),
    ("graph: convert_depth(wide, to='U8', shift=‸8)", "from 0 to 7"),
    ("graph: threshold(src, value=‸300)", "from 0 to 255 for a U8 image"),
    ("graph: ‸threshold(src, lower=3)", "both lower and upper"),
    ("graph: multiply(src, src, scale=1 ‸/ 0)", "divides by zero"),
    ("graph: multiply(src, src, scale=9 ‸** 9 ** 9)", "too large"),
    ("graph: ‸g = sobel3x3(src)", "gives 2 values"),
    ("graph: magnitude(‸sobel3x3(src))", "name them first"),
    ("graph: src ‸+ src", "call add(a, b)"),
    ("graph: ‸src", "is not made by a kernel"),
    ("graph: a = not_(src)\noutputs: [‸b]", "the graph makes no b"),
    ("graph: a = not_(src); b = a\noutputs: [a, ‸b]", "are the same image"),
    ("graph: |\n  for i in range(10 ** 4):\n    src = ‸not_(src)", "more than 2,048 nodes"),
    ("graph: |\n  ‸for i in range(0):\n    src = not_(src)", "has no result"),
    ("graph: not_(src)\nresolutions: [‸FDH]", "is not a resolution"),
    ("graph: not_(src)\nresolutions: [‸0x5]", "from 1 to 16,384"),
    ("graph: not_(src)\nborder: ‸mirror", "is not a border mode"),
    ("graph: not_(src)\n‸border_value: 3", "border: constant"),
    ("graph: not_(src)\nscenarios: [‸thruput]", "did you mean 'throughput'"),
    ("graph: not_(src)\nkernels: {‸xor: {inputs: [p], output: U8, formula: p}}", "built-in kernel"),
    (own("p ‸/ 2"), "divide with //"),
    (own("‸0.5 * p"), "integer arithmetic"),
    (own("p‸[1]"), "two offsets"),
    (own("p‸[0, 17]"), "from -16 to 16"),
    (own("‸q"), "not one of the kernel's inputs"),
    (own("9 ‸// p"), "can be zero"),
    (own("p ‸** 5"), "exceed 64 bits"),
    (own('‸eval("1")'), "no function eval"),
]


def faults_of(tmp_path, text):
    path = tmp_path / "spec.yaml"
    path.write_text(text.replace("‸", ""))
    with pytest.raises(SpecError) as error:
        check_graph(path)
    return error.value.faults


@pytest.mark.parametrize(("text", "message"), FAULTS)
def test_a_fault_is_reported_once_at_its_place(tmp_path, text, message):
    before = (HEAD + text).partition("‸")[0].split("\n")
    (fault,) = faults_of(tmp_path, HEAD + text)
    assert (fault.position.line, fault.position.column) == (len(before), len(before[-1]) + 1)
    assert message in str(fault)


def test_every_fault_is_reported_and_none_of_their_consequences(tmp_path):
    inputs = "{a: U9, b: {format: RGB, file: none.png}, c: NV12}"
    text = f"kind: graph\nname: t\nresolutions: 5x4\ninputs: {inputs}\ngraph: x = not_(a); y = blur(x); not_(y)"
    messages = [fault.message for fault in faults_of(tmp_path, text)]
    assert [message.split()[0] for message in messages] == ["'U9'", "'none.png'", "c", "there"]


def test_types_regions_and_names_are_inferred():
    program = "unused = not_(src)\nfor i in range(2):\n  src = box3x3(src)\ngx, gy = sobel3x3(src)"
    graph = graph_at(graph_spec(program), {"width": 20, "height": 10})
    assert [node.kernel.name for node in graph.nodes] == ["box3x3", "box3x3", "sobel3x3"]
    assert [value.name for value in graph.intermediates] == ["src'1", "src'2"]
    assert [(value.name, str(value.type), value.valid) for value in graph.outputs] == [
        (name, "S16 20×10", (Region(3, 3, 17, 7),)) for name in ("gx", "gy")
    ]


def test_a_graph_repeats_into_chains_and_branches():
    graph = graph_at(graph_spec("box3x3(not_(src))"), {"width": 20, "height": 10})
    chain, branches = graph.chained(3), graph.branched(4)
    assert (len(chain.nodes), chain.outputs[0].valid) == (6, (Region(3, 3, 17, 7),))
    assert len({value.name for value in branches.outputs}) == 4
    assert sum(graph.inputs[0] in node.inputs for node in branches.nodes) == 4
    with pytest.raises(ValueError, match="cannot be chained"):
        graph_at(graph_spec("sobel3x3(src)")).chained(2)


NODES = [kernel for kernel in catalogue().values() if kernel.vx_function]


def test_only_the_keypoint_grid_is_no_openvx_node():
    assert catalogue().keys() - {kernel.name for kernel in NODES} == {"keypoint_grid"}


@pytest.mark.parametrize("kernel", NODES, ids=lambda kernel: kernel.name)
def test_a_kernel_is_named_after_its_openvx_function_and_passes_it_every_input(kernel):
    assert f"vx{kernel.name.replace('_', '')}node" == kernel.vx_function.lower()
    inputs = [argument.index for argument in kernel.vx_arguments if argument.role == "input"]
    assert sorted(inputs) == list(range(len(kernel.inputs)))


def test_explain_shows_what_is_fused():
    graph = graph_at(graph_spec("g = gaussian3x3(src); out = threshold(box3x3(g), value=9)"))
    explanation = explain_graph("t", graph, get_engine("halide"))
    assert "compute out from src in strips, keeping rows of g in cache" in explanation.as_text()
    assert explanation.as_json()["negative"]["source"].count("compute") == 3


def test_checking_and_explaining_import_no_array_library():
    code = f"""
import sys
from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.explanation import explain_graph
graph = graph_at({graph_spec("box3x3(src)")!r})
for name in ("halide", "numpy", "jax", "torch", "cupy"):
    explain_graph("t", graph, get_engine(name)).as_text()
print(sorted(sys.modules.keys() & {{"numpy", "halide", "cv2", "jax", "torch"}}))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
