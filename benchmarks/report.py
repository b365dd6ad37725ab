"""How quickly a large report opens and answers in Chromium. The run is made up, at the size of a real one's records."""

import random
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import click
import numpy as np
import psutil

from matcher.curation.explanation import Explanation
from matcher.decision.threshold import threshold
from matcher.ontology import Label, LabelKind, Ontology
from matcher.pairs import Pairs
from matcher.pipeline import plan, run_stages
from matcher.run.result import Result
from matcher.settings import PRESETS
from matcher.task import Task
from synomap.report.page import to_html

# In milliseconds. The page takes no decision on a pair that has only just come into view.
_LOOK = 500
_NEXT_FRAMES = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def large_run(size: int) -> Result:
    """`size` mappings, each with two runners-up. Every class has four labels, a parent and a 25-word definition."""
    draw, rng = random.Random(0), np.random.default_rng(0)
    words = ["".join(draw.choices("abcdefghiklmnoprstu", k=draw.randint(3, 10))) for _ in range(5000)]

    def text(length: int) -> str:
        return " ".join(draw.choices(words, k=length))

    def ontology(name: str) -> Ontology:
        kinds = (LabelKind.PREFERRED, *[LabelKind.EXACT] * 3)
        return Ontology(
            iri=f"http://example.org/{name}",
            entities=tuple(f"http://example.org/{name}#C{i:07}" for i in range(size)),
            labels=tuple(tuple(Label(kind, text(4)) for kind in kinds) for _ in range(size)),
            is_a=np.column_stack([np.arange(1, size), np.arange(1, size) // 5]),
            part_of=np.empty((0, 2), np.int64),
            definitions=tuple(text(25) for _ in range(size)),
            prefixes={},
            cross_references=((),) * size,
            matchable=np.ones(size, bool),
        )

    task = Task(ontology("source"), ontology("target"), PRESETS["fast"].changed({"threshold": 0.5}))
    source, offset = np.tile(np.arange(size), 3), np.repeat(np.arange(3), size)
    doubt = rng.random(3 * size) ** 8 / 2.001
    scores = {name: rng.random(3 * size) for stage in plan(task.settings) for name in stage.evidence}
    scored = Pairs().including(
        source, size + (source + offset) % size, confidence=np.where(offset, doubt, 1 - doubt), **scores
    )
    return run_stages(task, [threshold], scored)


def _browser_cpu() -> float:
    return sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))


@click.command(help=__doc__)
@click.option("--mappings", default=50_000, show_default=True)
def main(mappings: int) -> None:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path, run, started = Path(folder, "report.html"), large_run(mappings), time.process_time()
        path.write_bytes(to_html(Explanation(run), [("source", None), ("target", None)]))
        click.echo(f"write: {time.process_time() - started:.1f} CPU s, {path.stat().st_size / 1e6:.0f} MB")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def search(words: str) -> None:
            page.fill("#search", words)
            page.wait_for_selector("#list[aria-busy=false]")

        def export() -> None:
            page.keyboard.press("e")
            page.wait_for_selector("#said:has-text('Download')")

        actions: dict[str, tuple[int, Callable[[], object]]] = {
            "open": (3, lambda: (page.goto(path.as_uri()), page.wait_for_selector(".sides"))),
            "next": (30, lambda: page.keyboard.press("j")),
            "accept": (30, lambda: page.keyboard.press("a")),
            "page down": (30, lambda: page.keyboard.press("PageDown")),
            "export": (1, export),
            "first search": (1, lambda: search("C00001")),
            "next search": (10, lambda: search(random.choice("aeiou") + random.choice("lmnrst"))),
        }
        for name, (repeats, action) in actions.items():
            seconds, before = [], _browser_cpu()
            for _ in range(repeats):
                if name == "accept":
                    page.wait_for_timeout(_LOOK)
                started = time.perf_counter()
                action()
                page.evaluate(_NEXT_FRAMES)
                seconds.append(time.perf_counter() - started)
            cpu = (_browser_cpu() - before) / repeats
            click.echo(f"{name}: {1000 * median(seconds):.0f} ms (median), {1000 * cpu:.0f} ms of CPU (mean)")


if __name__ == "__main__":
    main()
