"""What the page shows: search results, names, warnings and figures."""

import pytest
from playwright.sync_api import expect

from benchmarks.report import large_run
from matcher.curation.explanation import Explanation
from synomap.report.page import to_html
from tests.matcher.kinds import both, role
from tests.support import CLINIC, REGISTRY, ontology
from tests.synomap.report.pages import ARABIC, READING_ORDER, arabic, find, press, ribs, search


def test_search_puts_exact_names_first_folds_letters_and_ignores_namespaces(review, tmp_path):
    labels = {"c1": "heart valve", "c2": "cor|heart", "c3": "Heart", "c4": "heart wall", "c5": "ødem", "c6": "Fuß"}
    page = review(*(ontology(tmp_path / name, labels) for name in ("human.ttl", "mouse.ttl")), threshold=0.01)
    page.select_option("#filter", "Proposed")

    def found(words):
        search(page, words)
        return list(dict.fromkeys(page.locator("[role=option] > :first-child").all_inner_texts()))

    assert found("heart")[:2] == ["Heart", "cor"]
    assert set(found("heart")[2:]) == {"heart valve", "heart wall"}
    for words in ("odem", "ØDEM", "c5", "human:c5", "http://example.org/mouse#c5"):
        assert found(words) == ["ødem"]
    assert found("fuss") == ["Fuß"]
    for words in ("human", "example", "human:", "http://example.org/"):
        assert found(words) == []


@pytest.mark.parametrize("name", ARABIC)
def test_arabic_runs_from_right_to_left(review, tmp_path, name):
    page = review(*arabic(tmp_path, name))
    find(page, "B12")
    press(page, "a")
    assert page.evaluate(READING_ORDER, name.split()) == ["right to left"] * 3


def test_the_runs_warnings_are_in_view_as_text(visit, tmp_path):
    warnings = ["They share no language.", "<b id=bold>x.owl</b> is missing."]
    (path := tmp_path / "report.html").write_bytes(to_html(Explanation(large_run(5)), [("source", None)] * 2, warnings))
    shown = visit(path).locator("#warnings li")
    expect(shown).to_have_text([f"Warning: {each}" for each in warnings])
    expect(shown.last).to_be_in_viewport(ratio=1)


def test_names_that_differ_only_in_case_get_identifiers_everywhere(review, tmp_path):
    source = ontology(tmp_path / "a.ttl", {"x": "cell"})
    page = review(source, ontology(tmp_path / "b.ttl", {"p": "cell", "q": "Cell"}))
    page.select_option("#filter", "Everything")
    find(page, "b:q")
    press(page, "r")
    expect(page.locator("[role=option] .id")).to_have_text("q")
    expect(page.locator("#said")).to_have_text("Rejected: “cell” and “Cell” (b:q).")


def test_the_figures_agree_and_close_stays_in_view(review):
    page = review(CLINIC, REGISTRY)
    threshold = page.inner_text("#threshold").removeprefix("threshold ")
    expect(page.locator("#legend li")).to_have_text(["proposed", "near miss or repaired", f"threshold {threshold}"])
    page.select_option("#filter", "Proposed")
    expect(page.locator(".verdict")).to_contain_text(f"reaches the threshold of {threshold}.")
    expect(page.locator("#shown")).to_contain_text(f"{page.locator('#counts dd').first.inner_text()} pairs")
    press(page, "s")
    expect(page.locator("#run")).to_contain_text(f"threshold{threshold}, chosen by the run")
    page.locator("#run tr").last.scroll_into_view_if_needed()
    expect(page.locator("#run button")).to_be_in_viewport(ratio=1)


def test_a_runner_ups_name_and_confidence_share_a_line_at_1280_pixels(review, tmp_path):
    long = "posterior superior pancreaticoduodenal branch of the gastroduodenal artery"
    page = review(**ribs(tmp_path, name=long))
    item = page.locator(".runners li").last
    whole, pick, name, figure = (each.bounding_box() for each in (item, *item.locator("> *").all()[:3]))
    assert page.viewport_size["width"] == 1280
    assert pick["x"] < name["x"] < name["x"] + name["width"] <= figure["x"] < whole["x"] + whole["width"]
    assert abs(pick["y"] - figure["y"]) < 8


def test_the_report_shows_a_propertys_kind_domain_and_range(review, tmp_path):
    classes = ":Paper a owl:Class . :Person a owl:Class ."
    files = both(tmp_path, *[classes + role("w", "written by", ":Paper", ":Person")] * 2)
    page = review(*files, config={"inputs": {"kinds": ["object-properties"]}})
    page.wait_for_selector("table.sides")
    shown = " ".join(page.inner_text("table.sides").split())
    assert "Kind object property object property Domain Paper Paper Range Person Person" in shown
