"""The Alignment API's RDF/XML.

It is handled as XML, not as RDF: MELT's parser wants one fixed shape, and most real files are not quite RDF.
"""

import re
from collections.abc import Iterator
from html import escape
from io import BytesIO
from sys import intern
from typing import BinaryIO
from urllib.parse import quote

from lxml import etree

from alignment_format.files import InputError
from alignment_format.model import EQUIVALENT, Alignment, Correspondence
from alignment_format.values import CURATED, is_curated, number_text, parse_number, relation_of

ALIGN = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
MELT = "http://melt.dws.uni-mannheim.de/configuration#"
SSSOM = "https://w3id.org/sssom/schema/"

_FLOAT = 'rdf:datatype="http://www.w3.org/2001/XMLSchema#float"'
_MATCHED = ("source_label_explanation", "target_label_explanation")
_SCORE = re.compile(re.escape(f"{{{MELT}}}") + "(.+)_confidence")
_SCORE_NAME = re.compile(r"[^\W\d][\w.-]*")
# Characters that XML cannot carry, or that an attribute would turn into spaces.
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def to_rdfxml(alignment: Alignment) -> bytes:
    """The document, in UTF-8. It suits MELT's parser and is valid RDF."""
    document = BytesIO()  # A list of the lines would take several times the memory.
    document.writelines(f"{line}\n".encode() for line in _lines(alignment))
    return document.getvalue()


def _lines(alignment: Alignment) -> Iterator[str]:
    for name in {name for c in alignment for name in c.scores}:
        if not _SCORE_NAME.fullmatch(name):
            raise InputError(f"Cannot write a score named {name!r}. Use letters, digits and underscores.")
    # MELT may join the lines with nothing between them, so no tag spans two.
    yield '<?xml version="1.0" encoding="utf-8"?>'
    yield f'<rdf:RDF xmlns="{ALIGN}#" xmlns:rdf="{RDF}" xmlns:melt="{MELT}" xmlns:sssom="{SSSOM}">'
    yield "<Alignment>\n  <xml>yes</xml>\n  <level>0</level>\n  <type>??</type>"
    for tag, iri in (("onto1", alignment.source), ("onto2", alignment.target)):
        if iri:
            yield f'  <{tag}><Ontology rdf:about="{_text(iri)}"/></{tag}>'
    for c in alignment:
        yield "  <map><Cell>"
        yield f'    <entity1 rdf:resource="{_text(c.source)}"/>'
        yield f'    <entity2 rdf:resource="{_text(c.target)}"/>'
        yield f"    <relation>{_text(c.relation)}</relation>"
        yield f"    <measure {_FLOAT}>{number_text(c.confidence)}</measure>"
        for name, score in c.scores.items():
            yield f"    <melt:{name}_confidence>{number_text(score)}</melt:{name}_confidence>"
        for tag, label in zip(_MATCHED, c.matched or (), strict=False):
            yield f"    <melt:{tag}>{_text(' '.join(label.split()))}</melt:{tag}>"
        if c.tool:
            yield f"    <sssom:mapping_tool>{_text(c.tool)}</sssom:mapping_tool>"
        if c.curated:
            yield f"    <sssom:mapping_justification>{CURATED}</sssom:mapping_justification>"
        yield "  </Cell></map>"
    yield "</Alignment>\n</rdf:RDF>"


def _text(value: str) -> str:
    return escape(_NOT_XML.sub(lambda match: quote(match[0]), value))


def from_rdfxml(stream: BinaryIO, name: str) -> Alignment:
    """Read a document, called `name` in errors."""
    tags, rows = (f"{{{ALIGN}}}Cell", f"{{{ALIGN}#}}Cell"), []
    parser = etree.XMLPullParser(("end",), tag=tags, resolve_entities="internal", remove_comments=True)
    try:
        while chunk := stream.read(1 << 18):
            parser.feed(chunk)
            for _, cell in parser.read_events():
                rows.append(_correspondence(cell, name))
                cell.clear()  # The whole tree would take several times the file's size.
        tree = parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is not well-formed XML: {error.msg}. Give a whole alignment in RDF/XML.") from error
    root = next(tree.iter(f"{{{ALIGN}}}Alignment", f"{{{ALIGN}#}}Alignment"), None)
    if root is None:
        raise InputError(f"{name} has no Alignment element in the namespace {ALIGN}. Give an Alignment API file.")
    return Alignment(rows, _ontology(root, "onto1"), _ontology(root, "onto2"))


def _ontology(root: etree._Element, tag: str) -> str:
    nested = root.find(f"{{*}}{tag}/{{*}}Ontology")
    return root.findtext(f"{{*}}{tag}", "").strip() if nested is None else nested.get(f"{{{RDF}}}about", "")


def _correspondence(cell: etree._Element, name: str) -> Correspondence:
    where = f"{name}, line {cell.sourceline}"
    iris, texts, scores = {}, {}, {}
    for child in cell.iterchildren("*"):
        tag, text = str(child.tag), (child.text or "").strip()
        if score := _SCORE.fullmatch(tag):
            scores[intern(score[1])] = parse_number(text, where)
        elif tag.startswith((f"{{{ALIGN}", f"{{{SSSOM}", f"{{{MELT}")):
            key = tag.partition("}")[2]
            iris[key], texts[key] = child.get(f"{{{RDF}}}resource"), text
    source, target = iris.get("entity1"), iris.get("entity2")
    if not source or not target:
        raise InputError(f"{where}: a Cell needs entity1 and entity2, each with rdf:resource. EDOAL is not read.")
    justification = iris.get("mapping_justification") or texts.get("mapping_justification", "")
    return Correspondence(
        source,
        target,
        relation_of(texts.get("relation", EQUIVALENT)),
        parse_number(texts.get("measure", "1"), where),
        scores,
        texts.get("mapping_tool"),
        is_curated(justification),
        negated=texts.get("predicate_modifier", "").lower() == "not",
        matched=(texts[_MATCHED[0]], texts[_MATCHED[1]]) if texts.keys() >= set(_MATCHED) else None,
    )
