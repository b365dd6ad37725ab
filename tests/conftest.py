import os
import re
import shutil
import string
import subprocess
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import hypothesis
import pytest
from filelock import FileLock

import synomap
from matcher.pairs import Conflict
from matcher.settings import PRESETS
from tests.matcher.ontology.samples import ORGANS, add, imports
from tests.support import CLINIC, REGISTRY, ROOT, ontology
from tests.synomap.report.pages import STOPPED_CLOCK

hypothesis.settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Third-party samples and benchmark tasks, which cannot be part of this repository."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the third-party test data in {folder}")
    return folder


@pytest.fixture(scope="session")
def unpacked(shared, tmp_path_factory):
    """Gives the folder of a track's tasks. The tests' processes take turns, since each may have to unpack it."""

    def unpacked(track):
        with FileLock(tmp_path_factory.getbasetemp().parent / "unpacking.lock"):
            folder = subprocess.check_output(["bash", shared / "tools/unpack.sh", track], text=True)
        return Path(folder.strip(), track)

    return unpacked


@pytest.fixture(scope="session")
def bio(unpacked):
    """The folder of the biomedical tasks."""
    return unpacked("bio")


def installed(*programs):
    """The path of the first of these programs that is on PATH."""
    found = next(filter(None, map(shutil.which, programs)), None)
    return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {programs[0]} on PATH")


@pytest.fixture(scope="module")
def browser():
    """Chromium, as the system's package manager installs it."""
    program = installed("chromium", "chromium-browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def firefox_program():
    return installed("firefox-esr")


@pytest.fixture
def visit(browser):
    """Opens a report in a new tab, and fails the test if the page throws or asks the network for anything."""
    context, faults = browser.new_context(offline=True), []
    context.add_init_script(STOPPED_CLOCK)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url))

    def visit(path):
        page = context.new_page()
        page.goto(path.as_uri())
        page.wait_for_selector("#detail > *")
        return page

    yield visit
    context.close()
    assert faults == []


@pytest.fixture
def out(tmp_path):
    """Where a page's export is saved."""
    return tmp_path / "out.sssom.tsv"


@pytest.fixture
def review(visit, tmp_path):
    """Matches two ontologies, and opens the report."""

    def review(*pair, name="report.html", **options):
        synomap.match(*pair, preset="fast", report=tmp_path / name, **options)
        return visit(tmp_path / name)

    return review


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of a real, untrained, two-layer BERT that knows the examples' words and can spell any other."""
    import torch
    import transformers

    text = " ".join(path.read_text(encoding="utf-8") for path in (CLINIC, REGISTRY)).lower()
    letters = string.ascii_lowercase + string.digits
    words = sorted({*re.findall("[a-z]+", text), *letters, *string.punctuation, *(f"##{c}" for c in letters)})
    vocabulary = {word: i for i, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64
    )
    folder = tmp_path_factory.mktemp("tiny-bert")
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder


@pytest.fixture
def bones(tmp_path):
    """Two small ontologies in which each class has a partner of its own name, and rivals."""
    common = {"femur": "femur", "left": "left femur", "talus": "talus|ankle bone"}
    own = {"vein": "small saphenous vein", "left": "left femur|femur"}
    source = ontology(tmp_path / "a.ttl", common | own, {"left": "femur"})
    target = ontology(tmp_path / "b.ttl", {**common, "vein": "saphenous vein, small", "x": "lung"}, {"left": "femur"})
    return source, target


@pytest.fixture
def conflicting():
    """Options under which a last stage drops the two tali of `bones` for a conflict."""

    @synomap.stage("drop-tali", synomap.Role.REFINE)
    def drop(run, pairs):
        def both(name):
            return tuple(iri for iri in run.task.iris if iri.endswith(f"#{name}"))

        tali, femora = (synomap.Correspondence(*both(name)) for name in ("talus", "femur"))
        conflict = Conflict(tali, both("left")[0], (tali.target, femora.target), (femora,))
        return replace(pairs.where(pairs.source != run.task.number(tali.source)), conflicts=(conflict,))

    return {"config": {"stages": [*PRESETS["fast"].stages, drop.name]}, "extra_stages": [drop]}


@pytest.fixture
def target(tmp_path):
    return ontology(tmp_path / "b.ttl", ORGANS)


@pytest.fixture
def importing(tmp_path):
    """a.ttl has the heart. It imports the liver through a catalog, which imports a.ttl and the kidney beside it."""
    (folder := tmp_path / "my imports").mkdir()
    (tmp_path / "catalog-v001.xml").write_text(
        '<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><group xml:base="my%20imports/">'
        '<uri name="http://example.org/liver" uri="l.ttl"/></group></catalog>'
    )
    add(ontology(folder / "l.ttl", {"L": "liver"}), imports("../a.ttl", "http://example.org/k"))
    add(ontology(folder / "k.ttl", {"K": "kidney"}), "<http://example.org/k> a owl:Ontology .")
    stub = "<http://example.org/l#L> a owl:Class ."
    return add(ontology(tmp_path / "a.ttl", {"H": "heart"}), imports("http://example.org/liver", "gone.owl") + stub)


@pytest.fixture
def website(tmp_path):
    """The URL of a web server on loopback that serves tmp_path, and the paths that were asked of it."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{site.server_port}", asked
        site.shutdown()
