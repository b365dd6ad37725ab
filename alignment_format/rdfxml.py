"""The Alignment API's RDF/XML.

It is handled as XML, not as RDF: MELT's parser wants one fixed shape, and most real files are not quite RDF.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from html import escape
from io import BytesIO
from sys import intern
from typing import BinaryIO
from urllib.parse import quote

from lxml import etree

from alignment_format.files import InputError
from alignment_format.model import EQUIVALENT, UNDECIDED, Alignment, Correspondence
from alignment_format.prefixes import BUILT_IN
from alignment_format.rows import read_row
from alignment_format.slots import CHECKSUM, MATCHED, REASON
from alignment_format.values import CURATED, as_predicate, number_text, parse_number

ALIGN = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
MELT = "http://melt.dws.uni-mannheim.de/configuration#"
SSSOM = "https://w3id.org/sssom/schema/"

_FLOAT = 'rdf:datatype="http://www.w3.org/2001/XMLSchema#float"'
_MATCHED = ("source_label_explanation", "target_label_explanation")
_REASON = "reason_explanation"
_SLOTS = dict(zip((*_MATCHED, _REASON), (*MATCHED, REASON), strict=True))
_SCORE = "_confidence"
# MELT reads an extension with a lenient JSON parser, and takes it as plain text only where that fails or agrees.
_PLAIN_TO_MELT = re.compile(r"(?!(?:null|true|false)$)[^\W\d][^#/]*", re.IGNORECASE)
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
        yield from _cell_lines(c)
    yield "</Alignment>\n</rdf:RDF>"


def _cell_lines(c: Correspondence) -> Iterator[str]:
    yield "  <map><Cell>"
    yield f'    <entity1 rdf:resource="{_text(c.source)}"/>'
    yield f'    <entity2 rdf:resource="{_text(c.target)}"/>'
    yield f"    <relation>{_text(c.relation)}</relation>"
    yield f"    <measure {_FLOAT}>{number_text(c.confidence)}</measure>"
    for name, score in c.scores.items():
        yield f"    <melt:{name}_confidence>{number_text(score)}</melt:{name}_confidence>"
    for tag, label in zip(_MATCHED, c.matched or (), strict=False):
        yield f"    <melt:{tag}>{_extension(' '.join(label.split()))}</melt:{tag}>"
    if REASON in c.columns:
        yield f"    <melt:{_REASON}>{_extension(c.columns[REASON])}</melt:{_REASON}>"
    if c.tool:
        yield f"    <sssom:mapping_tool>{_extension(c.tool)}</sssom:mapping_tool>"
    if CHECKSUM in c.columns:
        yield f"    <sssom:{CHECKSUM}>{_extension(c.columns[CHECKSUM])}</sssom:{CHECKSUM}>"
    if c.curated:
        yield f"    <sssom:mapping_justification>{CURATED}</sssom:mapping_justification>"
    yield "  </Cell></map>"


def _extension(value: str) -> str:
    return _text(value if _PLAIN_TO_MELT.fullmatch(value) else json.dumps(value, ensure_ascii=False))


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
    cells, parts, scores = {}, {}, {}
    for child in cell.iterchildren("*"):
        namespace, _, tag = str(child.tag).removeprefix("{").rpartition("}")
        resource, text = child.get(f"{{{RDF}}}resource"), (child.text or "").strip()
        if namespace == MELT and tag.endswith(_SCORE):
            scores[intern(tag.removesuffix(_SCORE))] = parse_number(_from_json(text), where)
        elif namespace.startswith(ALIGN):
            parts[tag] = resource if tag.startswith("entity") else resource or text
        elif (namespace.startswith(BUILT_IN["sssom"]) or tag in _SLOTS) and (value := resource or _from_json(text)):
            cells[intern(_SLOTS.get(tag, tag))] = value
    source, target = parts.get("entity1"), parts.get("entity2")
    if not source or not target:
        raise InputError(f"{where}: a Cell needs entity1 and entity2, each with rdf:resource. EDOAL is not read.")
    confidence = parse_number(parts.get("measure", "1") or "", where)
    cells["predicate_id"] = as_predicate(parts.get("relation", EQUIVALENT) or UNDECIDED)
    return replace(read_row(source, target, cells, where), confidence=confidence, scores=scores, confidence_text=None)


def _from_json(text: str) -> str:
    """An extension's value. MELT writes text and lists as JSON; other systems write plain text."""
    if text.startswith(('"', '["')):
        with suppress(ValueError, TypeError, RecursionError):
            value = json.loads(text)
            return (value if isinstance(value, str) else "|".join(value)).encode().decode()
    return text
