"""Between the two ontologies' entities and the reasoner, which knows only IRIs."""

from collections.abc import Sequence
from functools import cached_property

from alignment_format import Correspondence
from matcher.ontology import Ontology
from matcher.ontology.model import join
from matcher.ontology.statements import Axioms
from matcher.pairs import Conflict
from matcher.repair.diagnosis import Claim, Diagnosis, Reason
from matcher.runtime.arrays import Sparse
from matcher.runtime.progress import Progress, silent


class Inputs:
    """Entities are numbered through the source and then the target, as in a task."""

    def __init__(self, source: Ontology, target: Ontology) -> None:
        self._both = join([source, target])
        self._left = {iri: i for i, iri in enumerate(source.entities)}
        self._right = {iri: i for i, iri in enumerate(target.entities, len(source))}
        self._depths: dict[int, int] = {}

    @property
    def axioms(self) -> Axioms:
        return self._both.axioms

    def diagnosis(self, mappings: Sequence[Claim], progress: Progress = silent) -> Diagnosis:
        return Diagnosis(self.axioms, mappings, self._depth, progress)

    def pair(self, row: Claim | Correspondence) -> tuple[int, int] | None:
        """The source and target entities that a row joins, whichever it names first."""
        for one, other in ((row.source, row.target), (row.target, row.source)):
            if one in self._left and other in self._right:
                return self._left[one], self._right[other]
        return None

    def conflict(self, reason: Reason) -> Conflict:
        """A class that is not an entity, such as an obsolete one, is shown as the mapping's own."""
        pair, *others = filter(None, map(self.pair, (reason.mapping, *reason.others)))
        unsatisfiable, one, other = (self._number(iri, pair[0]) for iri in (reason.unsatisfiable, *reason.disjoint))
        return Conflict(pair, unsatisfiable, (one, other), tuple(others))

    def describe(self, reason: Reason) -> str:
        own, *others = (
            f"{self._name(row.source)} {row.relation} {self._name(row.target)}"
            for row in (reason.mapping, *reason.others)
        )
        one, other = map(self._name, reason.disjoint)
        place = f"both {one} and {other}, which are disjoint"
        if reason.disjoint[0] == reason.disjoint[1]:
            place = f"{one}, which can have no members"
        together = f", together with {' and '.join(others)}," if others else ""
        return f"{own}{together} puts {self._name(reason.unsatisfiable)} under {place}."

    def _number(self, iri: str, default: int = -1) -> int:
        return self._left.get(iri, self._right.get(iri, default))

    def _name(self, iri: str) -> str:
        entity = self._number(iri)
        return f"“{(entity >= 0 and self._both.name(entity)) or iri}”"

    @cached_property
    def _hierarchy(self) -> Sparse:
        return self._both.graph(self._both.is_a)

    def _depth(self, iri: str) -> int:
        """The longest way up to a root, so that a class is always deeper than its parents."""
        graph, depths, start = self._hierarchy, self._depths, self._number(iri)
        pending = [(start, False)] if start >= 0 else []
        while pending:
            entity, is_ready = pending.pop()
            if is_ready or entity not in depths:
                parents = graph.indices[graph.indptr[entity] : graph.indptr[entity + 1]].tolist()
                if is_ready:
                    depths[entity] = max((depths[parent] + 1 for parent in parents), default=0)
                else:
                    depths[entity] = 0  # What a cycle finds when it comes back here.
                    pending += [(entity, True), *((parent, False) for parent in parents)]
        return depths.get(start, 0)
