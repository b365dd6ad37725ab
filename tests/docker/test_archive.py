"""Packing and checking the archive. Building the real image takes too long for a test."""

import gzip
import io
import json
import tarfile

import pytest

from docker import archive
from docker.archive import ArchiveError, check, pack

CONFIG = {
    "User": "10001",
    "ExposedPorts": {"8080/tcp": {}},
    "Entrypoint": ["synomap"],
    "Cmd": ["serve", "--host", "0.0.0.0"],
}


def tar(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as packed:
        for name, value in files.items():
            content, member = value if isinstance(value, bytes) else json.dumps(value).encode(), tarfile.TarInfo(name)
            member.size = len(content)
            packed.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def saved(path, config=CONFIG, tag="registry.example/synomap:latest", **more):
    """An image of two layers, one of them compressed, that unpacks to 3,000 bytes."""
    layers = {"blobs/sha256/a": tar({"x": bytes(1000)}), "blobs/sha256/b": gzip.compress(tar({"y": bytes(2000)}))}
    manifest = [{"Config": "config.json", "RepoTags": [tag], "Layers": list(layers)}]
    path.write_bytes(tar({**layers, "config.json": {"config": config}, "manifest.json": manifest, **more}))
    return path


@pytest.mark.parametrize("more", [{}, {"repositories": {"registry.example/synomap": {"latest": "b"}}}])
def test_packing_names_the_image_as_melt_expects(tmp_path, more):
    pack(saved(tmp_path / "image.tar", **more), packed := tmp_path / "synomap-latest.tar.gz", 1)
    assert check(packed) == 3000
    with tarfile.open(packed, "r:gz") as files:
        assert json.load(files.extractfile("repositories")) == {"synomap": {"latest": "b"}}
        assert files.getnames().count("repositories") == 1


@pytest.mark.parametrize(
    ("name", "more", "message"),
    [
        ("synomap-latest.tgz", {}, "ends in .tar.gz"),
        ("synomap-latest.tar.gz", {}, "no file `repositories`"),
        ("other-latest.tar.gz", {"repositories": {"synomap": {}}}, "`repositories`, as other"),
        ("synomap-latest.tar.gz", {"repositories": {"synomap": {}}, "tag": "synomap:1"}, "tagged synomap:latest"),
    ],
)
def test_wrong_names_are_refused(tmp_path, name, more, message):
    with pytest.raises(ArchiveError, match=message):
        check(saved(tmp_path / name, **more))


@pytest.mark.parametrize(
    ("change", "limit", "message"),
    [
        ({"User": ""}, 9000, "other than root"),
        ({"User": "0:1"}, 9000, "other than root"),
        ({"ExposedPorts": {"8080/tcp": {}, "22/tcp": {}}}, 9000, "one port"),
        ({"Cmd": ["serve"]}, 9000, "0.0.0.0"),
        ({}, 3000, "GB unpacked"),
    ],
)
def test_images_that_break_a_rule_are_refused(tmp_path, monkeypatch, change, limit, message):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", limit)
    pack(saved(tmp_path / "image.tar", CONFIG | change), packed := tmp_path / "synomap-latest.tar.gz", 1)
    with pytest.raises(ArchiveError, match=message):
        check(packed)
