"""Writing a file safely."""

import os

import pytest

from alignment_format import Alignment, InputError, read_alignment, write_alignment
from tests.support import row


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "out.rdf").write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InputError, match="No space left"):
        write_alignment(Alignment([row("x", "y")]), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_writing_keeps_links_and_permissions(tmp_path):
    (real := tmp_path / "real.rdf").touch(0o600)
    (link := tmp_path / "link.rdf").symlink_to(real)
    write_alignment(Alignment([row("x", "y")]), link)
    assert link.is_symlink()
    assert (len(read_alignment(real)), real.stat().st_mode & 0o777) == (1, 0o600)
