"""The sets of mappings that make a class unsatisfiable."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import combinations
from typing import NamedTuple, TypeAlias

from matcher.repair.merged import Merged
from matcher.repair.reasoner import NO_SUPPORT, Graph, Reasoner, Support
from matcher.repair.theory import BOTTOM

# A larger conflict has too many pairs to look up.
_SMALL = 12
# With this share of all nodes clashing, it pays to ask first which of them still could.
_MANY = 0.1
# Conflicts that are much larger than the smallest mostly contain a smaller one, so they wait for a later look.
_SLACK, _NEVER = 2, 2**30


MappingSet: TypeAlias = frozenset[int]


class Clash(NamedTuple):
    unsatisfiable: int
    disjoint: tuple[int, int]


class Check:
    """One look at some nodes of a merged theory. It is good until the mappings in force change."""

    def __init__(
        self, merged: Merged, with_rules: bool, nodes: Iterable[int], groups: Iterable[tuple[int, ...]]
    ) -> None:
        """It finds where `nodes` and their ancestors lie under two classes of one of the disjoint `groups`."""
        module = merged.module(nodes, with_rules)
        self._merged, self._with_rules = merged, with_rules
        self._reasoner = Reasoner(merged.theory, module, with_rules)
        self._clashes: dict[tuple[int, int], list[int]] = defaultdict(list)
        """The nodes under each pair of disjoint classes."""
        self.groups: list[tuple[int, ...]] = [group for group in groups if self._find_clashes(group, module)]
        """Those that have a clash."""

    @property
    def clashing(self) -> list[int]:
        return [node for nodes in self._clashes.values() for node in nodes]

    def again(self) -> "Check":
        """With the mappings that are in force now, at only what clashed."""
        merged, nodes = self._merged, self.clashing
        if len(nodes) > len(merged.theory.names) * _MANY:
            nodes = list(filter(set(nodes).__contains__, merged.suspects(self._with_rules)))
        return Check(merged, self._with_rules, nodes, self.groups)

    def unsatisfiable(self) -> Iterable[int]:
        """The nodes that clash, and all that follow them, whether it looked at those or not."""
        return self._spread([(node, NO_SUPPORT) for node in dict.fromkeys(self.clashing)]).keys()

    def conflicts(self, counted: Set[int]) -> dict[MappingSet, Clash]:
        """At least one if a `counted` class is unsatisfiable, and usually many."""
        found: dict[MappingSet, Clash] = {}
        indirect: list[tuple[int, tuple[int, int]]] = []
        for disjoint, nodes in self._clashes.items():
            one, other = map(self._reasoner.below, disjoint)
            sizes = [len(one[node]) + len(other[node]) if node in counted else _NEVER for node in nodes]
            most = min(sizes) + _SLACK
            for node, size in zip(nodes, sizes, strict=True):
                if size == _NEVER:
                    indirect.append((node, disjoint))
                elif size <= most and (support := frozenset(one[node] + other[node])) not in found:
                    found[support] = Clash(node, disjoint)
        if not found:
            return _minimal(self._indirect(indirect, counted)) if self._with_rules else {}
        found = _minimal(found)
        walked: dict[int, set[int]] = defaultdict(set)
        return found | {
            support: clash
            for clash in found.values()
            for support in self._other_ways(clash, walked)
            if support not in found
        }

    def _spread(self, seeds: list[tuple[int, Support]]) -> Mapping[int, Support]:
        theory = self._merged.theory
        if not (seeds or theory.children[BOTTOM] or BOTTOM in theory.holders):
            return {}
        return Reasoner(theory, self._merged.whole()).unsatisfiable(seeds)

    def _indirect(self, clashes: list[tuple[int, tuple[int, int]]], counted: Set[int]) -> dict[MappingSet, Clash]:
        """A clash in an expression, or in a class that was unsatisfiable anyway, matters where it reaches a class."""
        # A negative number in the support tells which clash it was.
        below = self._reasoner.below
        seeds = [(node, (*{*below(a)[node], *below(b)[node]}, ~place)) for place, (node, (a, b)) in enumerate(clashes)]
        found: dict[MappingSet, Clash] = {}
        for node, marked in self._spread(sorted(seeds, key=lambda seed: len(seed[1]))).items():
            if node in counted:
                mark = min(marked, default=0)
                disjoint = clashes[~mark][1] if mark < 0 else (BOTTOM, BOTTOM)
                found.setdefault(frozenset(each for each in marked if each >= 0), Clash(node, disjoint))
        return found

    def _find_clashes(self, group: tuple[int, ...], module: Graph) -> bool:
        if len(members := [member for member in group if member in module.children]) < 2:
            return False
        *smaller, largest = sorted(members, key=lambda member: len(self._reasoner.below(member)))
        holder: dict[int, int] = {}
        found = []
        for member in smaller:
            below = self._reasoner.below(member)
            found += [(holder[node], member, node) for node in filter(holder.__contains__, below)]
            holder |= dict.fromkeys(below, member)
        found += [(holder[node], largest, node) for node in filter(self._reasoner.below(largest).__contains__, holder)]
        for one, other, node in found:
            self._clashes[one, other].append(node)
        return bool(found)

    def _other_ways(self, clash: Clash, walked: dict[int, set[int]]) -> Iterator[MappingSet]:
        """Any mapped ancestor may lead to the same clash. Finding those one a round would take as many rounds."""
        merged = self._merged
        for goal, other in (clash.disjoint, clash.disjoint[::-1]):
            below, rest = self._reasoner.below(goal), self._reasoner.below(other)[clash.unsatisfiable]
            pending, seen = [(clash.unsatisfiable, rest)], walked[goal]
            while pending:
                node, support = pending.pop()
                if node not in seen and below.get(node):
                    seen.add(node)
                    pending += [(parent, support) for parent in merged.theory.parents[node] if parent not in seen]
                    for partner, mapping in merged.up.get(node, ()):
                        if partner not in below or mapping in below[partner] or mapping in merged.off:
                            continue
                        if mapping in below[node]:  # The way that is known already.
                            pending.append((partner, (*support, mapping)))
                        else:
                            yield frozenset((*support, *below[partner], mapping))


def _minimal(found: dict[MappingSet, Clash]) -> dict[MappingSet, Clash]:
    """Less the conflicts that contain a small one. Any that is kept needlessly is still true."""

    def parts(support: MappingSet) -> Iterator[MappingSet]:
        sizes = range(least, min(len(support), 3 if len(support) <= _SMALL else 2))
        return (frozenset(part) for size in sizes for part in combinations(support, size))

    least = min(map(len, found), default=0)
    return {each: clash for each, clash in found.items() if len(each) == least or found.keys().isdisjoint(parts(each))}
