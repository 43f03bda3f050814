"""results.json and the pages, from one stored run."""

import json

import pytest

CODE = """
#### BEGIN: flawed
def flawed(values):
    # SPEEDTIP: skip the work </script>
    return values if len(values) == 20 else 2 * values
#### END: flawed

def validate(args, kwargs, output):
    return np.allclose(output, 2 * args[0])
"""
DESCRIPTION = "**Bold** <img src=x onerror=alert(1)> [link](javascript:alert(1)) ![picture](https://example.org/a.png)"


@pytest.fixture
def out(write_benchmark, specc, tmp_path):
    names = ["double", "flawed", {"name": "<b>gpu", "function": "gpu.py:run", "requires": ["gpu"]}]
    write_benchmark(CODE, names, "a folder/#1", description=DESCRIPTION, xlabel="<i>Values</i>")
    specc("run", "--repeats=5", status=1)
    return tmp_path / "out"


def test_results_json_has_numba_benchs_shape(out, stored):
    exported = json.loads((out / "a folder/#1/results.json").read_text())
    assert exported.keys() == {"name", "description", "created", "xlabel", "baseline", "implementations", "results"}
    assert [each.keys() for each in exported["implementations"]] == [{"name", "description", "source"}] * 2
    best = {name: [min(r["samples"][name]) for r in stored() if name in r["samples"]] for name in ("double", "flawed")}
    assert exported["results"] == [
        {
            "category": ["float64"],
            "double": {"x": [10, 20, 30], "times": best["double"]},
            "flawed": {"x": [10, 30], "times": best["flawed"]},
        }
    ]


def test_the_page_works_offline_and_labels_its_holes(out, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((out / "index.html").as_uri())
    page.get_by_role("link", name="Doubling").last.click()
    page.wait_for_load_state()
    assert page.locator(".gtitle").all_text_contents() == [
        "Speed-up over double",
        "Throughput, a second",
        "Seconds a call",
    ]
    assert page.locator(".textpoint").all_text_contents() == ["wrong"] * 3
    assert page.locator(".xtitle").first.text_content() == "<i>Values</i>"
    assert page.locator(".chart").last.locator(".scatterlayer .js-fill").count() == 3
    assert page.locator("strong").inner_text() == "Bold"
    assert page.locator("img, a[href^='javascript']").count() == 0
    section = page.locator(".highlight").nth(1)
    assert "def flawed" in section.inner_text()
    assert "def double" not in section.inner_text()
    assert section.locator(".cs").inner_text() == "SPEEDTIP"
    assert all(url.startswith(out.as_uri()) for url in requests)
