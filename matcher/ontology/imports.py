"""Finding and reading what an ontology imports."""

import logging
import os
import tempfile
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from alignment_format.files import InputError, local_path
from matcher.ontology.archives import MAX_BYTES
from matcher.ontology.index import Index
from matcher.ontology.syntaxes import read_index
from matcher.ontology.syntaxes.references import resolve
from matcher.ontology.vocabulary import BUILT_IN, NO_BASE, OWL
from matcher.runtime.notices import warn
from matcher.runtime.progress import Progress, silent

MAX_IMPORTS = 1000
_CATALOG = "catalog-v001.xml"
_SUFFIXES = ("", ".owl", ".rdf", ".ttl", ".owx", ".ofn", ".omn", ".obo")
_WEB = ("http://", "https://")
_TIMEOUT_SECONDS = 60
_MOST_WARNINGS = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reach:
    """Where imports may come from."""

    folders: tuple[Path, ...] | None = None
    """The folders that may be read, or None for anywhere on this machine."""
    network: bool = False

    @property
    def is_for_uploads(self) -> bool:
        """Whether no folder may be read. The inputs are then temporary copies, whose own paths mean nothing."""
        return self.folders == ()

    def allows(self, path: Path) -> bool:
        """Whether the path is a plain file in an allowed folder. Reading a device or a pipe might never end."""
        try:
            inside = self.folders is None or any(path.resolve().is_relative_to(f.resolve()) for f in self.folders)
            return inside and path.is_file()
        except (OSError, RuntimeError, ValueError):  # The last two: a loop of links, a null byte.
            return False


def read_imports(main: Index, path: Path | None, reach: Reach, progress: Progress = silent) -> list[Index]:
    """Read all that the main document at `path` imports, directly or not. Warn of imports that cannot be read."""
    finder = _Finder(main, path, reach, progress)
    found: list[Index] = []
    left_out: list[tuple[str, InputError]] = []
    seen = set(map(_key, (*main.names(), *BUILT_IN)))
    pending = deque((iri, path) for iri in _imports(main))
    while pending:
        iri, importer = pending.popleft()
        if _key(iri) in seen:
            continue
        seen.add(_key(iri))
        try:
            if len(found) + len(left_out) >= MAX_IMPORTS:
                raise InputError(f"There are over {MAX_IMPORTS} imports.")
            if document := finder.read(iri, importer):
                index, location = document
                found.append(index)
                seen.update(map(_key, index.names()))
                pending += ((each, location) for each in _imports(index))
        except InputError as error:
            left_out.append((iri, error))
    for iri, cause in left_out[:_MOST_WARNINGS]:
        warn("%s: left out the import %.300r. %s", path or "The graph", iri.removeprefix(NO_BASE), cause)
    if len(left_out) > _MOST_WARNINGS:
        warn("%s: left out %d more imports.", path or "The graph", len(left_out) - _MOST_WARNINGS)
    return found


class _Finder:
    """Finds and reads an import: through a catalog, at its own `file:` URL, beside the importer or on the web."""

    def __init__(self, main: Index, path: Path | None, reach: Reach, progress: Progress) -> None:
        self.main, self.reach = path, reach
        self.index_of = partial(
            read_index, annotations=main.annotations, progress=progress, wants_facts=main.wants_facts
        )
        self.done = {os.path.realpath(path)} if path else set()
        self.catalog = cache(self._catalog)

    def read(self, iri: str, importer: Path | None) -> tuple[Index, Path | None] | None:
        """The document and its place, or nothing if it has been read under another name.

        `importer` is None for a graph or a download, which must not name files on this machine.
        """
        if self.reach.is_for_uploads:
            raise InputError("The imports of an upload are never read. Merge them into the file.")
        folders = list(dict.fromkeys(each.absolute().parent for each in (self.main, importer) if each))
        listed = [url for folder in folders for url in _look_up(self.catalog(folder), iri)]
        for url in [*listed, iri] if importer else listed:
            if (path := _file(url)) and self.reach.allows(path):
                if (real := os.path.realpath(path)) in self.done:
                    return None
                self.done.add(real)
                return self.index_of(path), path
        if beside := self._beside(iri, folders):
            return beside
        if url := next((url for url in (*listed, iri) if url.startswith(_WEB)), ""):
            if self.reach.network:
                return self._fetch(url), None
            raise InputError(f"List a local copy in {_CATALOG}, or use --fetch-imports.")
        raise InputError(f"It names no file that may be read. List a local copy in {_CATALOG}.")

    def _beside(self, iri: str, folders: list[Path]) -> tuple[Index, Path] | None:
        """Read a file in these folders that is named like the IRI and declares that IRI, as Protégé does."""
        name = unquote(_key(iri)).rpartition("/")[2]
        for path in (folder / (name + suffix) for folder in folders for suffix in _SUFFIXES):
            if self.reach.allows(path) and os.path.realpath(path) not in self.done:
                index = self.index_of(path)
                if _key(iri) in map(_key, index.names()):
                    self.done.add(os.path.realpath(path))
                    return index, path
        return None

    def _catalog(self, folder: Path) -> list[etree._Element]:
        """The entries of the folder's XML catalog, if it has one."""
        if not self.reach.allows(path := folder / _CATALOG):
            return []
        try:
            parser = etree.XMLParser(resolve_entities="internal")
            root = etree.fromstring(path.read_bytes(), parser, base_url=path.as_uri())
        except (OSError, etree.XMLSyntaxError) as error:
            warn("Cannot read %s, so it is ignored: %s", path, error)
            return []
        return list(root.iter("{*}uri", "{*}rewriteURI"))

    def _fetch(self, url: str) -> Index:
        from http.client import HTTPException  # Slow to import, and seldom needed.
        from urllib.request import Request, urlopen

        log.info("Fetching %r.", url)
        with tempfile.TemporaryDirectory(prefix="synomap-import-") as folder:
            path = Path(folder, "download")
            try:
                request = Request(url, headers={"Accept": "application/rdf+xml, text/turtle;q=0.9, */*;q=0.1"})
                with urlopen(request, timeout=_TIMEOUT_SECONDS) as response, path.open("wb") as file:
                    while chunk := response.read(1 << 20):
                        if file.write(chunk) and file.tell() > MAX_BYTES:
                            raise ValueError(f"it is larger than {MAX_BYTES >> 30} GiB")
                    if file.tell() < int(response.headers.get("Content-Length", 0)):
                        raise ConnectionError("the download broke off")
            except (OSError, HTTPException, ValueError) as error:
                raise InputError(f"Cannot fetch it: {error}.") from error
            try:
                return self.index_of(path, base=url)
            except InputError as error:
                raise InputError(str(error).replace(str(path), "the download")) from error


def _look_up(catalog: list[etree._Element], iri: str) -> Iterator[str]:
    """The URLs that a catalog gives for an IRI."""
    for entry in catalog:
        # Protégé marks an IRI that several files claim.
        if _key(entry.get("name", "").removeprefix("duplicate:")) == _key(iri):
            yield resolve(entry.get("uri", "").replace("\\", "/"), entry.base or "")
        elif (start := entry.get("uriStartString")) and iri.startswith(start):
            yield resolve(entry.get("rewritePrefix", "") + iri.removeprefix(start), entry.base or "")


def _file(url: str) -> Path | None:
    try:
        return local_path(url) if url.startswith("file:") else None
    except ValueError:
        return None


def _imports(index: Index) -> list[str]:
    return sorted(set(index.link_table(f"{OWL}imports").values))


def _key(iri: str) -> str:
    return iri.rstrip("#/")
