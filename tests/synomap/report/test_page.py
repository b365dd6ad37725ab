"""The review page, in Chromium."""

import hashlib
from dataclasses import replace

from playwright.sync_api import expect

import synomap
from alignment_format import Alignment, read_alignment
from benchmarks.report import large_run
from matcher.curation.explanation import Explanation
from synomap.report.page import to_html
from tests.support import CLINIC, REGISTRY, names, ontology, row, rows_as_sssom_validates_them, table_rows
from tests.support import synomap as command
from tests.synomap.report.pages import click, exported, find, press, warns_on_leaving


def test_the_whole_loop_by_keyboard(review, bones, tmp_path):
    page = review(*bones)
    find(page, "a:talus b:talus")
    press(page, "r c")
    page.keyboard.type('=ran "abc"')
    press(page, "Enter z Escape")
    find(page, "a:vein b:vein")
    press(page, "n u b")
    find(page, "a:left b:left")
    number = page.locator(".runners").last.locator("kbd").first.inner_text()
    press(page, number)
    expect(page.locator("#progress")).to_have_text("4 decided · 4 not exported")

    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.reload()
    expect(page.locator("#progress")).to_have_text("4 decided · 4 not exported")
    assert asked == ["beforeunload"]
    path = exported(page, tmp_path / "export.sssom.tsv")
    assert not warns_on_leaving(page)
    rows = read_alignment(path).rows
    assert {(c.cell, c.negated) for c in rows if c.curated} == {
        (row("talus", "talus").cell, True),
        (row("vein", "vein", "<").cell, False),
        (row("left", "left").cell, True),
        (row("left", "femur").cell, False),
    }
    assert [each["comment"] for each in table_rows(path.read_text("utf-8")) if each["comment"]] == ['\'=ran "abc"\nz']
    assert len(rows_as_sssom_validates_them(path)) == len(rows)

    found = synomap.match(*bones, preset="fast", input_alignment=path)
    assert names(found) == {("femur", "femur"), ("left", "femur"), ("vein", "vein")}
    page = review(*bones, input_alignment=path)
    expect(page.locator("#progress")).to_have_text("0 decided")
    find(page, "a:femur b:femur")
    expect(page.locator("#detail .notice")).to_have_text(
        "“femur” already has an accepted partner: “left femur” (a:left)."
    )


def test_an_earlier_decision_can_be_changed_and_keeps_its_notes(review, bones, tmp_path):
    given = Alignment([row("talus", "talus", curated=True, negated=True, columns={"comment": "hm", "ticket": "7"})])
    page = review(*bones, input_alignment=given)
    expect(page.locator("#list")).not_to_contain_text("talus")
    page.select_option("#filter", "Decided earlier")
    expect(page.locator("#comment")).to_have_value("hm")
    click(page, "Accept A")
    (changed,) = (c for c in read_alignment(exported(page, tmp_path / "out.sssom.tsv")).rows if c.curated)
    assert (changed.negated, changed.columns["comment"], changed.columns["ticket"]) == (False, "hm", "7")
    press(page, "u")
    assert warns_on_leaving(page)


def test_with_nothing_decided_the_page_exports_what_the_command_does(visit, tmp_path):
    options = ("--preset", "fast", "--report", "report.html", "--export", "export.sssom.tsv", "-o", "out.sssom.tsv")
    command("match", CLINIC, REGISTRY, *options, cwd=tmp_path)
    page = visit(tmp_path / "report.html")
    press(page, "a u")
    assert not warns_on_leaving(page)
    saved = exported(page, tmp_path / "page.sssom.tsv").read_bytes()
    assert saved == (tmp_path / "export.sssom.tsv").read_bytes() == (tmp_path / "out.sssom.tsv").read_bytes()
    synomap.match(CLINIC, REGISTRY, preset="fast", report=tmp_path / "again.html")
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "report.html").read_bytes()


def test_two_tabs_share_their_decisions(review, visit, bones, tmp_path):
    one, other = review(*bones), visit(tmp_path / "report.html")
    press(one, "a")
    expect(other.locator("#progress")).to_contain_text("1 decided")
    press(other, "j r")
    expect(one.locator("#progress")).to_contain_text("2 decided")


def test_a_pair_shows_both_sides_with_the_differing_words_marked(review):
    page = review(CLINIC, REGISTRY)
    find(page, "clinic:C103 registry:R509")
    expect(page.locator("h2 mark")).to_have_text(["heart", "Cardiac"])
    for title, text in (("Parents", "Cardiac disorder"), ("Synonyms", "insufficiency"), ("Matched on", "failure")):
        expect(page.locator("tr", has=page.get_by_role("rowheader", name=title))).to_contain_text(text)
    expect(page.locator(".gist")).to_contain_text("The name of one is a synonym of the other.")
    expect(page.locator(".scores")).to_contain_text("Similarity")
    expect(page.locator(".scores")).to_be_hidden()


def test_the_summary_has_repairs_vanished_decisions_checksums_and_settings(review, bones, conflicting):
    page = review(*bones, input_alignment=Alignment([row("gone", "talus")]), **conflicting)
    expect(page.locator("#counts")).to_contain_text("repaired1unmapped3vanished1")
    expect(page.locator("#coverage")).to_contain_text("3 of 4 mapped (75%)")
    expect(page.locator("#warnings")).to_contain_text("Left out 1 of the input alignment's 1 rows")
    press(page, "s a")
    for text in ("which are disjoint", "a#gone", hashlib.sha256(bones[0].read_bytes()).hexdigest(), "encoder.width"):
        expect(page.locator("#run")).to_contain_text(text)
    press(page, "Escape")
    expect(page.locator("#progress")).to_have_text("0 decided")
    page.select_option("#filter", "Conflicts")
    expect(page.locator(".verdict")).to_contain_text("Lost to a conflict")


def test_namesakes_are_told_apart(review, tmp_path):
    pair = ontology(tmp_path / "a.ttl", {"x": "cell"}), ontology(tmp_path / "b.ttl", {"p": "cell", "q": "cell"})
    page = review(*pair, input_alignment=Alignment([row("x", "p")]), threshold=1)
    page.select_option("#filter", "Everything")
    find(page, "a:x b:q")
    expect(page.locator(".runners")).to_contain_text("cell b:p")
    expect(page.locator(".verdict")).to_contain_text("“cell” = “cell” (p)")


def test_markup_stays_text(review, tmp_path):
    label = "</script><!--<b id=bold>$style</b> &amp; ${x}"
    pair = [ontology(tmp_path / name, {"x": label}) for name in ("a.ttl", "b.ttl")]
    page = review(*pair, input_alignment=Alignment([row("gone", "x", names=(label, ""), columns={"comment": label})]))
    expect(page.locator("#detail h2")).to_have_text([label, label])
    press(page, "s")
    expect(page.locator("#run")).to_contain_text(label)
    assert page.locator("#bold").count() == 0


def test_a_run_without_mappings_has_a_page(review, tmp_path):
    page = review(ontology(tmp_path / "a.ttl", {"x": "heart"}), ontology(tmp_path / "b.ttl", {"x": "lung"}))
    press(page, "a r 1 u j x End")
    expect(page.locator("#detail")).to_have_text("There is nothing to review.")
    assert read_alignment(exported(page, tmp_path / "out.sssom.tsv")).rows == ()


def test_a_long_queue_draws_only_the_rows_in_view(visit, tmp_path):
    run, shown = large_run(1200), []
    run = replace(run, progress=lambda steps, name: shown.append(name) or steps)
    (path := tmp_path / "large.html").write_bytes(to_html(Explanation(run), [("source", None)] * 2))
    assert "Writing the report's rows" in shown
    page = visit(path)
    press(page, "End a")
    expect(page.locator("[aria-selected=true]")).to_be_in_viewport()
    assert page.get_by_role("option").count() < 50
    assert len(read_alignment(exported(page, tmp_path / "out.sssom.tsv"))) == 1200
