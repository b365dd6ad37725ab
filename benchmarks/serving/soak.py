"""Mixed good and bad requests to one server on loopback: is each answered, and does anything pile up?"""

import random
import statistics
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import click

from alignment_format.files import local_path
from benchmarks.measuring import SYNOMAP
from benchmarks.serving.harness import Server, eventually, form, multipart, read_reply, serving

MAX_GROWTH_MIB = 5


def expect(fact: bool, otherwise: str) -> None:
    if not fact:
        raise click.ClickException(otherwise)


@dataclass(frozen=True)
class Client:
    """Each method plays one kind of client, and returns how many requests it sent."""

    server: Server
    source: Path
    target: Path
    upload: bytes
    expected: bytes
    rng: random.Random

    def good(self, at_once: int = 1) -> int:
        for reply in map(read_reply, [self.server.open(self.upload) for _ in range(at_once)]):
            expect(reply.body == self.expected, f"A good upload got {reply.status}: {reply.text[:200]}")
        return at_once

    def four_at_once(self) -> int:
        return self.good(4)

    def good_form(self) -> int:
        reply = self.server.send(form(source=self.source, target=self.target))
        expect(reply.status == 200 and local_path(reply.text).read_bytes() == self.expected, f"A form got {reply.text}")
        return 1

    def malformed(self) -> int:
        whole = self.target.read_bytes()
        field, content = self.rng.choice(
            [("target", whole[: len(whole) // 2]), ("source", b""), ("parameters", b"{["), ("inputAlignment", b"<a")]
        )
        fields: dict[str, Path | bytes] = {"source": self.source, "target": self.target, field: content}
        reply = self.server.send(multipart(None, **fields))
        expect(reply.status == 400 and field in reply.text, f"A bad {field} got {reply.status}: {reply.text[:200]}")
        return 1

    def dropped_half_way(self) -> int:
        self.server.open(self.upload[: self.rng.randrange(1, len(self.upload))]).close()
        return 1

    def hung_up(self) -> int:
        with self.server.open(self.upload):
            eventually(self.server.workers)
        return 1

    def killed_worker(self) -> int:
        connection = self.server.open(self.upload)
        eventually(self.server.workers)[0].kill()
        reply = read_reply(connection)
        expect(reply.status == 500 and "SIGKILL" in reply.text, f"A killed worker gave {reply.status}.")
        return 1


@click.command()
@click.argument("task", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", default="fast", show_default=True)
@click.option("--requests", type=click.IntRange(40), default=200, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(task: Path, preset: str, requests: int, seed: int) -> None:
    """Soak a server with the task folder's source.rdf and target.rdf, which must be RDF/XML."""
    source, target, rng = task / "source.rdf", task / "target.rdf", random.Random(seed)
    expected = subprocess.check_output([*SYNOMAP, "match", source, target, "--preset", preset])
    sent, memory, files = Counter[str](), [], []
    with serving("--preset", preset, "--allow-dir", task) as server:
        c = Client(server, source, target, multipart(source=source, target=target), expected, rng)
        kinds = [c.good, c.good_form, c.four_at_once, c.malformed, c.dropped_half_way, c.hung_up, c.killed_worker]
        while sent.total() < requests:
            for play in rng.sample(kinds, len(kinds)):
                sent[play.__name__] += play()
                eventually(lambda: not server.health()["running"] and not server.uploads())
            memory.append(server.process.memory_info().rss / 2**20)
            files.append(server.process.num_fds())
        # Uploads that waitress has buffered have no name, so only the open files show them.
        eventually(lambda: not server.workers() and server.process.num_fds() <= min(files))
    quarter = len(memory) // 4
    growth = statistics.median(memory[-quarter:]) - statistics.median(memory[quarter : 2 * quarter])
    click.echo(f"{sent.total()} requests: {', '.join(f'{n} {kind}' for kind, n in sorted(sent.items()))}")
    click.echo("Each good one got the command line's alignment. No upload or worker is left.")
    click.echo(f"Open files after each round: {' '.join(map(str, files))}")
    click.echo(f"Memory after each round, MiB: {' '.join(f'{m:.1f}' for m in memory)}")
    click.echo(f"Growth from the second quarter to the last: {growth:+.1f} MiB")
    expect(growth < MAX_GROWTH_MIB, f"The server grew by more than {MAX_GROWTH_MIB} MiB.")


if __name__ == "__main__":
    main()
