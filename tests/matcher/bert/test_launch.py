"""`match` in several real processes."""

import json
import os
import re
import shutil
import socket
from contextlib import ExitStack, contextmanager

import pytest
from safetensors.torch import load_file

import synomap
from benchmarks.serving.harness import eventually
from tests.support import CLINIC, REGISTRY, started

TORCHRUN = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
SETTINGS = 'threshold = 0\nbert = {precision = "float32", device = "cpu", batch_tokens = 256}\n'
# torch itself prints this on a machine that cannot look up the name of its loopback address.
NO_NAME_SERVER = re.compile(r".*\[c10d\] The hostname of the client socket cannot be retrieved.*\n")


@contextmanager
def two_machines(*arguments, cwd):
    """With no launcher to end the survivor, as across machines. The second is given no input that exists."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        place = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1]), "WORLD_SIZE": "2"}
    with ExitStack() as stack:
        yield [
            stack.enter_context(started("match", *given, cwd=cwd, env=os.environ | place | {"RANK": str(rank)}))
            for rank, given in enumerate([arguments, ["absent.owl", "absent.owl"]])
        ]


@pytest.mark.slow
def test_two_processes_under_torchrun_agree_with_one(tmp_path, tiny_bert):
    # Each process draws its own dropout.
    model = shutil.copytree(tiny_bert, tmp_path / "model")
    config = json.loads((model / "config.json").read_text())
    (model / "config.json").write_text(json.dumps(config | {key: 0 for key in config if key.endswith("dropout_prob")}))
    (settings := tmp_path / "settings.toml").write_text(f"{SETTINGS}training.learning_rate = 1e-3")
    options = {"preset": "paper", "model": model, "config": settings, "max_steps": 12}
    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    arguments += ["--save-model=two", "--work-dir=work", "--report=report.html"]
    launcher = [*TORCHRUN, "--local-addr=127.0.0.1", "-m", "synomap"]
    with started("match", CLINIC, REGISTRY, *arguments, program=launcher, cwd=tmp_path) as process:
        printed, log = process.communicate(timeout=600)
    assert (process.returncode, log.count("Wrote"), log.count("Kept step")) == (0, 1, 1), log
    (tmp_path / "two.rdf").write_text(printed)
    one = synomap.match(CLINIC, REGISTRY, save_model=tmp_path / "one", **options)
    two = synomap.read_alignment(tmp_path / "two.rdf")
    assert {c.cell: c.confidence for c in two} == pytest.approx({c.cell: c.confidence for c in one}, abs=1e-5)
    one, two = (load_file(tmp_path / name / "model.safetensors") for name in ("one", "two"))
    assert max((one[name] - two[name]).abs().max() for name in one if not name.endswith("key.bias")) < 2e-4


@pytest.mark.slow
def test_a_lost_worker_is_an_error_and_leaves_no_output(tmp_path, tiny_bert):
    (tmp_path / "endless.toml").write_text(f"{SETTINGS}training.epochs = 1000")
    options = ["--preset=paper", f"--model={tiny_bert}", "--config=endless.toml", "--work-dir=work"]
    outputs = ["-o", "out.rdf", "--report=report.html", "--save-model=model"]
    with two_machines(CLINIC, REGISTRY, *options, *outputs, cwd=tmp_path) as (first, second):
        eventually(lambda: list(tmp_path.glob("work/*/tuning-*")), 300)
        second.kill()
        log = first.communicate(timeout=300)[1]
    assert (first.returncode, "lost touch" in log, "Traceback" in log) == (1, True, False), log
    assert sorted(each.name for each in tmp_path.iterdir()) == ["endless.toml", "work"]


@pytest.mark.parametrize(("source", "status"), [(CLINIC, 0), pytest.param("missing.owl", 2, marks=pytest.mark.slow)])
def test_all_processes_end_alike_without_a_model(tmp_path, source, status):
    with two_machines(source, REGISTRY, "--preset=fast", cwd=tmp_path) as both:
        (printed, log), (more, other_log) = (each.communicate(timeout=300) for each in both)
    assert ([each.returncode for each in both], printed.count("<?xml"), more) == ([status] * 2, not status, "")
    log, other_log = (NO_NAME_SERVER.sub("", each) for each in (log, other_log))
    assert other_log == (log if status else "")
