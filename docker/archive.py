"""The archive that MELT's evaluation client loads: packing it, and checking it against MELT's rules."""

import io
import json
import tarfile
from pathlib import Path
from typing import IO, Any

MAX_UNPACKED_BYTES = 2_500_000_000
_MANIFEST, _REPOSITORIES = "manifest.json", "repositories"


class ArchiveError(Exception):
    """MELT could not use the archive, or the image breaks one of this project's rules."""


def image_name(archive: Path) -> str:
    """The name that older releases of MELT take from the file's."""
    if not archive.name.endswith(".tar.gz"):
        raise ArchiveError(f"MELT takes {archive.name} for an image only if it ends in .tar.gz. Rename it.")
    return archive.name.removesuffix(".tar.gz").removesuffix("-latest")


def pack(saved: Path, archive: Path, level: int) -> None:
    """Compress a saved image, and name it after the archive.

    MELT reads the name from `repositories`, a legacy file that Docker can leave out and where buildah adds a registry.
    """
    name = image_name(archive)
    with tarfile.open(saved) as source, tarfile.open(archive, "w:gz", compresslevel=level) as packed:
        (image,) = _json(source, _MANIFEST)
        top = Path(image["Layers"][-1])
        index = {
            _REPOSITORIES: {name: {"latest": top.parent.name if top.name == "layer.tar" else top.stem}},
            _MANIFEST: [{**image, "RepoTags": [f"{name}:latest"]}],
        }
        for file, value in index.items():  # First, so that MELT finds the name without unpacking the layers.
            content, member = json.dumps(value).encode(), tarfile.TarInfo(file)
            member.size = len(content)
            packed.addfile(member, io.BytesIO(content))
        for member in source:
            if member.name not in index:
                packed.addfile(member, source.extractfile(member) if member.isfile() else None)


def check(archive: Path) -> int:
    """The image's size when unpacked, in bytes, if it keeps all the rules."""
    name = image_name(archive)
    with tarfile.open(archive) as packed:
        repositories, (image, *_) = _json(packed, _REPOSITORIES), _json(packed, _MANIFEST)
        config = _json(packed, image["Config"])["config"]
        size = sum(_unpacked_size(packed, layer) for layer in image["Layers"])
    command = [*(config.get("Entrypoint") or ()), *(config.get("Cmd") or ())]
    rules = {
        f"be the first one named in `repositories`, as {name}": next(iter(repositories), None) == name,
        f"be tagged {name}:latest": f"{name}:latest" in (image.get("RepoTags") or ()),
        "expose one port, 8080/tcp": list(config.get("ExposedPorts") or ()) == ["8080/tcp"],
        "start a server on 0.0.0.0 when given no arguments": {"serve", "0.0.0.0"} <= set(command),
        "run as a user other than root": (config.get("User") or "root").partition(":")[0] not in ("0", "root"),
        f"be under {MAX_UNPACKED_BYTES / 1e9} GB unpacked, not {size / 1e9:.2f}": size < MAX_UNPACKED_BYTES,
    }
    if broken := [rule for rule, kept in rules.items() if not kept]:
        raise ArchiveError(f"The image in {archive.name} must {'; and '.join(broken)}.")
    return size


def _unpacked_size(packed: tarfile.TarFile, layer: str) -> int:
    with tarfile.open(fileobj=_open(packed, layer), mode="r|*") as files:
        return sum(member.size for member in files)


def _json(packed: tarfile.TarFile, name: str) -> Any:
    return json.load(_open(packed, name))


def _open(packed: tarfile.TarFile, name: str) -> IO[bytes]:
    if name not in packed.getnames() or (stream := packed.extractfile(name)) is None:
        raise ArchiveError(f"The archive has no file `{name}`. Save the image by name, or use `make image`.")
    return stream
