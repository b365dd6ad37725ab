"""Small ontologies, good and bad, and ways to edit, pack and read them."""

import gzip
import io
import lzma
import resource
import zipfile
from functools import partial

import synomap as api
from matcher.ontology import read_ontology
from matcher.ontology.vocabulary import RDF
from tests.matcher.ontology.writers import Class
from tests.support import CLINIC, REFERENCE, REGISTRY, cells_as_melt_reads_them

HEART = [
    Class(1, "heart", [("Exact", "cœur")], "A pump.", ["MESH:D006321"]),
    Class(2, "heart valve", wholes=[1]),
    Class(3, "mitral valve", parents=[2]),
]


def zipped(content, *more):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("release/o.owl", "__MACOSX/release/._o.owl", "README.txt", *more):
            archive.writestr(name, content if name == "release/o.owl" else b"?")
    return buffer.getvalue()


def read(folder, content):
    (path := folder / "any name é.dat").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_ontology(path)


ORGANS = {"H": "heart", "L": "liver", "K": "kidney"}
fast = partial(api.match, preset="fast")


def add(path, statements):
    path.write_text(f"{path.read_text()}\n{statements}\n")
    return path


def imports(*iris):
    return "[] a owl:Ontology ; owl:imports " + ", ".join(f"<{iri}>" for iri in iris) + " ."


def mapped(document):
    cells = cells_as_melt_reads_them(document.encode())
    return {source.rpartition("#")[2] for source, _ in cells}


def two_gigabytes():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))


DEEP = 100_000
ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))
RDF_START = f'<rdf:RDF xmlns:rdf="{RDF}">'
BAD_FILES = {
    "empty": (lambda: b"", "is empty"),
    "blank": (lambda: b" \n", "declares no classes"),
    "cut-xml": (lambda: REGISTRY.read_bytes()[:3000], "line"),
    "unclosed-xml": (lambda: REGISTRY.read_bytes().replace(b"</rdf:RDF>", b""), "line"),
    "cut-gzip": (lambda: gzip.compress(CLINIC.read_bytes())[:-20], "Cannot unpack"),
    "html": (lambda: b"<!DOCTYPE html><html><meta charset=utf-8><body>Not found</body></html>", "HTML page"),
    "other-xml": (lambda: b'<?xml version="1.0"?><Error>Denied</Error>', "<Error>"),
    "lfs": (lambda: b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "git lfs pull"),
    "alignment": (REFERENCE.read_bytes, "is an alignment"),
    "binary": (lambda: b"\x89PNG\r\n\x1a\n\xff\xfe", "not UTF-8"),
    "entity-bomb": (lambda: f'<!DOCTYPE r [<!ENTITY e0 "ha">{ENTITIES}]>{RDF_START}&e10;</rdf:RDF>'.encode(), "amplif"),
    "gzip-bomb": (lambda: gzip.compress(b" " * (1 << 22)) * 1000, "unpacks to over"),
    "xz-bomb": (lambda: lzma.compress(b" " * (1 << 22), preset=0) * 1000, "unpacks to over"),
    "zip-bomb": (lambda: zipped(b" " * (80 << 20)), "unpacks to over"),
    "prefix-bomb": (lambda: b"@prefix : <a:" + b"x" * DEEP + b"> . " + b":a a :b . " * DEEP, "an IRI of over"),
    "deep-xml": (lambda: (RDF_START + "<rdf:Description><rdf:value>" * DEEP).encode(), "depth"),
    "deep-turtle": (lambda: b"<a> <b> " + b"[ <b> " * DEEP, "nested"),
    "deep-triples": (lambda: b"<a> <b> " + b"<<( <a> <b> " * DEEP, "nested"),
    "deep-json-ld": (lambda: b'{"@graph": [' * DEEP, "nested"),
    "deep-obographs": (lambda: b'{"graphs": [{"x": ' + b"[" * DEEP, "nested"),
    "deep-functional": (lambda: b"Ontology(SubClassOf(<a> " + b"ObjectComplementOf(" * DEEP, "nested"),
    "deep-manchester": (lambda: b"Class: <a> SubClassOf: " + b"<p> some " * DEEP, "nested"),
    "deep-annotations": (lambda: b"Class: <a> " + b"Annotations: " * DEEP, "nested"),
}
