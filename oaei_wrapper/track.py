"""MELT's local tracks: one folder for each test case."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from alignment_format import InputError, read_alignment
from matcher.runtime.notices import warn
from oaei_wrapper.scoring import Completeness, Reference


@dataclass(frozen=True)
class Case:
    folder: Path
    completeness: Completeness | None = None
    """By default, partial.txt tells."""

    @property
    def name(self) -> str:
        return Path(os.path.normpath(self.folder.absolute())).name

    @property
    def source(self) -> Path:
        return self.folder / "source.rdf"

    @property
    def target(self) -> Path:
        return self.folder / "target.rdf"

    @property
    def files(self) -> list[Path]:
        names = ("reference.rdf", "input.rdf", "parameters.rdf", "evaluationexclusion.rdf", "covered.txt")
        return [self.source, self.target, *(self.folder / name for name in (*names, "partial.txt"))]

    def optional(self, name: str) -> Path | None:
        path = self.folder / name
        return path if path.is_file() and path.stat().st_size else None

    def reference(self) -> Reference:
        reference = Reference.of(read_alignment(self.folder / "reference.rdf"), self.completeness or self._stated())
        if exclusion := self.optional("evaluationexclusion.rdf"):
            reference = replace(reference, excluded=read_alignment(exclusion).cells)
        if covered := self.optional("covered.txt"):
            reference = replace(reference, covered=frozenset(covered.read_text("utf-8-sig").split()))
        return reference

    def _stated(self) -> Completeness:
        """A partial.txt may name one of MELT's kinds. With any other text, both sides are complete."""
        if not (path := self.folder / "partial.txt").is_file():
            return Completeness.COMPLETE
        name = path.read_text("utf-8-sig", "replace").strip().upper()
        return Completeness.__members__.get(name, Completeness.PARTIAL_SOURCE_COMPLETE_TARGET_COMPLETE)


def find_cases(folder: Path, completeness: Completeness | None = None) -> list[Case]:
    """The folder as one case, or the cases inside it. As in MELT, one without a reference is skipped."""
    if (folder / "reference.rdf").exists():
        return [Case(folder, completeness)]
    references = sorted(folder.glob("*/reference.rdf"))
    if not references:
        raise InputError(
            f"{folder} holds no task. Give a folder with source.rdf, target.rdf and reference.rdf, or its parent."
        )
    for source in sorted(folder.glob("*/source.rdf")):
        if source.with_name("reference.rdf") not in references:
            warn("%s has no reference.rdf, so it is skipped.", source.parent)
    return [Case(reference.parent, completeness) for reference in references]
