"""What the diagnosis says of given times."""

import pytest

from specc.runtime.experiments.expression.diagnosis import Diagnosis
from specc.runtime.results.model import VariantRecord

FLOPS = {"positive": 1, "own_best": 2, "without_chain": 100, "without_cse": 4, "without_motion": 3}
VARIANTS = {name: VariantRecord(flops=flops) for name, flops in FLOPS.items()}


def rounds(motion):
    steady = {"positive": 1.0, "own_best": 1.5, "without_chain": 57.0, "without_cse": 1.5}
    return [steady | {"without_motion": seconds} for seconds in motion]


def test_it_names_what_is_missed_and_its_worth_costliest_first():
    diagnosis = Diagnosis(VARIANTS, rounds([3.0, 3.0, 3.0]))
    assert list(diagnosis.findings()) == [
        "no chain reordering: 38×",
        "no code motion: 2.0×",
        "its own operations take 1.5× the time of the best plan on BLAS and LAPACK",
        "sharing of sub-expressions: no slower without it, at 2.0× the FLOPs",
    ]
    assert {metric.name: metric.value for metric in diagnosis.metrics()}["without_chain.cost"] == pytest.approx(38)
    assert diagnosis.in_doubt() == []


def test_a_noisy_difference_is_sampled_again_and_never_claimed():
    diagnosis = Diagnosis(VARIANTS, rounds([1.2, 2.6, 1.9]))
    assert diagnosis.in_doubt() == ["without_motion", "own_best", "positive"]
    assert any(finding.startswith("cannot tell whether code motion") for finding in diagnosis.findings())
