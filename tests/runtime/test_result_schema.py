"""The JSON Schema of a stored result. The importers' tests hold their results to it too."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from specc.runtime.results.schema import result_schema

VALIDATOR = Draft202012Validator(result_schema())
FORMAT_1 = [json.loads(path.read_bytes()) for path in sorted(Path(__file__).parent.glob("format_1/runs/*/*.json"))]


def test_the_published_schema_is_the_models():
    Draft202012Validator.check_schema(result_schema())
    published = json.loads((Path(__file__).parents[2] / "docs/result.schema.json").read_bytes())
    assert published == result_schema(), "run: specc schema result > docs/result.schema.json"


def test_results_of_every_kind_and_of_the_first_release_fit(specc, stored):
    for kind in ("expression", "graph", "benchmark"):
        specc("new", kind, kind)
    specc("run", "--resolution", "64x48", "--size", "n=20", "--repeats", "1", "--run-only")
    assert {result["kind"] for result in stored()} == {"expression", "graph", "benchmark"}
    assert {result["status"] for result in FORMAT_1} == {"ok", "wrong"}
    for result in (*stored(), *FORMAT_1):
        VALIDATOR.validate(result)


@pytest.mark.parametrize(
    "change",
    [
        {"format": 2},
        {"kind": "other"},
        {"status": "fine"},
        {"samples": {"a": [0]}},
        {"settings": {}},
        {"metrics": [{}]},
    ],
)
def test_a_damaged_result_does_not_fit(change):
    assert not VALIDATOR.is_valid(FORMAT_1[0] | change)
