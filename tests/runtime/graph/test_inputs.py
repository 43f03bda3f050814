"""Scenes and image files as a graph's inputs."""

import numpy as np
import pytest
import yaml

from specc.compiler import check_graph, compile_spec
from specc.compiler.compiled_graph import graph_at
from specc.runtime.experiments.graph.inputs import paint_inputs
from specc.schema import SpecError
from specc.schema.graph import IMAGE_FORMATS

cv2 = pytest.importorskip("cv2")
SIZES = {"width": 320, "height": 240}
SCENE = {"format": "U8", "pattern": "scene"}


def spec_of(graph="not_(grey)", **inputs):
    return {"kind": "graph", "name": "Inputs", "inputs": {"grey": "U8", **inputs}, "graph": graph}


def painted(seed=0, frame=0, **inputs):
    spec = check_graph(spec_of(**inputs))
    return paint_inputs(graph_at(spec, SIZES), spec.inputs, seed, frame)


def test_a_scene_is_seeded_and_has_sparse_edges_and_corners():
    scene = painted(grey=SCENE)["grey"]
    assert np.array_equal(scene, painted(grey=SCENE)["grey"])
    assert all(np.mean(scene != painted(*other, grey=SCENE)["grey"]) > 0.5 for other in ((1, 0), (0, 1)))
    assert 0.005 < np.mean(cv2.Canny(scene, 80, 160) > 0) < 0.1
    assert 10 < len(cv2.goodFeaturesToTrack(scene, 0, 0.1, 10)) < 200


def test_a_second_scene_is_the_first_one_moved():
    inputs = painted(grey=SCENE, after=SCENE)
    assert np.array_equal(inputs["after"][1:, 2:], inputs["grey"][:-1, :-2])


@pytest.mark.parametrize("format", IMAGE_FORMATS)
def test_a_scene_fits_every_format(format):
    declared = {**SCENE, "format": format}
    type = graph_at(spec_of(other=declared), SIZES).inputs[1].type
    planes = type.split(painted(other=declared)["other"])
    assert [(each.dtype, each.shape) for each in planes] == [(each.dtype, each.shape) for each in type.layouts]
    assert all(each.std() > 0 for each in planes)


@pytest.mark.parametrize("format", ["IYUV", "NV12", "NV21", "UYVY", "YUYV"])
def test_colours_survive_the_way_back_to_rgb(format):
    rgb, yuv = (painted(other={**SCENE, "format": each})["other"] for each in ("RGB", format))
    spec = {**spec_of('color_convert(other, to="RGB")'), "inputs": {"other": format}}
    back = compile_spec(spec, "numpy", sizes=SIZES).positive(other=yuv)
    assert np.percentile(np.abs(back.astype(int) - rgb), 90) <= 2


@pytest.mark.parametrize(
    ("format", "shape", "dtype"), [("U8", (), "uint8"), ("U16", (), "uint16"), ("RGB", (3,), "uint8")]
)
def test_a_file_of_the_resolutions_size_is_read_exactly(tmp_path, format, shape, dtype):
    pixels = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (240, 320, *shape), dtype, endpoint=True)
    cv2.imwrite(str(tmp_path / "mine.png"), pixels[..., ::-1] if shape else pixels)
    declared = {"format": format, "file": str(tmp_path / "mine.png")}
    assert np.array_equal(painted(other=declared)["other"], pixels)
    assert not np.array_equal(painted(frame=1, other=declared)["other"], pixels)


def test_a_run_scales_a_file_and_reports_one_that_is_no_image(specc, tmp_path):
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(spec_of(grey={"format": "U8", "file": "mine.png"})))
    arguments = "run", "mine.yaml", "--framework", "numpy", "--resolution", "96x64", "--repeats", "2"
    cv2.imwrite(str(tmp_path / "mine.png"), painted(grey=SCENE)["grey"])
    assert "megapixels_per_sec" in specc(*arguments).stdout
    (tmp_path / "mine.png").write_text("not a picture")
    assert "mine.png as an image" in specc(*arguments, status=2).stderr


def test_an_input_has_a_file_or_a_pattern():
    with pytest.raises(SpecError, match="only an image with no file takes a pattern"):
        check_graph(spec_of(grey={**SCENE, "file": __file__}))


def test_a_sweep_of_resolutions_is_limited():
    with pytest.raises(SpecError, match="more than 10,000 cases"):
        check_graph(spec_of(grey=SCENE) | {"resolutions": [f"{width}x64" for width in range(64, 10_065)]})
