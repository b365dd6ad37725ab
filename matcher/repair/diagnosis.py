"""Which mappings to drop, and why."""

import zlib
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import suppress
from functools import cache, cached_property
from itertools import count, product
from typing import TypeVar

from alignment_format import Correspondence
from matcher.ontology.statements import Axioms
from matcher.pairs import Conflict
from matcher.repair.conflicts import Check, Clash, MappingSet
from matcher.repair.cover import lightest_cover, quick_cover
from matcher.repair.merged import Link, Merged
from matcher.repair.theory import Theory
from matcher.runtime.progress import Progress, silent

T = TypeVar("T")

LOGICAL = ("=", "<", ">")
"""The relations that say something about subsumption."""
# A new choice of what to drop can reveal new conflicts. After so many, what is dropped stays dropped.
_MOST_CHOICES = 12
# A few wrong mappings near the top can put everything under every disjoint class, which is costly to look at. So in a
# large theory, those mappings are sought first, among ever more of the highest mapped nodes.
_LARGE, _PREVIEWS = 100_000, (300, 3000, 30_000)


class _UnsatisfiableAnywayError(Exception):
    """A class is unsatisfiable by itself, which is too rare to test first."""


class Diagnosis:
    """Finds conflicts, drops the lightest cover of all found so far, and looks again until it finds none."""

    def __init__(
        self,
        axioms: Axioms,
        mappings: Sequence[Correspondence],
        depth: Callable[[str], int],
        progress: Progress = silent,
    ) -> None:
        """A mapping is known by its place in `mappings`. `depth` tells how low a class is in its hierarchy."""
        self._mappings, self._depth, self._progress = mappings, depth, progress
        self._theory = Theory(axioms.unpacked(), (iri for each in mappings for iri in (each.source, each.target)))
        nodes = self._theory.nodes
        self._merged = Merged(self._theory, [Link(nodes[c.source], nodes[c.target], c.relation) for c in mappings])
        self._all = set(range(len(mappings)))
        self._counted = self._theory.named()
        self._is_large = len(self._theory.names) > _LARGE

    @cached_property
    def _before(self) -> set[int]:
        return self._unsatisfiable(self._all)

    @cached_property
    def unsatisfiable_before(self) -> list[str]:
        """The classes that are unsatisfiable with no mapping at all."""
        return sorted(self._theory.names[node] for node in self._before)

    @cached_property
    def unsatisfiable(self) -> list[str]:
        """The other classes that are unsatisfiable with all the mappings."""
        found = self._unsatisfiable(set())
        return sorted(self._theory.names[node] for node in found - self._before)

    def repair(self, pinned: Set[int] = frozenset()) -> tuple[dict[int, Conflict], list[Conflict]]:
        """The mappings to drop, and the conflicts among pinned ones.

        Pinned mappings that conflict are partly ignored, or one slip would condemn every mapping below it.
        """
        ignored = self._resolve(self._all - pinned, set()) if pinned else {}
        dropped = self._resolve(set(ignored), pinned)
        return dropped, list(ignored.values())

    def _check(self, off: set[int], with_rules: bool, nodes: Iterable[int] | None = None) -> Check:
        self._merged.off = off
        nodes = self._merged.suspects(with_rules) if nodes is None else nodes
        return Check(self._merged, with_rules, nodes, self._theory.disjoint)

    def _previews(self, off: set[int]) -> list[list[int]]:
        self._merged.off = off
        suspects = self._merged.suspects(with_rules=False) if self._is_large else []
        mapped = [node for node in suspects if node in self._merged.up]
        return [mapped[:size] for size in sorted({min(size, len(mapped)) for size in _PREVIEWS}) if size]

    def _watched(self, looks: Sequence[T], description: str) -> Iterable[T]:
        return self._progress(looks, description) if self._is_large else looks

    def _unsatisfiable(self, off: set[int]) -> set[int]:
        """What is known to be unsatisfiable needs no further look, and is above nothing that does."""
        self._merged.off, found = off, set[int]()
        suspects = self._merged.suspects(with_rules=True)
        looks = [suspects] if off else self._watched([*self._previews(off), suspects], "Finding unsatisfiable classes")
        for nodes in looks:
            found.update(self._check(off, True, [node for node in nodes if node not in found]).unsatisfiable())
        return set(filter(self._theory.is_named, found))

    def _resolve(self, off: set[int], pinned: Set[int]) -> dict[int, Conflict]:
        with suppress(_UnsatisfiableAnywayError):
            return self._search(off, pinned)
        self._counted -= self._before
        return self._search(off, pinned)

    def _search(self, off: set[int], pinned: Set[int]) -> dict[int, Conflict]:
        conflicts: dict[MappingSet, Clash] = {}
        dropped: set[int] = set()
        weight = cache(self._weight)

        def clear(with_rules: bool, nodes: Iterable[int] | None = None) -> bool:
            """Whether there were conflicts. One hides others: clearing it hastily, and looking there, shows them."""
            check, found = self._check(off | dropped, with_rules, nodes), False
            while new := check.conflicts(self._counted):
                if frozenset() in new:
                    raise _UnsatisfiableAnywayError
                conflicts.update(new)
                dropped.update(quick_cover([each - pinned for each in new], weight))
                self._merged.off = off | dropped
                check, found = check.again(), True
            return found

        previews = self._previews(off)
        for with_rules, preview in self._watched([*product([False], previews), (False, []), (True, [])], "Repairing"):
            if preview:
                clear(with_rules, preview)
                continue
            for choice in count():
                # What the previews dropped is chosen anew, even if they left no conflict.
                if not clear(with_rules) and (choice or with_rules or not conflicts):
                    break
                if choice < _MOST_CHOICES:
                    dropped = lightest_cover([each - pinned for each in conflicts], weight, dropped if choice else None)
        return self._reasons(dropped, conflicts)

    def _reasons(self, dropped: set[int], conflicts: dict[MappingSet, Clash]) -> dict[int, Conflict]:
        reasons: dict[int, Conflict] = {}
        # The best reason has no other dropped mapping, and few mappings in all.
        for conflict in sorted(sorted(conflicts, key=len), key=lambda each: len(each & dropped)):
            for mapping in conflict & dropped:
                if mapping not in reasons:
                    reasons[mapping] = self._reason(mapping, conflict, conflicts[conflict])
        return dict(sorted(reasons.items()))

    def _weight(self, mapping: int) -> int:
        """Confidence counts first, then height. A checksum breaks the last ties alike whichever side comes first."""
        row = self._mappings[mapping]
        confidence = round(min(max(row.confidence, 0), 1) * 1e6)
        height = 2**32 - self._depth(row.source) - self._depth(row.target)
        checksum = zlib.crc32(" ".join(sorted((row.source, row.target))).encode())
        return confidence << 128 | height << 64 | checksum

    def _reason(self, mapping: int, conflict: MappingSet, clash: Clash) -> Conflict:
        names = self._theory.names
        one, other = sorted(names[self._named(each, clash.unsatisfiable, conflict)] for each in clash.disjoint)
        others = tuple(self._mappings[each] for each in sorted(conflict - {mapping}))
        return Conflict(self._mappings[mapping], names[clash.unsatisfiable], (one, other), others)

    def _named(self, goal: int, start: int, conflict: MappingSet) -> int:
        """For an expression such as a complement, the last named class on the way up to it."""
        theory = self._theory
        if theory.is_named(goal):
            return goal
        if len(only := theory.children[goal]) == 1 and theory.is_named(only[0]):
            return only[0]
        partners: dict[int, list[int]] = {}
        for source, target, relation in (self._merged.links[each] for each in sorted(conflict)):
            partners.setdefault(source, []).extend([target] * (relation != ">"))
            partners.setdefault(target, []).extend([source] * (relation != "<"))
        last, pending = {start: start}, [start]
        for node in pending:
            for parent in (*theory.parents[node], *partners.get(node, ())):
                if parent == goal:
                    return last[node]
                if parent not in last:
                    last[parent] = parent if theory.is_named(parent) else last[node]
                    pending.append(parent)
        return start
