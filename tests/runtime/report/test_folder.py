"""What `render` may write, and what it must leave alone."""

import pytest
from stored_results import CHAIN, changed, function_result, rerun, store

from specc.runtime.report import page_writers
from specc.runtime.report.folder import spec_folder
from specc.runtime.report.site import render_site
from specc.runtime.report.spec_files import write_spec_files


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_other_peoples_files_are_named_and_kept(specc, tmp_path):
    out = tmp_path / "out"
    store([CHAIN, function_result()], out)
    (out / "doubling").mkdir()
    theirs = ["index.html", "report.md", "results.csv", "plotly.min.js", "doubling/results.json"]
    for name in [*theirs, "notes.txt"]:
        (out / name).write_text("mine")
    before = files_in(out)
    done = specc("render", "out", status=1)
    assert before.items() <= files_in(out).items()
    assert all(f"not writing out/{name}" in done.stderr for name in theirs)
    assert not done.stdout
    assert "pass (multi_dot only)" in (out / "chain/results.html").read_text()


def test_its_own_files_are_replaced_unless_they_were_edited(tmp_path):
    render_site([CHAIN], tmp_path)
    edited = tmp_path / "report.md"
    edited.write_text(text := edited.read_text() + "My remarks")
    rendered = render_site([CHAIN, rerun(CHAIN, 2, name="Renamed")], tmp_path)
    assert list(rendered.refused) == [edited]
    assert edited.read_text() == text
    assert "Renamed" in (tmp_path / "index.html").read_text()


@pytest.mark.parametrize(
    "spec", ["../up", "a/../../up", "/absolute", "", "runs/x", "index.html", "chain/results.html", "a\0b", "x" * 300]
)
def test_no_id_leaves_the_folder_or_takes_one_of_its_names(spec, tmp_path):
    (out := tmp_path / "out").mkdir()
    rendered = render_site([CHAIN, changed(function_result(), spec=spec)], out)
    assert not rendered.refused
    assert list(tmp_path.iterdir()) == [out]
    assert not (out / "runs").exists()
    assert (out / spec_folder(spec) / "results.html").resolve().parents[1] == out / "renamed"
    assert f'href="{spec_folder(spec)}/results.html"' in (out / "index.html").read_text()


def test_a_link_is_not_followed_out_of_the_folder(tmp_path):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    out.mkdir()
    elsewhere.mkdir()
    (out / "chain").symlink_to(elsewhere)
    assert list(render_site([CHAIN], out).refused) == [out / "chain/results.html"]
    assert not list(elsewhere.iterdir())


def test_a_run_renders_the_specs_with_new_results_and_pages_that_are_gone(tmp_path):
    first = [changed(CHAIN, spec=spec) for spec in "abc"]
    render_site(first, tmp_path)
    (tmp_path / "c/results.html").unlink()
    # A changed description shows which pages were made again.
    later = [changed(result, description="Again") for result in [*first, rerun(first[1], 2)]]
    render_site(later, tmp_path, keep_unchanged=True)
    assert [spec for spec in "abc" if "Again" in (tmp_path / spec / "results.html").read_text()] == ["b", "c"]


def test_several_processes_write_the_same_files_and_name_what_they_leave_alone(tmp_path, monkeypatch):
    results = [*(changed(CHAIN, spec=f"spec{number}") for number in range(5)), function_result()]
    alone, shared = tmp_path / "alone", tmp_path / "shared"
    for folder in (alone, shared):
        (folder / "doubling").mkdir(parents=True)
        (folder / "doubling/results.json").write_text("mine")
    render_site(results, alone)
    monkeypatch.setattr(page_writers, "RESULTS_FOR_A_WRITER", 1)
    monkeypatch.setattr(page_writers, "usable_cores", lambda: 3)
    own = []
    monkeypatch.setattr(
        page_writers, "write_spec_files", lambda specs, *rest: own.extend(specs) or write_spec_files(specs, *rest)
    )
    assert list(render_site(results, shared).refused) == [shared / "doubling/results.json"]
    assert len(own) == 2
    wanted, found = files_in(alone), files_in(shared)
    assert set(found.pop(".rendered").split()) == set(wanted.pop(".rendered").split())
    assert found == wanted


def test_format_chooses_the_files(specc, tmp_path):
    store([CHAIN], tmp_path / "out")
    assert specc("render", "--format", "CSV,md").stdout.split() == ["out/report.md", "out/results.csv"]
    assert not list(tmp_path.rglob("*.html"))
    assert "choose from html, markdown, csv" in specc("render", "--format", "pdf", status=2).stderr
