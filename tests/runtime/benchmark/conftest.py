import textwrap

import pytest
import yaml

CASES = """
import numpy as np

def inputs():
    for size in (10, 20, 30):
        yield dict(category=("float64",), x=np.int64(size), input_args=(np.random.random(size),), input_kwargs={})

def validate(args, kwargs, output):
    np.testing.assert_allclose(output, 2 * args[0])

def double(values):
    return values + values
"""


@pytest.fixture
def write_benchmark(tmp_path):
    """Writes a benchmark that doubles arrays. A name is a function of impl.py, and a key set to None is left out."""

    def write(code="", names=("double",), folder="doubling", **changes):
        home = tmp_path / folder
        home.mkdir(parents=True, exist_ok=True)
        (home / "impl.py").write_text(CASES + textwrap.dedent(code))
        spec = {
            "name": "Doubling",
            "xlabel": "Values",
            "input_generator": "impl.py:inputs",
            "validator": "impl.py:validate",
            "implementations": [
                name if isinstance(name, dict) else {"name": name, "function": f"impl.py:{name}"} for name in names
            ],
            **changes,
        }
        (home / "bench.yaml").write_text(yaml.safe_dump({key: value for key, value in spec.items() if value}))
        return home

    return write
