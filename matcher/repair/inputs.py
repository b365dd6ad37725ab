"""Setting up a diagnosis for a task, and naming the task's entities in its results, which have only IRIs."""

from collections.abc import Sequence

from alignment_format import Correspondence
from matcher.ontology.statements import Axioms
from matcher.pairs import Conflict
from matcher.repair.diagnosis import Diagnosis
from matcher.runtime.progress import Progress, silent
from matcher.task import Task


def can_clash(task: Task) -> bool:
    """Whether the inputs say anything that a mapping could contradict."""
    return task.source.axioms.can_clash or task.target.axioms.can_clash


def diagnosis(task: Task, mappings: Sequence[Correspondence], progress: Progress = silent) -> Diagnosis:
    """The diagnosis of these mappings against the axioms of both inputs."""
    graph, depths = task.entities.graph(task.entities.is_a), dict[int | None, int]()

    def depth(iri: str) -> int:
        """The length of the longest path up to a root. With the longest, a class is deeper than all its parents."""
        start = task.number(iri)
        pending = [] if start is None else [(start, False)]
        while pending:
            entity, is_ready = pending.pop()
            if is_ready or entity not in depths:
                parents = graph.indices[graph.indptr[entity] : graph.indptr[entity + 1]].tolist()
                if is_ready:
                    depths[entity] = max((depths[parent] + 1 for parent in parents), default=0)
                else:
                    depths[entity] = 0  # A provisional depth, so that a cycle ends when it comes back here.
                    pending += [(entity, True), *((parent, False) for parent in parents)]
        return depths.get(start, 0)

    return Diagnosis(Axioms.union([task.source.axioms, task.target.axioms]), mappings, depth, progress)


def with_reason(task: Task, conflict: Conflict) -> Conflict:
    """The `Conflict` record with its `reason` filled in: a sentence that calls entities by their labels."""

    def name(iri: str) -> str:
        entity = task.number(iri)
        return f"“{(entity is not None and task.entities.name(entity)) or iri}”"

    return conflict._replace(reason=conflict.describe(name))
