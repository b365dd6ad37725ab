"""Reviews stay apart, and a report that is made again offers the earlier ones."""

import json

from playwright.sync_api import expect

from alignment_format import Alignment, read_alignment
from tests.support import ontology, row, rows_as_sssom_validates_them, table_rows
from tests.synomap.report.pages import NO, YES, claims, click, exported, find, press, write_comment


def decide(page, **keys):
    for name, key in keys.items():
        find(page, f"a:{name} b:{name}")
        press(page, key)


def test_tasks_whose_files_have_the_same_names_stay_apart(review, tmp_path, out):
    def task(name, label, namespace="example.org"):
        (folder := tmp_path / name).mkdir()
        files = [ontology(folder / each, {"x": label}) for each in ("a.ttl", "b.ttl")]
        for each in files:
            each.write_text(each.read_text().replace("example.org", namespace))
        return review(*files, name=f"{name}/report.html")

    press(first := task("one", "heart"), "a")
    second = task("two", "lung")
    expect(second.locator("#progress")).to_have_text("0 decided")
    expect(second.locator("#notices")).to_contain_text(f"1 pair in {tmp_path}/one/report.html (a.ttl ↔ b.ttl, ")
    expect(second.locator("#notices")).to_contain_text("differs in: source, target)")
    click(second, "Leave")
    press(second, "r")
    assert claims(exported(second, out)) == [("a:x", "b:x", NO, "")]
    click(first, "Leave")
    assert claims(exported(first, out)) == [("a:x", "b:x", YES, "")]

    unrelated = task("three", "liver", "example.com")
    expect(unrelated.locator("#notices")).to_be_hidden()
    click(unrelated, "Reviews")
    expect(unrelated.get_by_text("about other ontologies")).to_have_count(2)
    unrelated.on("dialog", lambda dialog: dialog.accept())
    click(unrelated, "Delete", "#review-list section:has-text('/one/report.html')")
    expect(first.locator("#progress")).to_have_text("0 decided")
    expect(second.locator("#progress")).to_contain_text("1 decided")


def test_a_remade_report_carries_the_decisions_that_it_cannot_show(review, bones, tmp_path, out):
    # The class that goes has a namespace of its own, whose prefix then comes to mean another.
    source, target = bones
    before = source.read_text()
    lung = '@prefix x: <http://example.org/{}#> . x:lung a owl:Class ; rdfs:label "{}" .'
    source.write_text(before + lung.format("old", "lung"))
    page = review(source, target)
    decide(page, talus="r")
    find(page, "x:lung b:x")
    write_comment(page, "=both")
    press(page, "b")
    expected = [("a:talus", "b:talus", NO, ""), ("x:lung", "b:x", "skos:broadMatch", "'=both")]
    assert claims(exported(page, out)) == expected

    source.write_text(before + lung.format("new", "lung"))
    page = review(source, target, seed=1)
    expect(page.locator("#notices")).to_contain_text("2 pairs in an earlier report at this path")
    expect(page.locator("#notices")).to_contain_text("differs in: settings, source)")
    press(page, "e")
    expect(page.locator("#before-export")).to_be_visible()
    click(page, "Take over", "#reviews")
    with page.expect_download() as download:
        click(page, "Export now")
    download.value.save_as(out)
    assert claims(out) == [expected[0], ("x2:lung", *expected[1][1:])]
    carried = ("http://example.org/old#lung", "http://example.org/b#x")
    assert carried in rows_as_sssom_validates_them(out)
    assert [c.names for c in read_alignment(out).rows if c.cell == (*carried, "<")] == [("lung", "lung")]
    expect(page.locator("#notices")).to_contain_text("1 pair that this report cannot show goes into its export")

    page = review(source, target, input_alignment=out)
    expect(page.locator("#notices")).to_be_hidden()
    assert claims(exported(page, tmp_path / "next.sssom.tsv")) == claims(out)


def test_a_carried_decision_replaces_the_row_of_a_vanished_entity(review, bones, tmp_path, out):
    notes = {"record_id": "orcid:1", "author_id": "orcid:2"}
    given = Alignment([row("talus", "talus", curated=True, columns=notes)])
    page = review(*bones, input_alignment=given)
    decide(page, vein="n")
    page.select_option("#filter", "Everything")
    decide(page, talus="r")
    page = review(ontology(bones[0], {"femur": "femur"}), bones[1], input_alignment=given)
    click(page, "Take over")
    assert claims(exported(page, out)) == [("a:talus", "b:talus", NO, ""), ("a:vein", "b:vein", "skos:narrowMatch", "")]
    rows = {each["subject_id"]: each for each in table_rows(out.read_text("utf-8"))}
    assert (rows["a:talus"]["record_id"], rows["a:talus"]["author_id"]) == ("orcid:1", "")
    assert rows["a:vein"]["record_id"].startswith("record:")

    click(page, "Show")
    click(page, "Take back", "#review-list section:first-child tr:has-text('talus')")
    press(page, "Escape")
    assert ("a:talus", "b:talus", YES, "") in claims(exported(page, out))


def test_the_next_round_offers_what_was_decided_after_the_export(review, bones, tmp_path, out):
    page = review(*bones)
    decide(page, talus="a", femur="a")
    exported(page, out)
    decide(page, vein="r", left="b", femur="x")
    page = review(*bones, input_alignment=out)
    expect(page.locator("#notices")).to_contain_text("3 pairs")
    expect(page.locator("#notices")).to_contain_text("differs in: input alignment)")
    click(page, "Take over")
    expect(page.locator("#progress")).to_have_text("3 decided · 3 not exported")
    press(page, "u")
    click(page, "Take over")
    page.select_option("#filter", "Everything")
    decide(page, talus="r")
    find(page, "a:vein b:vein")
    expect(page.locator("#detail")).to_contain_text(f"taken over from {tmp_path}/report.html")
    assert [each[2] for each in claims(exported(page, out))] == ["align:%3F", "skos:broadMatch", NO, NO]

    # The first round's "accept" of the tali is stale by now.
    expect(review(*bones, input_alignment=out).locator("#notices")).to_be_hidden()


def test_a_decision_that_the_input_contradicts_is_offered_apart(review, bones, out):
    decide(review(*bones), talus="a", vein="a")
    page = review(*bones, input_alignment=Alignment([row("talus", "talus", curated=True, negated=True)]))
    click(page, "Take over")
    expect(page.locator("#notices")).to_contain_text("input alignment says otherwise")
    click(page, "Leave")
    assert claims(exported(page, out)) == [("a:talus", "b:talus", NO, ""), ("a:vein", "b:vein", YES, "")]


def test_decisions_that_version_0_1_0_stored_still_open(review, bones, out):
    stored = {
        "a:talus b:talus": {"decision": "reject", "comment": "hm", "exported": '{"decision":"reject"}'},
        "a:vein b:vein": {"decision": "broader"},
        "a:femur b:femur": {"comment": "later"},
        "a:left b:left": {},
        "a:gone b:talus": {"decision": "accept"},
        "lost:1 b:x": {"decision": "accept"},
    }
    items = {f"synomap:0123456789ab:{key}": json.dumps(edit) for key, edit in stored.items()}
    items |= {"synomap:ba9876543210:p:1 q:1": '{"decision":"accept"}', "synomap:0123456789ab:a:x b:x": "{damaged"}
    page = review(*bones)
    page.evaluate("(items) => Object.assign(localStorage, items)", items)
    page.reload()
    expect(page.locator("#notices p")).to_contain_text(["5 pairs in an earlier version of this page"])
    click(page, "Take over")
    assert claims(exported(page, out)) == [
        ("a:femur", "b:femur", "proposed", "later"),
        ("a:gone", "b:talus", YES, ""),
        ("a:talus", "b:talus", NO, "hm"),
        ("a:vein", "b:vein", "skos:broadMatch", ""),
        ("lost:1", "b:x", YES, ""),
    ]
    assert page.evaluate("() => ({...localStorage})").items() >= items.items()
