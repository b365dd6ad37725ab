"""How long reading takes: an RDF/XML ontology against rdflib, and the same ontology in every other syntax."""

import json
import logging
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
import pyhornedowl
import pyoxigraph as ox
import rdflib

from matcher.ontology import LabelKind, Ontology, read_ontology


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The least CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def rewritten(path: Path, ontology: Ontology) -> Iterator[tuple[str, bytes]]:
    """The OBO formats get the labels, definitions and is-a links. The others get every statement."""
    for syntax in (ox.RdfFormat.TURTLE, ox.RdfFormat.N_TRIPLES, ox.RdfFormat.JSON_LD):
        quads = ox.parse(path=path, format=ox.RdfFormat.RDF_XML, lenient=True)
        yield syntax.name, ox.serialize(quads, format=syntax, prefixes=dict(ontology.prefixes)) or b""
    axioms = pyhornedowl.open_ontology_from_file(str(path), "rdf")
    yield "OWL/XML", axioms.save_to_string("owx").encode()
    yield "Functional", axioms.save_to_string("ofn").encode()
    yield "Manchester", axioms.save_to_string("omn").encode()
    quoted, stanzas, nodes = partial(json.dumps, ensure_ascii=False), [], []
    for iri, labels, definition in zip(ontology.entities, ontology.labels, ontology.definitions, strict=True):
        name, rest = labels[0].text if labels else "", [each for each in labels[1:] if each.kind > LabelKind.PREFERRED]
        lines = (f"synonym: {quoted(label.text)} {label.kind.name} []\n" for label in rest)
        stanzas.append(f"[Term]\nid: {iri}\nname: {name}\ndef: {quoted(definition)} []\n{''.join(lines)}")
        synonyms = [{"pred": f"has{label.kind.name.title()}Synonym", "val": label.text} for label in rest]
        meta = {"definition": {"val": definition}, "synonyms": synonyms}
        nodes.append({"id": iri, "lbl": name, "type": "CLASS", "meta": meta})
    edges = []
    for child, parent in ontology.is_a.tolist():
        stanzas[child] += f"is_a: {ontology.entities[parent]}\n"
        edges.append({"sub": ontology.entities[child], "pred": "is_a", "obj": ontology.entities[parent]})
    yield "OBO", "\n".join(stanzas).encode()
    yield "OBO Graphs JSON", json.dumps({"graphs": [{"nodes": nodes, "edges": edges}]}).encode()


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--repeats", default=3)
def main(path: Path, repeats: int) -> None:
    logging.disable()
    ontology = read_ontology(path)
    own = seconds(partial(read_ontology, path), repeats)
    theirs = seconds(lambda: rdflib.Graph().parse(path, format="xml"), repeats)
    click.echo(f"{len(ontology)} classes. rdflib takes {theirs:.2f} s, {theirs / own:.1f} times as long.")
    click.echo(f"RDF/XML: {path.stat().st_size / 1e6:.1f} MB, {own:.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        for syntax, content in rewritten(path, ontology):
            (copy := Path(folder, "copy")).write_bytes(content)
            again = read_ontology(copy)
            same = (again.labels, again.is_a.tolist()) == (ontology.labels, ontology.is_a.tolist())
            taken = seconds(partial(read_ontology, copy), repeats)
            click.echo(f"{syntax}: {len(content) / 1e6:.1f} MB, {taken:.2f} s{'' if same else ', ANOTHER MODEL'}")


if __name__ == "__main__":
    main()
