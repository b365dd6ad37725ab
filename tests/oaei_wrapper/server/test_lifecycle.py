"""Starting, queueing, failing and stopping. A suspended worker stands for a long match."""

import signal
import socket
import subprocess
import sys

import pytest

from benchmarks.serving.harness import eventually, form, multipart, read_reply, serving
from tests.support import CLINIC, REGISTRY, synomap

GOOD = multipart(source=CLINIC, target=REGISTRY)


@pytest.fixture
def server():
    with serving("--preset", "string-match") as running:
        yield running


def long_match(server):
    """Send a request, and suspend its worker."""
    before = server.workers()
    connection = server.open(GOOD)
    (worker,) = eventually(lambda: [each for each in server.workers() if each not in before])
    worker.suspend()
    return connection, worker


def wait_for(server, running, waiting):
    eventually(lambda: server.health() == {"status": "ok", "running": running, "waiting": waiting})


def test_the_server_itself_never_loads_the_matcher():
    code = "import sys, synomap.cli.group, oaei_wrapper.server.listener; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"torch", "transformers", "numpy", "scipy", "pyoxigraph"}.isdisjoint(modules)


def test_melts_variables_set_the_port_and_the_matches_at_a_time():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serving("--preset", "string-match", MELT_PORT=str(port), MELT_MAX_REQUESTS="2") as server:
        assert server.port == port
        with long_match(server)[0], long_match(server)[0], server.open(GOOD):
            wait_for(server, running=2, waiting=1)
            assert len(server.workers()) == 2


def test_requests_wait_in_order_and_health_still_answers(server):
    first, worker = long_match(server)
    line = []
    for place in range(1, 9):
        line.append(server.open(GOOD))
        wait_for(server, running=1, waiting=place)
    for leaver in line[1:-1]:
        leaver.close()
    wait_for(server, running=1, waiting=2)
    assert server.workers() == [worker]
    worker.resume()
    assert read_reply(first).status == read_reply(line[0]).status == 200
    assert server.health()["running"] == 1
    assert read_reply(line[-1]).status == 200


def test_a_killed_worker_gives_500_and_the_next_request_succeeds(server):
    connection, worker = long_match(server)
    worker.kill()
    reply = read_reply(connection)
    assert (reply.status, server.uploads()) == (500, [])
    assert "SIGKILL), most likely because memory ran out" in reply.text
    assert server.send(GOOD).status == 200


def test_a_client_that_hangs_up_leaves_nothing_behind(server):
    server.open(GOOD[: len(GOOD) // 2]).close()
    connection, worker = long_match(server)
    assert len(server.uploads()) == 1
    connection.close()
    eventually(lambda: not worker.is_running() and not server.uploads())
    assert server.send(GOOD).status == 200


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_stopping_ends_the_workers_and_deletes_the_uploads(server, stop):
    (running, worker), waiting = long_match(server), server.open(GOOD)
    wait_for(server, running=1, waiting=1)
    server.process.send_signal(stop)
    assert [read_reply(each).status for each in (running, waiting)] == [503, 503]
    assert (server.process.wait(30), worker.is_running(), list(server.scratch.iterdir())) == (0, False, [])


def test_a_new_server_removes_what_a_killed_one_left_and_nothing_else(server):
    living, living_worker = long_match(server)
    (mine := server.scratch / "synomap-upload-notes").mkdir()
    (elsewhere := server.scratch / "elsewhere/files").mkdir(parents=True)
    (server.scratch / "synomap-upload-link").symlink_to(elsewhere.parent)
    before = set(server.scratch.iterdir())
    with serving("--preset", "string-match", TMPDIR=str(server.scratch)) as killed:
        connection, worker = long_match(killed)
        killed.process.suspend()  # Or it would tidy up after its worker.
        worker.kill()
        killed.process.kill()
        connection.close()
    assert sorted(each.name.split("-")[1] for each in set(server.scratch.iterdir()) - before) == ["upload", "worker"]
    with serving(TMPDIR=str(server.scratch)):
        eventually(lambda: set(server.scratch.iterdir()) == before)
    living_worker.resume()
    assert (read_reply(living).status, mine.exists(), elsewhere.exists()) == (200, True, True)


def test_a_result_that_cannot_be_kept_is_the_servers_fault(tmp_path):
    with serving("--preset", "string-match", "--allow-dir", CLINIC.parent, "--results-dir", tmp_path) as server:
        tmp_path.rmdir()
        tmp_path.touch()
        reply = server.send(form(source=CLINIC, target=REGISTRY))
    assert reply.status == 500
    assert f"Cannot write {tmp_path}" in reply.text


def test_the_operators_mistakes_stop_the_start(tmp_path):
    (tmp_path / "file").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        mistakes = {
            "Cannot listen": [],
            "Cannot read": ["--background", tmp_path / "missing"],
            "--results-dir": ["--allow-dir", tmp_path, "--results-dir", tmp_path / "file/kept"],
        }
        for message, options in mistakes.items():
            done = synomap("serve", "--port", str(taken.getsockname()[1]), *options)
            assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
            assert message in done.stderr
