"""Build the image with docker or buildah, pack it for MELT and check the archive. Needs only Python itself."""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from docker.archive import ArchiveError, check, pack

ROOT = Path(__file__).resolve().parent.parent
IMAGE = "synomap:latest"
ARCHIVE = ROOT / "synomap-latest.tar.gz"


def build(builder: list[str], options: list[str], level: int) -> int:
    """Replace the archive only with one that passed the check. Returns the image's unpacked size."""
    buildah = any(Path(word).name == "buildah" for word in builder)
    # buildah's own format would be OCI.
    verb = ["bud", "--format", "docker"] if buildah else ["build"]
    subprocess.run([*builder, *verb, "-f", "docker/Dockerfile", "-t", IMAGE, *options, "."], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory(prefix=".synomap-", dir=ROOT) as folder:
        saved, draft = Path(folder, "image.tar"), Path(folder, ARCHIVE.name)
        save = ["push", IMAGE, f"docker-archive:{saved.name}:{IMAGE}"] if buildah else ["save", "-o", saved.name, IMAGE]
        subprocess.run([*builder, *save], cwd=folder, check=True)
        print(f"Packing and checking {ARCHIVE.name}.", file=sys.stderr)
        pack(saved, draft, level)
        size = check(draft)
        draft.replace(ARCHIVE)
    return size


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options, such as --build-arg, go to the builder.", allow_abbrev=False
    )
    parser.add_argument("--builder", default="", help="docker or buildah, with any global options")
    parser.add_argument("--level", type=int, choices=range(1, 10), default=6, help="gzip's level (default: 6)")
    arguments, options = parser.parse_known_args()
    builder = shlex.split(arguments.builder) or ["docker" if shutil.which("docker") else "buildah"]
    if not shutil.which(builder[0]):
        sys.exit(f"Cannot find {builder[0]}. Install docker or buildah.")
    try:
        size = build(builder, options, arguments.level)
    except subprocess.CalledProcessError as error:
        sys.exit(f"`{shlex.join(error.cmd)}` failed. Its own message is above; docs/oaei.md lists the options.")
    except ArchiveError as error:
        sys.exit(str(error))
    print(f"{ARCHIVE} suits MELT: {ARCHIVE.stat().st_size / 1e9:.2f} GB, and {size / 1e9:.2f} GB unpacked.")


if __name__ == "__main__":
    main()
