"""Works the review page in Chromium as a curator would. The page's clock stands still, so no test depends on speed."""

from alignment_format import Alignment
from tests.support import ontology, row, table_rows

YES, NO, NOTHING = "skos:exactMatch", "Not skos:exactMatch", "align:%3F"
STOPPED_CLOCK = "window.elapsed = 0; performance.now = () => window.elapsed;"
LOOK = """async () => {
    while (document.querySelector("[aria-busy=true]")) await new Promise((done) => setTimeout(done, 5));
    window.elapsed += 1000;
}"""
"""Waits for the pair to be drawn, and lets a second pass."""
ARABIC = ["حقن فيتامين B12 العضلية", "B12 حقن عضلية شهرية"]
READING_ORDER = """(words) => ["[role=option]", "#detail h2", "#said"].map((selector) => {
    const walker = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT), nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    const lefts = words.map((word) => {
        const node = nodes.find(({ data }) => data.includes(word)), range = new Range();
        range.setStart(node, node.data.indexOf(word));
        range.setEnd(node, node.data.indexOf(word) + word.length);
        return range.getBoundingClientRect().left;
    });
    return lefts.every((left, i) => i === 0 || left < lefts[i - 1]) ? "right to left" : `${selector}: ${lefts}`;
})"""
"""How these words lie on the screen in the list, in the heading and in the status line."""


def arabic(folder, name):
    return [ontology(folder / each, {"x": name}) for each in ("a.ttl", "b.ttl")]


def ribs(folder, *decided, name="rib"):
    """Two ontologies of the classes p, q and s, and an input alignment whose hints put all nine pairs on the page."""
    labels = {"p": name, "q": f"left {name}", "s": f"left {name} cartilage"}
    hints = [row(one, other, confidence=0.1, tool="synomap") for one in labels for other in labels]
    hints = [hint for hint in hints if hint.cell[:2] not in {each.cell[:2] for each in decided}]
    files = [ontology(folder / each, labels) for each in ("a.ttl", "b.ttl")]
    return {"source": files[0], "target": files[1], "input_alignment": Alignment([*decided, *hints])}


def pair_in_view(page):
    page.evaluate(LOOK)
    return tuple(page.locator(".sides a.id").all_inner_texts())


def runner_up(page, number):
    """Look at it, come back, and return its two CURIEs."""
    press(page, f"Shift+Digit{number}")
    pair = pair_in_view(page)
    press(page, "Escape")
    return pair


def press(page, keys):
    """Press each key after a look at the page."""
    for key in keys.split():
        page.evaluate(LOOK)
        page.keyboard.press(key)


def click(page, name, within="body"):
    page.evaluate(LOOK)
    page.locator(within).get_by_role("button", name=name, exact=True).click()


def search(page, words):
    press(page, "/")
    page.keyboard.insert_text(words)
    press(page, "Enter")


def find(page, words):
    """Bring the one pair that has these words into view."""
    search(page, words)
    assert page.inner_text("#shown").startswith("1 pair")
    for word in words.split():
        assert word.lower() in page.inner_text("#detail").lower()


def write_comment(page, text):
    press(page, "c ControlOrMeta+a")
    page.keyboard.insert_text(text)
    press(page, "Escape")


def exported(page, path):
    with page.expect_download() as download:
        press(page, "e")
    download.value.save_as(path)
    return path


def claims(path):
    """(subject, object, claim, comment) for each row of an export that is more than a bare proposal, sorted."""
    found = []
    for each in table_rows(path.read_text("utf-8")):
        claim = f"{each['predicate_modifier']} {each['predicate_id']}".strip()
        if each["mapping_tool"] == "synomap":
            claim = "proposed"
        if claim != "proposed" or each["comment"]:
            found.append((each["subject_id"], each["object_id"], claim, each["comment"]))
    return sorted(found)


def warns_on_leaving(page):
    return page.evaluate("() => !dispatchEvent(new Event('beforeunload', {cancelable: true}))")
