"""The server's page, in Chromium."""

import pytest
from playwright.sync_api import expect

from benchmarks.serving.harness import multipart, serving
from tests.support import cells_as_melt_reads_them, ontology, row, table_rows, turtle


@pytest.fixture(scope="module")
def server():
    with serving("--preset", "fast") as running:
        yield running


@pytest.fixture
def page(browser, server):
    with browser.new_context(color_scheme="dark") as context:
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{server.port}/")
        yield page


@pytest.fixture
def pair(tmp_path):
    own = ':o a owl:Ontology ; owl:imports <lost.ttl> . :x a owl:Class ; rdfs:label "tibia" . :LeftTibia a owl:Class .'
    return turtle(tmp_path / "a.ttl", own), ontology(tmp_path / "b.ttl", {"x": "tibia", "y": "lung", "z": "left eye"})


def submit(page, source, target):
    page.set_input_files("[name=source]", source)
    page.set_input_files("[name=target]", target)
    page.click("form button")
    expect(page.locator("#working")).to_be_visible()
    page.wait_for_selector("#working", state="hidden")


def saved(page, name):
    with page.expect_download() as download:
        page.click(f"[download='{name}']")
    return download.value.path().read_bytes()


def test_from_two_files_to_the_summary_the_downloads_and_the_review(page, pair):
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 21, 26)"
    page.select_option("#preset", "default")
    page.check("#subsumptions")
    submit(page, *pair)
    expect(page.locator("#outcome")).to_have_text("Found 2 mappings.")
    expect(page.locator("#how-it-went")).to_contain_text("1 of 2 (50%) in the source")
    expect(page.locator("#warnings")).to_contain_text("Warning: source: left out the import")
    assert row("x", "x").cell[:2] in cells_as_melt_reads_them(saved(page, "alignment.rdf"))
    assert [each["id"] for each in table_rows(saved(page, "unmapped.tsv").decode())] == ["a:LeftTibia", "b:y", "b:z"]
    assert b"synomap-upload" not in saved(page, "review.html")
    with page.expect_popup() as opened:
        page.click("#open-review")
    expect(opened.value.locator("#detail h2")).to_have_text(["tibia", "tibia"])


def test_an_error_keeps_the_form_and_an_empty_result_is_explained(page, pair, tmp_path):
    (broken := tmp_path / "broken.owl").write_text("<b>no</b> ontology")
    submit(page, broken, pair[1])
    expect(page.locator("#failure")).to_contain_text("The match failed. Cannot parse source")
    assert page.input_value("[name=target]").endswith("b.ttl")
    submit(page, pair[1], pair[1])
    expect(page.locator("#outcome")).to_have_text("Found no mappings.")
    expect(page.locator("#warnings")).to_contain_text("the same IRI on both sides")


def test_melt_can_ask_for_subsumptions(server, pair):
    assert "&lt;</relation>" not in server.send(multipart(source=pair[0], target=pair[1])).text
    assert (
        "&lt;</relation>"
        in server.send(multipart(source=pair[0], target=pair[1], parameters="subsumptions: true")).text
    )
