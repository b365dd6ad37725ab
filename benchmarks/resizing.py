"""Smaller and larger inputs made from real ones. The files are RDF/XML with each class at the top level."""

import random
from collections.abc import Set
from pathlib import Path

from lxml import etree

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_CLASS = "{http://www.w3.org/2002/07/owl#}Class"


def shuffled_classes(path: Path) -> list[str]:
    iris = sorted({iri for each in _parsed(path).iterfind(_CLASS) if (iri := each.get(f"{_RDF}about"))})
    random.Random(0).shuffle(iris)
    return iris


def without(path: Path, gone: Set[str]) -> etree._Element:
    """The document less these classes and every statement that mentions one."""
    root = _parsed(path)
    for node in list(root):
        if node.get(f"{_RDF}about") in gone:
            root.remove(node)
            continue
        for statement in list(node):
            if any(each.get(f"{_RDF}resource") in gone for each in statement.iter("*")):
                node.remove(statement)
    return root


def write_cut(path: Path, share: float, output: Path) -> None:
    """A random share of the classes."""
    iris = shuffled_classes(path)
    without(path, set(iris[round(share * len(iris)) :])).getroottree().write(output, encoding="utf-8")


def write_buried(path: Path, filler: Path, gone: Set[str], output: Path) -> None:
    """The ontology together with the filler's classes, less those that are `gone`."""
    root = _parsed(path)
    root.extend(without(filler, gone).findall(_CLASS))
    root.getroottree().write(output, encoding="utf-8")


def _parsed(path: Path) -> etree._Element:
    return etree.parse(path).getroot()
