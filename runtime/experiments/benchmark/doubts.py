"""Why an output that nothing refused may still not count as checked."""

from collections.abc import Mapping

from ...results.model import VariantRecord

# Values of `checked_by` for a check that could not see the whole answer.
OUTPUT_ALONE, NO_EQUALITY, IN_PLACE = "output_alone", "no_equality", "in_place"
DOUBTS = {
    OUTPUT_ALONE: (
        "the outputs agree, but not what the baseline leaves in its arguments. "
        "If that is part of the answer, return it; if it is scratch, add a validator"
    ),
    NO_EQUALITY: "the output holds objects that cannot be compared: give them `__eq__`, or add a validator",
    IN_PLACE: "it returns None, and the validator gets the arguments as they were: return what it changes",
}


def why_unchecked(name: str, baseline: str, passed: Mapping[str, VariantRecord]) -> str | None:
    checks = [passed[name].checked_by]
    if name == baseline and checks == [None]:
        checks = [record.checked_by for record in passed.values()]
    doubts = [DOUBTS.get(check) for check in checks if check]
    if doubts:
        return None if None in doubts else doubts[0]
    if name == baseline:
        return "there is no validator, and no other implementation's output agreed with it"
    return "there is no validator, and no output of the baseline to compare with"
