"""The YAML header of an SSSOM file: what it says of the set as a whole."""

import re
import uuid
from collections.abc import Iterable, Mapping
from typing import Any

import yaml

from alignment_format.files import InputError
from alignment_format.model import Alignment
from alignment_format.prefixes import BUILT_IN, Prefixes
from alignment_format.slots import SOURCES, STANDARD

# Where sssom-py puts the identifiers that it makes up. It cannot parse a file whose identifier is a URN.
_SETS = "https://w3id.org/sssom/mappings/"
_SLOT_NAME = re.compile(r"[^\W\d][\w.-]*")
_MOST_DEPTH = 8


def set_id(alignment: Alignment) -> str:
    """The identifier that the alignment has, or one made from its ontologies and the sets that it came from."""
    parts = [alignment.source, alignment.target, *map(str, alignment.metadata.get("mapping_set_source", ()))]
    given = str(alignment.metadata.get("mapping_set_id") or uuid.uuid5(uuid.NAMESPACE_URL, " ".join(parts)).urn)
    return re.sub("^urn:uuid:", _SETS, given)


def curie_map(alignment: Alignment, prefixes: Prefixes) -> dict[str, str]:
    """The prefixes that the header declares: the alignment's own, the built-in ones, and those used so far."""
    return dict(sorted({**alignment.metadata.get("curie_map", {}), **BUILT_IN, **prefixes.used}.items()))


def header_text(alignment: Alignment, prefixes: Prefixes, columns: Iterable[str]) -> str:
    """The header's lines, which declare the prefixes used so far and each column that is not SSSOM's own."""
    given = {**alignment.metadata, "mapping_set_id": set_id(alignment)}
    sources = {
        slot: prefixes.curie(iri)
        for slot, iri in zip(SOURCES, (alignment.source, alignment.target), strict=True)
        if iri and not iri.startswith("file:") and slot not in given
    }
    given.pop("curie_map", None)
    definitions = [each for each in given.pop("extension_definitions", []) if isinstance(each, dict)]
    defined = {*STANDARD, *(str(each.get("slot_name")) for each in definitions)}
    definitions += [{"slot_name": name} for name in columns if name not in defined and _SLOT_NAME.fullmatch(name)]
    header = {
        "curie_map": curie_map(alignment, prefixes),
        "mapping_set_id": given["mapping_set_id"],
        "license": "https://w3id.org/sssom/license/unspecified",
        **dict(sorted({**sources, **given}.items())),
        "extension_definitions": definitions,
    }
    text = yaml.safe_dump(header, sort_keys=False, allow_unicode=True, width=2**30)
    return "".join(f"#{line}\n" for line in text.split("\n")[:-1])


def read_header(lines: list[str], name: str) -> dict[str, Any]:
    text = "\n".join(lines)
    try:
        _check_shape(text)
        header = yaml.load(text, yaml.BaseLoader) or {}  # All values as text: a version 1.10 is not the number 1.1.
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or error
        raise InputError(f"{name}: the lines that start with # are not SSSOM's YAML: {problem}. Mend them.") from error
    if not isinstance(header, Mapping):
        return {"comment": " ".join(text.split())}
    header = {slot: value for slot, value in header.items() if value}
    declared = header.get("curie_map", {})
    if not isinstance(declared, dict) or not all(isinstance(each, str) for each in declared.values()):
        raise InputError(f"{name}: curie_map must list one 'PREFIX: namespace' on each line, indented.")
    return header


def _check_shape(text: str) -> None:
    """Refuse aliases, which SSSOM forbids, and deep nesting. Either can make a small header cost a great deal."""
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MOST_DEPTH or isinstance(event, yaml.AliasEvent):
            raise yaml.YAMLError(f"they hold an alias, or nest more than {_MOST_DEPTH} deep")
