"""The review page's entities that have no partner, and its subsumptions, in Chromium."""

import pytest
from playwright.sync_api import expect

import synomap
from tests.support import ontology, rows_as_sssom_validates_them
from tests.synomap.report.pages import YES, claims, exported, find, press, search


@pytest.fixture
def limbs(tmp_path):
    source = ontology(tmp_path / "a.ttl", {"tibia": "tibia", "left": "left tibia", "odd": "zygote"})
    return source, ontology(tmp_path / "b.ttl", {"tibia": "tibia", "lung": "lung"})


def test_search_finds_any_entity_whatever_the_filter(review, limbs):
    page = review(*limbs)
    page.select_option("#filter", "Conflicts")
    for words, names in (("zygote", ["zygote"]), ("left tibia", ["left tibia"]), ("tibia", ["tibia", "tibia"])):
        search(page, words)
        expect(page.locator("#detail h2")).to_have_text(names)


def test_one_key_says_no_partner_and_the_next_run_keeps_it(review, limbs, out):
    page = review(*limbs)
    page.select_option("#filter", "Unmapped")
    expect(page.locator("#shown")).to_have_text("3 unmapped entities")
    expect(page.locator("#detail")).to_contain_text("Suggested parent")
    page.locator("#list").focus()
    press(page, "a 1")
    expect(page.locator(".verdict")).to_contain_text("A label of the narrower class contains one of the broader.")
    press(page, "a j 0 0")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expected = [
        ("a:left", "b:tibia", "skos:broadMatch", ""),
        ("a:odd", "sssom:NoTermFound", YES, ""),
        ("sssom:NoTermFound", "b:lung", YES, ""),
    ]
    assert claims(exported(page, out)) == expected
    assert len(rows_as_sssom_validates_them(out)) == 4
    page = review(*limbs, input_alignment=out, name="next.html")
    search(page, "zygote")
    expect(page.locator(".verdict")).to_contain_text("no partner")
    press(page, "x")
    assert claims(exported(page, out.with_name("next.sssom.tsv")))[1][2] == "align:%3F"


@pytest.mark.parametrize(("key", "claim"), [("a", "skos:broadMatch"), ("r", "Not skos:broadMatch"), ("=", YES)])
def test_accept_and_reject_answer_the_subsumption_that_is_offered(review, limbs, out, key, claim):
    page = review(*limbs, subsumptions=True)
    find(page, "a:left b:tibia")
    expect(page.locator("#accept")).to_contain_text("Accept as broader")
    press(page, key)
    assert claims(exported(page, out)) == [("a:left", "b:tibia", claim, "")]
    again = synomap.match(*limbs, preset="fast", subsumptions=True, input_alignment=out)
    assert [c.relation for c in again["http://example.org/a#left"]] == {"a": ["<"], "r": [], "=": ["="]}[key]
