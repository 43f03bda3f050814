"""Any program gives NumPy's result, however it is planned."""

import numpy as np
import pytest
from formulas import IllConditioned, assert_all_agree, data, evaluate
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st
from random_programs import random_spec

from specc.compiler.linalg.kernels import SMALL_FLOPS


@pytest.mark.usefixtures("every_rewrite_at_any_size")
@pytest.mark.parametrize(
    ("framework", "examples", "as_if_large"),
    [
        ("numpy", 300, True),
        ("numpy", 150, False),
        ("jax", 15, False),
        ("torch:eager", 100, False),
        ("tensorflow:eager", 100, False),
    ],
)
def test_written_positive_and_negative_equal_numpy(framework, examples, as_if_large, monkeypatch):
    for kernel in SMALL_FLOPS if as_if_large else ():
        monkeypatch.setitem(SMALL_FLOPS, kernel, 0)

    @settings(max_examples=examples, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.randoms(use_true_random=True))
    def check(random):
        spec = random_spec(random)
        operands = data(spec, seed=random.randrange(2**32))
        try:
            with np.errstate(all="raise", under="ignore"):
                expected = evaluate(spec, operands, worst=300)
        except (IllConditioned, FloatingPointError, np.linalg.LinAlgError):
            reject()
        if max(np.abs(output).max() for output in expected) > 1e6:
            reject()
        compiled = assert_all_agree(spec, framework, operands, expected)
        assert compiled.positive.flops <= compiled.written.flops <= compiled.negative.flops

    check()
