"""Print the definitions in some ontologies, one a line, to stand in for literature in pretraining."""

from pathlib import Path

import click

from matcher.ontology import read_ontology


@click.command(help=__doc__)
@click.argument("ontologies", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(ontologies: tuple[Path, ...]) -> None:
    texts = {" ".join(text.split()) for path in ontologies for text in read_ontology(path).definitions}
    click.echo("\n".join(sorted(texts - {""})))


if __name__ == "__main__":
    main()
