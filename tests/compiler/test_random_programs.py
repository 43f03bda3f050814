"""Any program gives NumPy's result, however it is planned."""

import numpy as np
import pytest
from formulas import IllConditioned, assert_all_agree, data, evaluate
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st
from random_programs import random_spec


@pytest.mark.usefixtures("every_rewrite_at_any_size")
@pytest.mark.parametrize(
    ("framework", "examples"), [("numpy", 400), ("jax", 15), ("torch:eager", 100), ("tensorflow:eager", 100)]
)
def test_written_positive_and_negative_equal_numpy(framework, examples):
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
