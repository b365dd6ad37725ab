"""Damage ontology files at random and read them. Only `InputError` may come out, and quickly."""

import gzip
import io
import logging
import lzma
import random
import re
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from pathlib import Path

import click

from alignment_format import InputError
from matcher.ontology import Reach, read_ontology

_SLOW_SECONDS = 2
_ODDITIES = [*(bytes([b]) for b in b"\0\r\n \"'\\()[]{}<>:#!,=@^&%\xff"), b"null", b'""', b"<>", b"()", b"\\ud800"]
_PIECE = re.compile(rb"[\w:/#.-]+|\s+|.", re.DOTALL)


def damaged(content: bytes, rng: random.Random) -> bytes:
    """A few whole words or lines deleted, repeated, replaced or cut off."""
    pieces = _PIECE.findall(content) if rng.random() < 0.7 else content.splitlines(keepends=True)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, length = rng.randrange(len(pieces) + 1), rng.choice([0, 1, 1, 1, 3, 10, len(pieces)])
        near = pieces[at : at + 4]
        pieces[at : at + length] = rng.choice([[], [rng.choice(_ODDITIES)], [rng.choice(pieces or [b""])], near * 300])
    return b"".join(pieces)


def _zipped(content: bytes) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("o.owl"), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--seconds", default=600)
@click.option("--seed", default=0)
def main(files: tuple[Path, ...], seconds: int, seed: int) -> None:
    logging.disable()
    samples = [path.read_bytes() for path in files]
    samples += [pack(min(samples, key=len)) for pack in (gzip.compress, lzma.compress, _zipped)]
    rng, end, outcomes = random.Random(seed), time.monotonic() + seconds, Counter[str]()
    path = Path(tempfile.mkdtemp(prefix="synomap-fuzz-"), "input")
    while time.monotonic() < end:
        path.write_bytes(damaged(rng.choice(samples), rng))
        start, outcome = time.process_time(), "read"
        try:
            read_ontology(path, reach=Reach(folders=()))
        except InputError:
            outcome = "refused"
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            outcome = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
        outcome = "slow" if time.process_time() - start > _SLOW_SECONDS else outcome
        outcomes[outcome] += 1
        if outcome not in ("read", "refused") and outcomes[outcome] == 1:
            click.echo(f"{outcome}: {path.rename(path.with_name(f'case-{outcomes.total()}'))}")
    click.echo(dict(outcomes))
    raise SystemExit(not outcomes.keys() <= {"read", "refused"})


if __name__ == "__main__":
    main()
