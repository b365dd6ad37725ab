"""The work folder's files: damage and runs that share it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import synomap
from matcher.runtime.work import Checkpoint, Work


def test_damage_anywhere_in_a_file_is_noticed_or_harmless(tmp_path, caplog):
    checkpoint = Checkpoint(tmp_path / "step.zip")
    checkpoint.save({"values": np.arange(12), "step": 3})
    whole = checkpoint.path.read_bytes()
    for i in range(0, len(whole), 3):
        for damaged in (whole[:i], whole[:i] + bytes([whole[i] ^ 3]) + whole[i + 1 :]):
            checkpoint.path.write_bytes(damaged)
            state = checkpoint.load()
            assert state is None or (state["step"], state["values"].tolist()) == (3, list(range(12)))
    assert "is damaged" in caplog.text


def test_runs_share_a_folder_and_spare_the_users_files(tmp_path):
    mine = [tmp_path / "notes.txt", Work(tmp_path).path / "stages.zip"]
    for file in mine:
        file.write_text("mine")
    (tmp_path / "synomap-steps/.synomap-dead").mkdir()

    def write_and_read(number):
        for _ in range(10):
            checkpoint = Work(tmp_path).checkpoint("step")
            checkpoint.save({"values": np.full(10_000, number)})
            assert len(set(checkpoint.load()["values"])) == 1

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write_and_read, range(3)))
    assert ([file.read_text() for file in mine], list(tmp_path.rglob(".synomap-*"))) == (["mine"] * 2, [])


@pytest.mark.parametrize(("name", "message"), [("a.ttl", "Cannot work in"), ("out/work", "a folder of --work-dir")])
def test_a_work_folder_that_cannot_be_is_bad_input(tmp_path, bones, name, message):
    with pytest.raises(synomap.InputError, match=message):
        synomap.match(*bones, preset="fast", output=tmp_path / "out", work_dir=tmp_path / name)
    assert sorted(tmp_path.iterdir()) == list(bones)
