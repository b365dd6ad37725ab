"""What the page's keys and buttons decide, and the rows that it exports for them."""

import pytest
from playwright.sync_api import expect

from alignment_format import Alignment, read_alignment
from tests.alignment_format.tables import table
from tests.support import CLINIC, REGISTRY, row, rows_as_sssom_validates_them, table_rows
from tests.synomap.report.pages import (
    LOOK,
    NO,
    NOTHING,
    YES,
    claims,
    click,
    exported,
    find,
    press,
    ribs,
    runner_up,
    warns_on_leaving,
    write_comment,
)


def sheet(path, *lines):
    return table(path, *(line.replace(",", " | ") for line in lines), header="#  orcid: https://orcid.org/\n")


def test_only_the_last_choice_on_a_pair_stands(review, tmp_path, out):
    page = review(**ribs(tmp_path))
    page.on("dialog", lambda dialog: dialog.accept())
    find(page, "a:q b:q")
    first, second = ((*runner_up(page, number), YES, "") for number in (1, 2))
    rejected, accepted = ("a:q", "b:q", NO, ""), ("a:q", "b:q", YES, "")
    for key, expected in (("2", [second, rejected]), ("a", [accepted]), ("r", [rejected]), ("x", [])):
        press(page, "1")
        assert claims(exported(page, out)) == sorted([first, rejected])
        page.reload()
        find(page, "a:q b:q")
        press(page, key)
        expect(page.locator("#said")).to_contain_text("The earlier pick is withdrawn")
        assert claims(exported(page, out)) == sorted(expected)


def test_a_tab_does_not_undo_newer_work_and_can_redo_its_own(review, visit, bones, tmp_path, out):
    one, other = review(*bones), visit(tmp_path / "report.html")
    for page in (one, other):
        find(page, "a:talus b:talus")
    press(one, "a u y")
    expect(other.locator(".verdict .tag")).to_have_text("accepted")
    press(other, "r")
    write_comment(other, "no")
    expect(one.locator("#comment")).to_have_value("no")
    press(one, "u")
    expect(one.locator("#said")).to_contain_text("Not undone, because another tab has newer work")
    assert claims(exported(one, out)) == [("a:talus", "b:talus", NO, "no")]
    press(other, "u u")
    assert claims(exported(other, out)) == [("a:talus", "b:talus", YES, "")]
    press(other, "ControlOrMeta+Shift+z")
    click(other, "Redo Y")
    assert claims(exported(other, out)) == [("a:talus", "b:talus", NO, "no")]


def test_a_double_click_or_a_held_key_takes_one_step(review, tmp_path):
    page = review(**ribs(tmp_path))

    def twice(button):
        """With time for a look in between, so that only the browser's count of clicks tells."""
        page.locator(button).first.hover()
        for count in (1, 2):
            page.evaluate(LOOK)
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)

    def hold(key):
        for _ in range(4):
            page.evaluate(LOOK)
            page.keyboard.down(key)
        page.keyboard.up(key)

    steps = [
        (lambda: twice(".runners button"), 2),
        (lambda: twice("[data-decision=accept]"), 3),
        (lambda: press(page, "Enter Space"), 3),
        (lambda: (page.focus("[data-decision=accept]"), hold("Enter")), 4),
        (lambda: hold("r"), 5),
        (lambda: twice("#undo"), 4),
        (lambda: hold("u"), 3),
        (lambda: hold("y"), 4),
    ]
    for step, decided in steps:
        step()
        assert page.inner_text("#progress").startswith(f"{decided} decided")


def test_typing_decides_no_pair_that_was_not_looked_at(review):
    page = review(CLINIC, REGISTRY)
    press(page, "c")
    page.keyboard.type("see\nbrain bar")
    expect(page.locator("#comment")).to_have_value("see\nbrain bar")
    press(page, "Escape")
    for text, decided in (("the barn burnt", 0), ("banana 1 run", 1)):
        page.evaluate(LOOK)
        for letter in text:
            page.keyboard.type(letter)
            page.evaluate("window.elapsed += 200")
        assert page.inner_text("#progress").startswith(f"{decided} decided")
        expect(page.locator("#said")).to_contain_text("press C first")


def test_a_key_after_choosing_a_filter_decides(review, bones):
    page = review(*bones)
    press(page, "f ArrowDown a")
    expect(page.locator("#filter")).to_have_value("Undecided")
    expect(page.locator("#progress")).to_contain_text("1 decided")


def test_the_page_does_not_claim_that_a_download_was_saved(review, bones, out):
    page = review(*bones)
    press(page, "a")
    exported(page, out)
    expect(page.locator("#said")).to_contain_text("started. Check that it was saved")
    expect(page.locator("#progress")).to_contain_text("1 decided · download started")


def test_decisions_can_be_taken_back_by_mouse_after_a_reload(review, bones, out):
    given = Alignment([row("talus", "talus", curated=True, columns={"author_id": "orcid:0000-0000-0000-0001"})])
    page = review(*bones, input_alignment=given)
    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "Reject R")
    page.reload()
    for name in ("Decided here", "Decided earlier"):
        page.select_option("#filter", name)
        click(page, "Take back X")
    assert claims(exported(page, out)) == [("a:talus", "b:talus", NOTHING, "")]
    click(page, "Restore X")
    assert "orcid:0000-0000-0000-0001" in exported(page, out).read_text("utf-8")


def test_a_runner_up_can_be_looked_at_and_left_by_mouse(review, bones):
    page = review(*bones)
    find(page, "a:left b:left")
    page.locator(".look").first.click()
    expect(page.locator("#detail h2")).to_have_text(["left femur", "femur"])
    click(page, "Back to the pair in the list Esc")
    expect(page.locator("#detail h2")).to_have_text(["left femur", "left femur"])
    for name, visible in (("Show the scores and all the rest M", 1), ("Show less M", 0)):
        click(page, name)
        assert page.locator(".scores").first.is_visible() == visible


def test_a_comment_alone_claims_nothing_and_comes_back(review, bones, out):
    page = review(*bones)
    page.select_option("#filter", "Everything")
    for pair in ("a:left b:femur", "a:talus b:talus"):
        find(page, pair)
        write_comment(page, "ask")
    expected = [("a:left", "b:femur", NOTHING, "ask"), ("a:talus", "b:talus", "proposed", "ask")]
    assert claims(exported(page, out)) == expected
    (note,) = (each for each in table_rows(out.read_text("utf-8")) if each["predicate_id"] == NOTHING)
    assert (note["mapping_justification"], note["confidence"]) == ("semapv:UnspecifiedMatching", "")
    assert not any(note.get(name) for name in ("mapping_tool", "mapping_tool_version", "proposal_checksum"))
    assert row("left", "femur").cell[:2] in rows_as_sssom_validates_them(out)

    page = review(*bones, input_alignment=out)
    page.select_option("#filter", "Commented")
    find(page, "a:left b:femur")
    expect(page.locator("#comment")).to_have_value("ask")
    expect(page.locator("#take-back")).to_be_disabled()
    press(page, "a")
    assert claims(exported(page, out.with_name("next.tsv"))) == [("a:left", "b:femur", YES, "ask"), expected[1]]


def test_a_changed_pair_has_one_row_without_the_earlier_provenance(review, bones, tmp_path, out):
    made = "semapv:ManualMappingCuration,orcid:0000-0000-0000-0001,orcid:0000-0000-0000-0002,2021-03-04,0.8,Protege"
    given = sheet(
        tmp_path / "given.sssom.tsv",
        "subject_id,predicate_id,predicate_modifier,object_id,mapping_justification,author_id,reviewer_id,"
        "mapping_date,reviewer_agreement,mapping_tool,comment,ticket",
        f"a:left,skos:exactMatch,Not,b:femur,{made},one side only,7",
        f"a:left,skos:broadMatch,,b:femur,{made},its parent,",
        f"a:talus,skos:exactMatch,,b:talus,{made},,",
        f"a:vein,skos:exactMatch,,b:vein,{made},,",
    )
    page = review(*bones, input_alignment=given)
    page.select_option("#filter", "Decided earlier")
    for pair, key in (("a:left b:femur", "r"), ("a:talus b:talus", "r"), ("a:vein b:vein", "a")):
        find(page, pair)
        press(page, key)
    assert claims(exported(page, out)) == [
        ("a:left", "b:femur", NO, "its parent\none side only"),
        ("a:talus", "b:talus", NO, ""),
        ("a:vein", "b:vein", YES, ""),
    ]
    columns = ("author_id", "reviewer_id", "mapping_date", "reviewer_agreement", "mapping_tool", "ticket")
    rows = [each for each in table_rows(out.read_text("utf-8")) if each["mapping_tool"] != "synomap"]
    assert [[name for name in columns if each[name]] for each in rows] == [["ticket"], [], list(columns[:-1])]


@pytest.mark.parametrize(("key", "expected"), [("a", ["Not skos:broadMatch", YES]), ("b", ["skos:broadMatch"])])
def test_the_denial_of_another_relation_stays_unless_it_is_contradicted(review, bones, out, key, expected):
    page = review(*bones, input_alignment=Alignment([row("talus", "talus", "<", curated=True, negated=True)]))
    find(page, "a:talus b:talus")
    expect(page.locator(".verdict .tag")).to_have_text("proposed")
    press(page, key)
    assert [claim for _, _, claim, _ in claims(exported(page, out))] == expected


def test_a_full_storage_is_announced_and_loses_nothing_of_the_export(review, bones, out):
    page = review(*bones)
    page.evaluate("""() => {
        for (let size = 1 << 22; size > 8; size >>= 1) {
            try { localStorage.setItem(size, "x".repeat(size)); } catch {}
        }
    }""")
    press(page, "r")
    expect(page.locator("#notices")).to_contain_text("cannot keep your decisions")
    assert sum(c.negated for c in read_alignment(exported(page, out)).rows) == 1
    assert warns_on_leaving(page)


@pytest.mark.parametrize(
    ("line", "tag"),
    [
        ("a:talus,skos:exactMatch,b:talus,semapv:MappingReview,,-1,hm", "rejected"),
        ("a:talus,skos:exactMatch,b:talus,semapv:ManualMappingCuration,0,,hm", "rejected"),
        ("b:talus,a:resembles,a:talus,semapv:ManualMappingCuration,,,hm", "other relation"),
    ],
)
def test_a_new_decision_replaces_any_kind_of_refusal(review, bones, tmp_path, out, line, tag):
    columns = "subject_id,predicate_id,object_id,mapping_justification,confidence,reviewer_agreement,comment"
    page = review(*bones, input_alignment=sheet(tmp_path / "given.sssom.tsv", columns, line))
    page.select_option("#filter", "Decided earlier")
    expect(page.locator(".verdict .tag")).to_have_text(tag)
    press(page, "b")
    assert claims(exported(page, out)) == [("a:talus", "b:talus", "skos:broadMatch", "hm")]
    assert row("talus", "talus", "<").cell in read_alignment(out).cells
