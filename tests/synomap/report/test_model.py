"""Random actions, reloads and tabs on the page, whose export must equal that of a simple model."""

import random
from dataclasses import dataclass, field
from itertools import count

import pytest

from tests.support import row
from tests.synomap.report.pages import claims, exported, pair_in_view, press, ribs, runner_up, search, write_comment

CLAIMS = {"a": "skos:exactMatch", "r": "Not skos:exactMatch", "b": "skos:broadMatch", "n": "skos:narrowMatch"}
GIVEN = {("decision", ("a:p", "b:p")): "a", ("comment", ("a:p", "b:p")): "sure", ("decision", ("a:s", "b:q")): "b"}
ACTIONS = [*"arbnxx", "pick", "pick", "pick", "comment", "comment", *"uuuyy", "tab", "tab", "reload", "export"]


@dataclass(frozen=True)
class Cell:
    value: str
    version: int = 0
    picked_for: frozenset = frozenset()
    before_pick: str = ""


@dataclass
class Model:
    """One table of cells for all tabs. A step is undone or redone only if its cells are as it left them."""

    cells: dict = field(default_factory=lambda: {key: Cell(value) for key, value in GIVEN.items()})
    versions: count = field(default_factory=lambda: count(1))

    def __getitem__(self, key):
        return self.cells.get(key, Cell(""))

    def step(self, history, changes):
        version = next(self.versions)
        after = {key: Cell(cell.value, version, cell.picked_for, cell.before_pick) for key, cell in changes.items()}
        history["u"].append(({key: self[key] for key in after}, after))
        history["y"].clear()
        self.cells |= after

    def decide(self, history, pair, value, picked=None):
        changes = {}
        for key, cell in self.cells.items():
            if (rest := cell.picked_for - {pair, picked}) != cell.picked_for:
                changes[key] = Cell("a", 0, rest, cell.before_pick) if rest else Cell(cell.before_pick)
        changes["decision", pair] = Cell(value)
        if picked:
            old = changes.get(("decision", picked), self["decision", picked])
            before = old.before_pick if old.picked_for else old.value
            changes["decision", picked] = Cell("a", 0, old.picked_for | {pair}, before)
        self.step(history, changes)

    def take_back(self, history, pair):
        now, given = self["decision", pair].value, GIVEN.get(("decision", pair), "")
        if now or given:
            self.decide(history, pair, "" if now == given else given)

    def retrace(self, history, key):
        if history[key]:
            wanted, expected = history[key].pop()
            if all(self[each] == cell for each, cell in expected.items()):
                self.cells |= wanted
                history["y" if key == "u" else "u"].append((expected, wanted))

    def export(self, proposed):
        for pair in sorted({pair for _, pair in self.cells}):
            decision, comment = self["decision", pair].value, self["comment", pair].value
            if decision or comment or ("decision", pair) in GIVEN:
                yield *pair, CLAIMS.get(decision, "proposed" if pair in proposed else "align:%3F"), comment


def act(page, history, model, action, draw):
    """Do the same on the page and in the model."""
    if action in ("u", "y"):
        model.retrace(history, action)
        return press(page, action)
    search(page, f"a:{draw.choice('pqqs')} b:{draw.choice('pqqs')}")
    pair = pair_in_view(page)
    assert len(pair) == 2
    if action == "comment":
        write_comment(page, text := f'note "{next(model.versions)}"\n\tmore')
        return model.step(history, {("comment", pair): Cell(text)})
    if action == "pick":
        number = draw.randint(1, page.locator(".look").count())
        model.decide(history, pair, "r", runner_up(page, number))
        return press(page, str(number))
    if action == "x":
        model.take_back(history, pair)
    else:
        model.decide(history, pair, action)
    return press(page, action)


def wait_until_in_step(page, other):
    """A tab's storage follows another's after a moment, which is less than a person needs to change tabs."""
    items = "JSON.stringify(Object.entries(localStorage).sort())"
    page.wait_for_function(f"(items) => items === {items}", arg=other.evaluate(items), polling=10)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
def test_the_export_equals_the_models(review, visit, tmp_path, seed):
    given = row("p", "p", curated=True, columns={"comment": "sure"}), row("s", "q", "<", curated=True)
    pages = [review(**ribs(tmp_path, *given)), visit(tmp_path / "report.html")]
    histories = [{"u": [], "y": []} for _ in pages]
    for page in pages:
        page.on("dialog", lambda dialog: dialog.accept())
        page.select_option("#filter", "Everything")
    draw, model, tab, done = random.Random(seed), Model(), 0, []
    for action in [*draw.choices(ACTIONS, k=70), "export", "tab", "export"]:
        done.append(action)
        if action == "tab":
            wait_until_in_step(pages[1 - tab], pages[tab])
            tab = 1 - tab
        elif action == "reload":
            pages[tab].reload()
            pages[tab].select_option("#filter", "Everything")
            histories[tab] = {"u": [], "y": []}
        elif action == "export":
            expected = list(model.export(proposed={("a:q", "b:q"), ("a:s", "b:s")}))
            assert claims(exported(pages[tab], tmp_path / "out.sssom.tsv")) == expected, done
        else:
            act(pages[tab], histories[tab], model, action, draw)
