"""Which mappings to drop, and why."""

import zlib
from collections.abc import Callable, Sequence, Set
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple

from matcher.ontology.statements import Axioms
from matcher.repair.conflicts import Check, Clash, MappingSet
from matcher.repair.cover import lightest_cover, quick_cover
from matcher.repair.merged import Link, Merged
from matcher.repair.theory import Theory

LOGICAL = ("=", "<", ">")
"""The relations that say something about subsumption."""
# A new choice of what to drop can reveal new conflicts. After so many, what is dropped stays dropped.
_MOST_CHOICES = 12


class Claim(NamedTuple):
    """A mapping between two IRIs."""

    source: str
    target: str
    relation: str
    confidence: float


class Reason(NamedTuple):
    """With `mapping` and the `others`, the class `unsatisfiable` runs into the two `disjoint` classes."""

    mapping: Claim
    unsatisfiable: str
    disjoint: tuple[str, str]
    others: tuple[Claim, ...]


class Diagnosis:
    """Finds conflicts, drops the lightest cover of all found so far, and looks again until it finds none."""

    def __init__(self, axioms: Axioms, mappings: Sequence[Claim], depth: Callable[[str], int]) -> None:
        """A mapping is known by its place in `mappings`. `depth` tells how low a class is in its hierarchy."""
        self._mappings, self._depth = mappings, depth
        self._theory = Theory(axioms.unpacked(), (iri for each in mappings for iri in (each.source, each.target)))
        nodes = self._theory.nodes
        self._merged = Merged(self._theory, [Link(nodes[c.source], nodes[c.target], c.relation) for c in mappings])
        self._all = set(range(len(mappings)))
        self._counted = self._theory.named()

    @cached_property
    def _before(self) -> set[int]:
        return self._check(self._all, with_rules=True).unsatisfiable()

    @cached_property
    def unsatisfiable_before(self) -> list[str]:
        """The classes that are unsatisfiable with no mapping at all."""
        return sorted(self._theory.names[node] for node in self._before)

    @cached_property
    def unsatisfiable(self) -> list[str]:
        """The other classes that are unsatisfiable with all the mappings."""
        found = self._check(set(), with_rules=True).unsatisfiable()
        return sorted(self._theory.names[node] for node in found - self._before)

    def repair(self, pinned: Set[int] = frozenset()) -> tuple[dict[int, Reason], list[Reason]]:
        """The mappings to drop, and the conflicts among pinned ones.

        Pinned mappings that conflict are partly ignored, or one slip would condemn every mapping below it.
        """
        ignored = self._resolve(self._all - pinned, set()) if pinned else {}
        dropped = self._resolve(set(ignored), pinned)
        return dropped, list(ignored.values())

    def _check(self, off: set[int], with_rules: bool, after: Check | None = None) -> Check:
        self._merged.off = off
        return Check(self._merged, with_rules, after)

    def _resolve(self, off: set[int], pinned: Set[int]) -> dict[int, Reason]:
        conflicts: dict[MappingSet, Clash] = {}
        dropped: set[int] = set()
        weight = cache(self._weight)
        for with_rules in (False, True):
            for choice in count():
                check = self._check(off | dropped, with_rules)
                if not (new := check.conflicts(self._counted)):
                    break
                # One conflict hides others behind it. Clearing them hastily, and looking only there, shows them.
                while new:
                    if frozenset() in new:  # A class is unsatisfiable by itself, which is too rare to test first.
                        self._counted -= self._before
                        return self._resolve(off, pinned)
                    conflicts |= new
                    dropped |= quick_cover([each - pinned for each in new], weight)
                    check = self._check(off | dropped, with_rules, after=check)
                    new = check.conflicts(self._counted)
                if choice < _MOST_CHOICES:
                    dropped = lightest_cover([each - pinned for each in conflicts], weight, dropped if choice else None)
        return self._reasons(dropped, conflicts)

    def _reasons(self, dropped: set[int], conflicts: dict[MappingSet, Clash]) -> dict[int, Reason]:
        reasons: dict[int, Reason] = {}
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

    def _reason(self, mapping: int, conflict: MappingSet, clash: Clash) -> Reason:
        names = self._theory.names
        one, other = sorted(names[self._named(each, clash.unsatisfiable, conflict)] for each in clash.disjoint)
        others = tuple(self._mappings[each] for each in sorted(conflict - {mapping}))
        return Reason(self._mappings[mapping], names[clash.unsatisfiable], (one, other), others)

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
