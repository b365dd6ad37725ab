"""Loading a model by name, from a stand-in for Hugging Face's hub on loopback."""

import hashlib
import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from safetensors.torch import load_file

from tests.support import started

COMMIT = "c" * 40
# The hub's address is read on import, so the loading is done in another process: one line for each model's name.
LOADER = """if True:
    import sys, transformers.modeling_utils
    from alignment_format import InputError
    from matcher import settings
    from matcher.bert.model import Bert
    from matcher.ubert.masked import mlm_objective

    transformers.modeling_utils.auto_conversion = lambda *_, **__: print("converting", flush=True)
    for name in map(str.strip, sys.stdin):
        try:
            mlm_objective(Bert(settings.Bert(model=name, device="cpu"), 0), name, [["heart"]], 1, 1)
            print("loaded", flush=True)
        except InputError as error:
            print(error, flush=True)
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.asked.append(path)
        if hub.trouble and path.endswith(hub.troubled):
            if hub.trouble == "stalled":
                hub.closing.wait()
            else:
                self.reply(hub.trouble, b"", {"Retry-After": "86400"})
        elif "/resolve/" in path and (file := hub.folder / path.rpartition("/")[2]).is_file():
            self.reply(200, content := file.read_bytes(), {"ETag": hashlib.sha256(content).hexdigest()})
        elif path.startswith("/api/models/") and "/tree/" not in path:
            self.reply(200, json.dumps({"id": "someone/tiny", "sha": COMMIT}).encode())
        elif path.endswith(("/tree/main", f"/tree/{COMMIT}")):
            files = [{"type": "file", "path": each.name, "size": 1, "oid": COMMIT} for each in hub.folder.iterdir()]
            self.reply(200, json.dumps(files).encode())
        else:
            self.reply(404, b"", {"X-Error-Code": "EntryNotFound"})

    def do_HEAD(self):
        self.do_GET()

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), "X-Repo-Commit": COMMIT, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def running_hub(tmp_path_factory):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.closing, hub.home = threading.Event(), tmp_path_factory.mktemp("hugging-face")
        threading.Thread(target=hub.serve_forever, args=(0.01,)).start()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(hub.home),
            "HF_HUB_DOWNLOAD_TIMEOUT": "2",
        }
        environment.pop("DISABLE_SAFETENSORS_CONVERSION", None)
        try:
            with started(program=["-c", LOADER], stdin=subprocess.PIPE, env=environment) as hub.loader:
                yield hub
        finally:
            hub.closing.set()
            hub.shutdown()


@pytest.fixture
def hub(running_hub, tiny_bert):
    """A hub that works and has the tiny BERT under any name, and an empty cache."""
    shutil.rmtree(running_hub.home / "hub", ignore_errors=True)
    vars(running_hub).update(folder=tiny_bert, asked=[], trouble=None, troubled="")
    return running_hub


def load(hub):
    print("someone/tiny", file=hub.loader.stdin, flush=True)
    return hub.loader.stdout.readline().strip()


@pytest.mark.parametrize("trouble", ["stalled", 429])
def test_a_cached_model_loads_without_a_request(hub, trouble):
    assert load(hub) == "loaded"
    hub.trouble, hub.asked = trouble, []
    assert (load(hub), hub.asked) == ("loaded", [])


@pytest.mark.parametrize(
    ("trouble", "troubled", "cause"),
    [
        pytest.param("stalled", "", "does not answer", marks=pytest.mark.slow),
        (429, "", "is busy (status 429)"),
        (503, "model.safetensors", "is busy (status 503)"),
        (429, "tokenizer.json", "is busy (status 429)"),
    ],
)
def test_a_hub_in_trouble_is_given_up_and_the_next_run_completes_the_download(hub, trouble, troubled, cause):
    hub.trouble, hub.troubled = trouble, troubled
    message = load(hub)
    assert message.startswith("Cannot load the model 'someone/tiny': it is not cached")
    assert cause in message
    hub.trouble = None
    assert load(hub) == "loaded"


def test_old_style_weights_start_no_conversion(hub, tmp_path):
    hub.folder = shutil.copytree(hub.folder, tmp_path / "model")
    torch.save(load_file(hub.folder / "model.safetensors"), hub.folder / "pytorch_model.bin")
    (hub.folder / "model.safetensors").unlink()
    assert load(hub) == "loaded"
    hub.asked = []
    assert (load(hub), hub.asked) == ("loaded", [])
