"""specc with Linux's facilities taken away, and with no UTF-8 by default."""

import json
from functools import partial
from pathlib import Path

import pytest
from stored_results import CHAIN, changed, store

NO_UTF_8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}


@pytest.fixture
def on(specc):
    def system(name):
        path = str(Path(__file__).parents[1] / "support/no_linux")
        return partial(specc, PYTHONPATH=path, SPECC_TEST_SYSTEM=name, **NO_UTF_8)

    return system


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_every_kind_runs_and_renders_again(on, write_spec, system, tmp_path):
    specc = on(system)
    write_spec(name="Kette → λ")
    for kind in ("graph", "benchmark"):
        specc("new", kind, kind)
    specc("run", "--resolution", "64x48", "--repeats", "1")
    again = specc("run", "chain.yaml", "--cache", "cold", "--repeats", "1", "--json")
    assert "warning" not in again.stderr
    (result,) = json.loads(again.stdout)["results"]
    # This shows that the facilities were gone.
    assert not any("peak_memory" in metric["name"] for metric in result["metrics"])
    assert "Kette → λ" in (tmp_path / "out/index.html").read_text("utf-8")
    assert "FLOP" in specc("explain", "chain.yaml").stdout
    specc("compare", *sorted(tmp_path.glob("out/runs/*")))


def test_no_page_gets_a_name_that_windows_refuses(on, tmp_path):
    store(
        [changed(CHAIN, spec=spec) for spec in ("a:b", "what?", "x/AUX", "nul.txt", "dot./x", "plain")],
        tmp_path / "out",
    )
    on("win32")("render")
    assert sorted(page.parts[-3] for page in tmp_path.glob("out/**/results.html")) == ["out", *["renamed"] * 5]
