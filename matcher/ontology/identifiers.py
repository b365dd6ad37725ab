"""One form for the many ways to write an identifier: `MSH:D006321`, `.../mesh/D006321`, `.../obo/MESH_D006321`."""

import re

# Other names for the large terminologies, which have no single prefix.
_PREFIX_ALIASES = {
    "msh": "mesh",
    "nci": "ncit",
    "thesaurus.owl": "ncit",
    "ordo": "orphanet",
    "orpha": "orphanet",
    "mim": "omim",
    "sct": "sctid",
    "snomed": "sctid",
    "snomedct": "sctid",
    "umls_cui": "umls",
}
_PREFIXES_USED_AS_FOLDERS = {"mesh", "ncit", "omim", "sctid", "umls"}
_PREFIX_OF_ADDRESS = {
    "snomed.info/id": "sctid",
    "omim.org/entry": "omim",
    "linkedlifedata.com/resource/umls/id": "umls",
}
_PREFIXED = re.compile(r"([A-Za-z][\w.-]*):\s*(\S+)")
# A prefix and a code in one word, such as GO_0005634. Before "_", the prefix must have a capital and must not start
# with "Concept", "Class" or "Term": "c_12" and "Concept_12" are local numbers, which any thesaurus might use.
_JOINED = re.compile(
    r"((?!Concept|Class|Term)(?=[a-z]*[A-Z])[A-Za-z][A-Za-z\d]*|[a-z]+(?=:))[_:]([A-Za-z]*\d[\w.-]*)|(fma)(\d+)"
)


def identifier_keys(identifier: str) -> list[str]:
    """The forms under which an IRI or a prefixed identifier may be cited. A bare code has none."""
    if not identifier.startswith(("http://", "https://", "file:", "urn:")):
        found = _PREFIXED.fullmatch(identifier) or _JOINED.fullmatch(identifier)
        return [_key(*filter(None, found.groups()))] if found else []
    address = identifier.split("//", 1)[-1].rstrip("/")
    folder, _, local = address.replace("#", "/").rpartition("/")
    if found := _JOINED.fullmatch(local):
        return [address, _key(*filter(None, found.groups()))]
    prefix = _PREFIX_OF_ADDRESS.get(folder.removeprefix("www.")) or _prefix(folder.rpartition("/")[2])
    is_known = prefix in _PREFIXES_USED_AS_FOLDERS or "identifiers.org/" in folder
    return [address, _key(prefix, local)] if is_known else [address]


def _key(prefix: str, local: str) -> str:
    return f"{_prefix(prefix)}:{local.lower()}"


def _prefix(prefix: str) -> str:
    prefix = prefix.lower()
    return "sctid" if prefix.startswith("snomedct_") else _PREFIX_ALIASES.get(prefix, prefix)
