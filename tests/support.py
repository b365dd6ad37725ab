"""Helpers that several test files share."""

import csv
import io
import os
import random
import signal
import string
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from alignment_format import Alignment, Correspondence
from matcher.ontology import Label, LabelKind
from matcher.ontology.names import local_name
from matcher.ontology.vocabulary import OWL
from matcher.pairs import Pairs
from matcher.pipeline import STAGES
from matcher.relations.model import load_relation_model
from matcher.text.lexicon import Lexicon

ROOT = Path(__file__).parent.parent
CLINIC, REGISTRY, REFERENCE = (ROOT / "examples" / name for name in ("clinic.ttl", "registry.owl", "reference.rdf"))
PREFIXES = """
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
ALIGN = "{http://knowledgeweb.semanticweb.org/heterogeneity/alignment#}"


def turtle(path, statements):
    """Write an ontology whose own namespace is http://example.org/STEM#."""
    path.write_text(f"@prefix : <http://example.org/{path.stem}#> .{PREFIXES}{statements}\n", encoding="utf-8")
    return path


def ontology(path, classes, parents=None):
    """Write {name: "label|synonym|..."} with {name: parent}."""
    lines = []
    for name, labels in classes.items():
        first, *rest = labels.split("|")
        lines.append(f':{name} a owl:Class ; rdfs:label "{first}" .')
        lines += [f':{name} oio:hasExactSynonym "{synonym}" .' for synonym in rest]
    lines += [f":{child} rdfs:subClassOf :{parent} ." for child, parent in (parents or {}).items()]
    return turtle(path, "\n".join(lines))


def row(source, target, relation="=", confidence=1.0, **rest):
    """A correspondence between the ontologies a.ttl and b.ttl."""
    return Correspondence(
        f"http://example.org/a#{source}", f"http://example.org/b#{target}", relation, confidence, **rest
    )


def names(alignment: Alignment):
    return {(c.source.rpartition("#")[2], c.target.rpartition("#")[2]) for c in alignment}


def after_stages(run, *stages):
    """The pairs that the stages of these names leave. Unlike a whole match, they need not give a confidence."""
    pairs = Pairs()
    for name in stages:
        pairs = STAGES[name].apply(run, pairs)
    return pairs


def synomap(*arguments, **options):
    """Run the real command."""
    command = [sys.executable, "-m", "synomap", *map(os.fspath, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, check=False, **options)


@contextmanager
def started(*arguments, program=("-m", "synomap"), **options):
    """The real command, running in a process group of its own as in a terminal."""
    command = [sys.executable, *program, *map(os.fspath, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    # A test run in the background ignores Ctrl-C, and its children would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, start_new_session=True, **pipes, **options) as process:
        signal.signal(signal.SIGINT, before)
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def cells_as_melt_reads_them(document: bytes):
    """Check a document against the rules of MELT's parser, without using our reader, and return its cells."""
    assert document.startswith(b"<?xml")
    root = ElementTree.fromstring(document)
    assert [element.tag for element in root.iter() if element.tag.startswith(RDF)] == [f"{RDF}RDF"]
    assert root.findtext(f"{ALIGN}Alignment/{ALIGN}level") == "0"
    cells = root.findall(f"{ALIGN}Alignment/{ALIGN}map/{ALIGN}Cell")
    assert document.count(b"<entity1 rdf:resource=") == document.count(b"<entity2 rdf:resource=") == len(cells)
    for cell in cells:
        assert not cell.attrib
        assert cell.findtext(f"{ALIGN}relation") in ("=", "<", ">", "%", "?")
        assert 0 <= float(cell.findtext(f"{ALIGN}measure")) <= 1
    return {tuple(cell.find(f"{ALIGN}entity{n}").get(f"{RDF}resource") for n in (1, 2)) for cell in cells}


def table_rows(text):
    """The rows of an SSSOM file, without using our reader."""
    while text.startswith("#"):
        text = text.partition("\n")[2]
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def rows_as_sssom_validates_them(path):
    """Run what `sssom validate` runs, and return the pairs of IRIs. It skips ill-formed rows without failing."""
    from sssom.io import validate_file
    from sssom.parsers import parse_sssom_table, to_mapping_set_document

    assert not any(report.results for report in validate_file(str(path)).values())
    table = parse_sssom_table(path)
    mappings = to_mapping_set_document(table).mapping_set.mappings
    return sorted(
        (table.converter.expand(each.subject_id), table.converter.expand(each.object_id)) for each in mappings
    )


def model(ontology):
    """All of an ontology that its syntax must not change, in a form that can be compared."""
    fields = {name: value for name, value in vars(ontology).items() if name not in ("prefixes", "axioms", "version")}
    return {name: value.tolist() if hasattr(value, "tolist") else value for name, value in fields.items()}


def disjoint(ontology):
    """The groups of classes that the axioms call disjoint, each as its sorted local names."""
    index = ontology.axioms.unpacked()
    lists = (index.links(f"{OWL}members")[node] for node in index.types.get(f"{OWL}AllDisjointClasses", ()))
    groups = [*index.link_table(f"{OWL}disjointWith").rows(), *map(index.members, lists)]
    return {"".join(sorted(map(local_name, group))) for group in groups}


def named(ontology, groups):
    return {"".join(ontology.entities[c].rpartition("#")[2] for c in group) for group in groups}


def through_sssom_parse(path):
    from sssom.io import parse_file

    with (parsed := path.with_name("parsed.sssom.tsv")).open("w", encoding="utf-8") as stream:
        parse_file(str(path), stream)
    return parsed


def lexicon(*texts):
    return Lexicon([[(Label(LabelKind.PREFERRED, text),) for text in texts]], load_relation_model("").dictionary)


def identity(one, other):
    """How far two labels are one name, with or without their tags."""
    found = lexicon(one, other)
    identities = found.identities(*found.labels.cross(np.array([0]), np.array([1]))[1:])
    return max(identities, key=lambda each: (each > 0, abs(each)))


APPROXIMATE = {"encoder": {"max_exact_pairs": 0}}


def nonsense(count, seed):
    draw = random.Random(seed)
    return ["".join(draw.choices(string.ascii_lowercase, k=8)) for _ in range(count)]
