"""Which mappings to drop, and why."""

import zlib
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import suppress
from functools import cache, cached_property
from itertools import count, product

from alignment_format import Correspondence
from matcher.ontology.statements import Axioms
from matcher.pairs import Conflict
from matcher.repair.conflicts import Check, Clash, ConflictSet
from matcher.repair.cover import lightest_cover, quick_cover
from matcher.repair.merged import Merged
from matcher.repair.theory import Theory
from matcher.runtime.progress import Progress, silent

LOGICAL = ("=", "<", ">")
"""The relations that say something about subsumption."""
# Choosing afresh what to drop can reveal new conflict sets. After this many choices, what is dropped stays dropped.
_MOST_FRESH_CHOICES = 12
# A few wrong mappings near the top can put every class under every disjoint one, which is slow to check. So a theory
# with more nodes than this first gets previews: checks of only the highest mapped nodes, more of them each time.
_MOST_NODES_WITHOUT_PREVIEWS = 100_000
_NODES_IN_PREVIEWS = (300, 3000, 30_000)


class _UnsatisfiableAnywayError(Exception):
    """Raised on meeting a class that is unsatisfiable without any mapping. That is too rare to test for first."""


class Diagnosis:
    """Which classes some mappings make unsatisfiable, and which mappings to drop so that none is.

    It finds conflict sets, drops the lightest cover of all found so far, and checks again until it finds none.
    """

    def __init__(
        self, axioms: Axioms, mappings: Sequence[Correspondence], depth: Callable[[str], int], progress: Progress
    ) -> None:
        """A mapping's number is its place in `mappings`. `depth` tells how low a class is in its hierarchy."""
        self._mappings, self._depth = mappings, depth
        self._theory = Theory(axioms.unpacked(), (iri for each in mappings for iri in (each.source, each.target)))
        self._merged = Merged(self._theory, mappings)
        self._all = set(range(len(mappings)))
        self._counted = self._theory.named()
        self._is_large = len(self._theory.names) > _MOST_NODES_WITHOUT_PREVIEWS
        self._progress = progress if self._is_large else silent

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
        return sorted(self._theory.names[node] for node in self._unsatisfiable(set()) - self._before)

    def repair(self, pinned: Set[int] = frozenset()) -> tuple[dict[int, Conflict], list[Conflict]]:
        """A `Conflict` record for each mapping to drop, by its number, and records of conflicts among `pinned` ones.

        Pinned mappings are never dropped. Where they conflict with each other, one of them is ignored while the rest
        are judged. Otherwise one wrong decision would have every mapping below it dropped.
        """
        ignored = self._resolve(self._all - pinned, set()) if pinned else {}
        dropped = self._resolve(set(ignored), pinned)
        return dropped, list(ignored.values())

    def _check(self, off: set[int], with_rules: bool, nodes: Iterable[int] | None = None) -> Check:
        """Check `nodes`, or all that could clash, with the mappings in `off` switched off."""
        self._merged.off = off
        nodes = self._merged.suspects(with_rules) if nodes is None else nodes
        return Check(self._merged, with_rules, nodes, self._theory.disjoint)

    def _previews(self, off: set[int]) -> list[list[int]]:
        """Ever longer lists of the highest mapped nodes that could clash. A small theory gets none."""
        self._merged.off = off
        suspects = self._merged.suspects(with_rules=False) if self._is_large else []
        mapped = [node for node in suspects if node in self._merged.up]
        return [mapped[:size] for size in sorted({min(size, len(mapped)) for size in _NODES_IN_PREVIEWS}) if size]

    def _unsatisfiable(self, off: set[int]) -> set[int]:
        """The named classes that are unsatisfiable with the mappings in `off` switched off.

        A node that one step finds is left out of the later steps, since all below it has been found too.
        """
        self._merged.off, found = off, set[int]()
        suspects = self._merged.suspects(with_rules=True)
        steps = [suspects] if off else self._progress([*self._previews(off), suspects], "Finding unsatisfiable classes")
        for nodes in steps:
            found.update(self._check(off, True, [node for node in nodes if node not in found]).unsatisfiable())
        return set(filter(self._theory.is_named, found))

    def _resolve(self, off: set[int], pinned: Set[int]) -> dict[int, Conflict]:
        """The result of `_search`, not counting classes that are unsatisfiable without any mapping."""
        with suppress(_UnsatisfiableAnywayError):
            return self._search(off, pinned)
        self._counted -= self._before
        return self._search(off, pinned)

    def _search(self, off: set[int], pinned: Set[int]) -> dict[int, Conflict]:
        """The mappings to drop besides those in `off`, each with its `Conflict` record."""
        found: dict[ConflictSet, Clash] = {}
        dropped: set[int] = set()
        weight = cache(self._weight)

        def clear(with_rules: bool, nodes: Iterable[int] | None = None) -> bool:
            """Drop mappings until the nodes have no clash, and return whether any had to go.

            One conflict set hides others. Dropping a quick cover and checking the same nodes again reveals them.
            """
            check, found_any = self._check(off | dropped, with_rules, nodes), False
            while new := check.conflict_sets(self._counted):
                if frozenset() in new:
                    raise _UnsatisfiableAnywayError
                found.update(new)
                dropped.update(quick_cover([each - pinned for each in new], weight))
                self._merged.off = off | dropped
                check, found_any = check.again(), True
            return found_any

        previews = self._previews(off)
        for with_rules, preview in self._progress([*product([False], previews), (False, []), (True, [])], "Repairing"):
            if preview:
                clear(with_rules, preview)
                continue
            for choice in count():
                # The previews' quick choice is made afresh, even if the first full check finds nothing more.
                if not clear(with_rules) and (choice or with_rules or not found):
                    break
                if choice < _MOST_FRESH_CHOICES:
                    dropped = lightest_cover([each - pinned for each in found], weight, dropped if choice else None)
        return self._reasons(dropped, found)

    def _reasons(self, dropped: set[int], found: dict[ConflictSet, Clash]) -> dict[int, Conflict]:
        """A `Conflict` record for each dropped mapping, made from the conflict set that explains it best."""
        reasons: dict[int, Conflict] = {}
        # The best reason has no other dropped mapping, and few mappings in all.
        for conflict_set in sorted(sorted(found, key=len), key=lambda each: len(each & dropped)):
            for mapping in conflict_set & dropped:
                if mapping not in reasons:
                    reasons[mapping] = self._reason(mapping, conflict_set, found[conflict_set])
        return dict(sorted(reasons.items()))

    def _weight(self, mapping: int) -> int:
        """The cost of dropping a mapping: its confidence, and in a tie how high it is in the hierarchies.

        A checksum of its IRIs breaks the remaining ties, in the same way whichever ontology is the source.
        """
        row = self._mappings[mapping]
        confidence = round(min(max(row.confidence, 0), 1) * 1e6)
        height = 2**32 - self._depth(row.source) - self._depth(row.target)
        checksum = zlib.crc32(" ".join(sorted((row.source, row.target))).encode())
        return confidence << 128 | height << 64 | checksum

    def _reason(self, mapping: int, conflict_set: ConflictSet, clash: Clash) -> Conflict:
        """The `Conflict` record for one mapping of a conflict set."""
        names = self._theory.names
        one, other = sorted(names[self._named(each, clash.unsatisfiable, conflict_set)] for each in clash.disjoint)
        others = tuple(self._mappings[each] for each in sorted(conflict_set - {mapping}))
        return Conflict(self._mappings[mapping], names[clash.unsatisfiable], (one, other), others)

    def _named(self, goal: int, start: int, conflict_set: ConflictSet) -> int:
        """The named class that stands for `goal` in a reason.

        For an expression, such as a complement, it is the last named class on the path up from `start`.
        """
        theory = self._theory
        if theory.is_named(goal):
            return goal
        if len(only := theory.children[goal]) == 1 and theory.is_named(only[0]):
            return only[0]
        last, pending = {start: start}, [start]
        for node in pending:
            partners = [partner for partner, mapping in self._merged.up.get(node, ()) if mapping in conflict_set]
            for parent in (*theory.parents[node], *partners):
                if parent == goal:
                    return last[node]
                if parent not in last:
                    last[parent] = parent if theory.is_named(parent) else last[node]
                    pending.append(parent)
        return start
