"""Steps for which `halide` has code of its own, at sizes on both sides of its tiles and vectors."""

import numpy as np
import pytest
from openvx_cases import outputs_of
from random_graphs import graph_spec, noise

from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.comparison import Reference

pytest.importorskip("halide")
TABLE = [level * 77 % 256 for level in range(256)]


def assert_exact(program, inputs=None, border="replicate", size=(131, 70), change=lambda plane: plane):
    graph = graph_at(graph_spec(program, inputs, border), dict(zip(("width", "height"), size, strict=True)))
    given = {name: change(each) for name, each in noise(graph).items()}
    reference, engine = Reference(graph, given), get_engine("halide")
    comparison = reference.compare(outputs_of(engine, graph, given), engine.tolerance)
    assert comparison.ok, comparison.message
    return reference.outputs


def tensors(format, **shapes):
    return {name: {"format": format, "shape": shape} for name, shape in shapes.items()}


@pytest.mark.parametrize(("format", "divisor"), [("TENSOR_Q78", 50), ("TENSOR_S8", 100), ("TENSOR_U8", 200)])
def test_a_product_of_matrices(format, divisor):
    declared = tensors(format, a=[515, 19], b=[515, 21], c=[21, 19])
    program = "tensor_matrix_multiply(a, b, c, transpose_a=True, transpose_c=True)"
    (product,) = assert_exact(program, declared, change=lambda each: (each / divisor).astype(each.dtype)).values()
    assert len(np.unique(product)) > 20


def test_a_product_whose_sums_pass_32_bits_and_then_cancel():
    def extreme(each):
        signs = np.where(np.arange(600) < 300, 1, -1) if len(each) == 1 else 1
        return np.broadcast_to(32767 * signs, each.shape).astype(np.int16)

    outputs = assert_exact(
        "tensor_matrix_multiply(a, b)", tensors("TENSOR_Q78", a=[1, 600], b=[600, 2]), change=extreme
    )
    assert not outputs["output"].any()


@pytest.mark.parametrize(("border", "size"), [("undefined", (131, 70)), ("replicate", (2048, 751))])
@pytest.mark.parametrize("multiplies_bytes", [False, True])
def test_the_mean_and_deviation_of_the_valid_region(border, size, multiplies_bytes, monkeypatch):
    monkeypatch.setattr("specc.compiler.targets.halide.moments.MULTIPLIES_BYTES", multiplies_bytes)
    assert_exact("mean_std_dev(erode3x3(src))", border=border, size=size)


@pytest.mark.parametrize("format", ["TENSOR_Q78", "TENSOR_U8"])
def test_a_transpose(format):
    assert_exact("tensor_transpose(src)", {"src": format})


@pytest.mark.parametrize("threads", [1, 5])
def test_tables_between_stencils(threads, monkeypatch):
    monkeypatch.setenv("HL_NUM_THREADS", str(threads))
    assert_exact(f"t = table_lookup(not_(box3x3(src)), table={TABLE}); xor(erode3x3(t), equalize_hist(t))")


def test_the_host_looks_up_every_level_in_every_lane():
    pytest.importorskip("numba")
    from specc.compiler.host.lookup import look_up

    table, levels = np.random.default_rng(0).permutation(256).astype(np.uint8), np.arange(257 * 65) % 257 % 256
    look_up(table, levels.astype(np.uint8), found := np.zeros(len(levels), np.uint8))
    np.testing.assert_array_equal(found, table[levels])


@pytest.mark.parametrize("factor", [0.75, 1.3, 1.5])
def test_scaling_with_and_without_a_short_period(factor):
    assert_exact(f"scale_image(src, factor={factor})", border="constant", size=(200, 12))


@pytest.mark.parametrize("border", ["constant", "replicate"])
@pytest.mark.parametrize(
    ("arguments", "size"),
    [
        ("matrix=[[0, 0.5], [1.7, 0], [-3, -2.5]]", (131, 70)),
        ("matrix=[[0.3, 0.2], [0.1, 0.4], [-2.5, -2.5]], width=40, height=19", (2, 1)),
        ("matrix=[[9.1, 0.2], [0.1, 8.3], [-2.5, -2.5]], width=17, height=11", (131, 70)),
    ],
    ids=["quarter turn", "one row", "much smaller"],
)
def test_a_warp_past_every_edge(arguments, size, border):
    assert_exact(f"warp_affine(src, {arguments})", border=border, size=size)


def test_a_warp_whose_threads_share_the_packed_rows(monkeypatch):
    monkeypatch.setenv("HL_NUM_THREADS", "3")
    assert_exact("warp_affine(src, matrix=[[0.8, -0.6], [0.6, 0.8], [-50, 200]])", border="constant", size=(521, 401))
