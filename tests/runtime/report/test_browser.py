"""The pages in Chromium, from a file:// address."""

from dataclasses import replace

import pytest
from stored_results import CHAIN, STORED, changed, function_result, graph_result, rerun

from specc.runtime.report.site import render_site

MARKUP = "</script><img src=x onerror=alert(1)><b>[bold]{{ 7 * 7 }}"
RESULTS = [
    *STORED.values(),
    *(graph_result(engine, rate=rate) for engine, rate in (("opencv", 100), ("halide", 400))),
    *(graph_result(engine, 1920, 1080, rate) for engine, rate in (("opencv", 25), ("halide", 400))),
    *(function_result(name, x, x * seconds) for name, seconds in (("plain", 1e-3), ("fast", 1e-4)) for x in (10, 20)),
    rerun(CHAIN, 2, findings=["no chain reordering: 9×"]),
]


@pytest.fixture
def offline(page, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    yield page
    assert all(url.startswith(tmp_path.as_uri()) for url in requests)


def test_the_front_page_leads_to_each_kinds_page(offline, tmp_path):
    index = render_site(RESULTS, tmp_path).entrances[0].as_uri()

    def follow(name):
        offline.goto(index)
        offline.get_by_role("link", name=name, exact=True).last.click()
        offline.wait_for_load_state()

    offline.goto(index)
    assert offline.get_by_text("where the true value is").is_visible()
    assert offline.locator(".score b").all_inner_texts() == ["1", "50", "400", "1.00×", "10.0×"]
    assert offline.locator(".verdicts td small").all_inner_texts() == ["pass (multi_dot only)", "fail", "wrong"]

    follow(CHAIN.about.name)
    assert offline.locator("math").text_content() == "ABx"
    # Each of the two interfaces has both references beside it.
    references = len(CHAIN.samples["positive"]) + len(CHAIN.samples["negative"])
    assert offline.locator(".chart").first.locator(".point").count() == references + sum(
        map(len, CHAIN.samples.values())
    )
    assert offline.get_by_text("no chain reordering").is_visible()
    assert offline.get_by_text("def positive").is_visible()
    assert offline.locator("#history .scatterlayer .point").count() == 2
    assert "--framework numpy:eager" in offline.locator(".command").inner_text()

    follow("Edges")
    assert offline.locator(".drawing .node").count() == 5
    assert offline.locator(".bartext").all_text_contents() == ["100", "25.0", "400", "400"]
    assert "Higher MP/s is better" in offline.locator(".reading").inner_text()

    follow("Glossary")
    assert offline.get_by_text("negative reference", exact=True).is_visible()


def test_every_page_fits_a_phone_in_light_and_dark(offline, tmp_path):
    render_site(RESULTS, tmp_path)
    offline.set_viewport_size({"width": 360, "height": 700})
    for path in tmp_path.rglob("*.html"):
        offline.goto(path.as_uri())
        backgrounds = set()
        for scheme in ("light", "dark"):
            offline.emulate_media(color_scheme=scheme)
            backgrounds.add(offline.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2
        assert offline.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_users_text_stays_text(offline, tmp_path):
    def hostile(result):
        texts = dict.fromkeys(("name", "description", "group", "xlabel", "label", "message", "commit"), MARKUP)
        variants = {name: replace(record, source=MARKUP) for name, record in result.variants.items()}
        own = {"spec": result.kind + MARKUP, "findings": [MARKUP], "variants": variants, "versions": {MARKUP: MARKUP}}
        return changed(result, **texts, **own, text=result.about.text.replace("src", "'<img src=x>'"))

    results = [hostile(result) for result in (CHAIN, graph_result(), function_result())]
    render_site([*results, *(rerun(result, 2) for result in results)], tmp_path)
    offline.goto((tmp_path / "index.html").as_uri())
    pages = offline.get_by_role("link", name=MARKUP).evaluate_all("links => links.map(link => link.href)")
    assert len(set(pages)) == 3
    assert offline.locator("img").count() == 0
    for address in set(pages):
        offline.goto(address)
        assert offline.locator("h1").inner_text() == MARKUP
        assert MARKUP in offline.locator("#history .legendtext").text_content()
        assert offline.locator("img").count() == 0


def test_a_page_says_when_its_script_is_missing(offline, tmp_path):
    render_site([function_result()], tmp_path)
    (tmp_path / "plotly.min.js").write_text("")
    offline.goto((tmp_path / "doubling/results.html").as_uri())
    assert "plotly.min.js" in offline.locator(".chart").first.inner_text()
