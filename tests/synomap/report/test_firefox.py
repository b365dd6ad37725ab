"""The review page in Firefox, which keeps a storage for each file's path. Playwright cannot drive Debian's build."""

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

import synomap
from tests.synomap.report.pages import ARABIC, LOOK, READING_ORDER, STOPPED_CLOCK, arabic, claims

pytestmark = pytest.mark.slow


class Firefox:
    def __init__(self, client, downloads):
        self.client, self.downloads = client, downloads

    def run(self, script):
        return self.client.execute_script(script, sandbox=None)

    def until(self, condition):
        return Wait(self.client, timeout=30, interval=0.05).until(lambda _: condition())

    def text(self, selector):
        return self.run(f"return document.querySelector('{selector}').textContent")

    def open(self, path):
        """In a new tab, which is returned."""
        self.client.switch_to_window(tab := self.client.open(type="tab")["handle"])
        self.client.navigate(path.as_uri())
        self.until(lambda: self.text("#detail"))
        # The first pair was drawn by the real clock, so the stopped one must be ahead of it.
        self.run(f"const now = performance.now(); {STOPPED_CLOCK} window.elapsed = now;")
        return tab

    def look(self):
        self.client.execute_async_script(f"({LOOK})().then(arguments[0])", sandbox=None)

    def press(self, keys):
        for key in keys:
            self.look()
            self.client.actions.sequence("key", "keyboard").key_down(key).key_up(key).perform()

    def find(self, words):
        self.press(f"/{words}{Keys.ENTER}")
        self.look()

    def exported(self):
        for old in self.downloads.iterdir():
            old.unlink()
        self.press("e")
        path = self.downloads / "a-b.sssom.tsv"
        self.until(lambda: list(self.downloads.iterdir()) == [path] and path.stat().st_size)
        return path


@pytest.fixture(scope="module")
def firefox(firefox_program, tmp_path_factory):
    downloads, work = tmp_path_factory.mktemp("downloads"), tmp_path_factory.mktemp("firefox")
    settings = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    # Port 0 lets Firefox choose a free one, so the tests never reach a browser that they did not start.
    client = Marionette(
        bin=firefox_program, port=0, headless=True, prefs=settings, workspace=str(work), gecko_log=str(work / "log")
    )
    try:
        client.start_session()
        client.set_window_rect(width=1280, height=800)
        yield Firefox(client, downloads)
    finally:
        client.cleanup()


def test_tabs_share_a_review_and_export_it(firefox, bones, tmp_path):
    synomap.match(*bones, preset="fast", report=tmp_path / "report.html", export=tmp_path / "export.sssom.tsv")
    first = firefox.open(tmp_path / "report.html")
    assert firefox.exported().read_bytes() == (tmp_path / "export.sssom.tsv").read_bytes()
    firefox.find("a:talus b:talus")
    firefox.press("a")

    firefox.open(tmp_path / "report.html")
    assert firefox.text("#progress") == "1 decided · 1 not exported"
    firefox.find("a:talus b:talus")
    firefox.press(f"rcø{Keys.ENTER}an{Keys.ESCAPE}")

    firefox.client.switch_to_window(first)
    firefox.until(lambda: firefox.run("return document.getElementById('comment').value") == "ø\nan")
    firefox.press("u")
    assert claims(firefox.exported()) == [("a:talus", "b:talus", "Not skos:exactMatch", "ø\nan")]


def test_only_a_report_at_the_same_path_is_offered_earlier_decisions(firefox, bones, tmp_path):
    synomap.match(*bones, preset="fast", report=tmp_path / "report.html")
    firefox.open(tmp_path / "report.html")
    firefox.find("a:vein b:vein")
    firefox.press("b")
    firefox.run("""localStorage.setItem("synomap:0123456789ab:a:gone b:x", '{"decision": "accept"}')""")

    for name, offers in (("elsewhere.html", 0), ("report.html", 2)):
        synomap.match(*bones, preset="fast", seed=1, report=tmp_path / name)
        firefox.open(tmp_path / name)
        assert len(firefox.client.find_elements(By.CSS_SELECTOR, "#notices .primary")) == offers
    for _ in range(2):
        firefox.look()
        firefox.run("document.querySelector('#notices .primary').focus()")
        firefox.press(Keys.ENTER)
    expected = [("a:gone", "b:x", "skos:exactMatch", ""), ("a:vein", "b:vein", "skos:broadMatch", "")]
    assert claims(firefox.exported()) == expected


def test_a_key_after_choosing_a_filter_decides(firefox, bones, tmp_path):
    synomap.match(*bones, preset="fast", report=tmp_path / "report.html")
    firefox.open(tmp_path / "report.html")
    firefox.press("fa")
    assert firefox.run("return document.getElementById('filter').value") == "Queue"
    assert firefox.text("#progress").startswith("1 decided")


@pytest.mark.parametrize("name", ARABIC)
def test_arabic_runs_from_right_to_left(firefox, tmp_path, name):
    synomap.match(*arabic(tmp_path, name), preset="fast", report=tmp_path / "report.html")
    firefox.open(tmp_path / "report.html")
    firefox.find("B12")
    firefox.press("a")
    assert firefox.run(f"return ({READING_ORDER})({name.split()!r})") == ["right to left"] * 3
