"""Time and score a match of two generated files of individuals: people, and the towns that they live in.

Each file has its own names for the classes and properties. Many people share a name, some names have a typing error,
some facts are missing, and a third of each file is not in the other.
"""

import random
import tempfile
from pathlib import Path

import click

from alignment_format import Alignment, Correspondence, read_alignment
from benchmarks.measuring import SYNOMAP, cost_of
from oaei_wrapper.scoring import Reference

_VOCABULARIES = ("Person", "Town", "born", "livesIn", "code"), ("Person", "Town", "dateOfBirth", "home", "idNumber")
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in ("a", "e", "i", "o", "u", "an", "er")]
_PEOPLE_IN_A_TOWN = 100


def generate(folder: Path, size: int, seed: int = 0) -> tuple[Path, Path, Reference]:
    """Write two Turtle files with `size` individuals each."""
    rng, towns = random.Random(seed), max(3, size // _PEOPLE_IN_A_TOWN)

    def name(syllables: int) -> str:
        return "".join(rng.choices(_SYLLABLES, k=syllables)).title()

    places, count = [name(4) for _ in range(towns)], size - towns
    given, family = ([name(3) for _ in range(int(count**0.5) + 3)] for _ in range(2))
    people = [
        (f"{rng.choice(given)} {rng.choice(family)}", rng.randrange(towns), rng.randrange(10**9, 10**10), born)
        for born in (
            f"{rng.randrange(1930, 2010)}-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}"
            for _ in range(count + count // 3)
        )
    ]
    for side, (person, town, born, home, code) in enumerate(_VOCABULARIES):
        lines = [
            f"@prefix : <http://example.org/{'ab'[side]}#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .",
            f"@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . :{person} a owl:Class . :{town} a owl:Class .",
            *(f':t{side}{i:07} a :{town} ; rdfs:label "{each}" .' for i, each in enumerate(places)),
        ]
        for i in range(side * (count // 3), side * (count // 3) + count):
            label, place, number, date = people[i]
            facts = [f'rdfs:label "{label[:-1] if rng.random() < 0.03 else label}"']
            facts += [x for x in (f':{born} "{date}"', f":{home} :t{side}{place:07}") if rng.random() < 0.9]
            facts += [f':{code} "{number}"'] * (rng.random() < 0.3)
            lines.append(f":p{side}{i:07} a :{person} ; {' ; '.join(facts)} .")
        (folder / f"{'ab'[side]}.ttl").write_text("\n".join(lines), "utf-8")
    shared = [*(f"t{{}}{i:07}" for i in range(towns)), *(f"p{{}}{i:07}" for i in range(count // 3, count))]
    ends = ((each.format(0), each.format(1)) for each in ("Person", "Town", *shared))
    rows = (Correspondence(f"http://example.org/a#{one}", f"http://example.org/b#{other}") for one, other in ends)
    return folder / "a.ttl", folder / "b.ttl", Reference.of(Alignment(rows))


@click.command(help=__doc__)
@click.option("--size", "sizes", multiple=True, type=int, default=(2000, 20_000, 200_000), help="Repeatable.")
def main(sizes: tuple[int, ...]) -> None:
    click.echo("| Individuals a side | Precision | Recall | Seconds | Peak MB |\n|---|---|---|---|---|")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            source, target, reference = generate(Path(folder), size)
            cost = cost_of([*SYNOMAP, "match", source, target, "-o", output := Path(folder, "found.rdf")])
            score = reference.score(read_alignment(output))
        click.echo(f"| {size:,} | {score.precision:.3f} | {score.recall:.3f} | {cost.seconds:.1f} | {cost.peak_mb:,} |")


if __name__ == "__main__":
    main()
