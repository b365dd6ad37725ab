"""Finding conflict sets: the sets of mappings that make a class unsatisfiable.

A conflict set holds only the mappings' numbers. `pairs.Conflict` is the record that explains one to the user.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import combinations
from typing import NamedTuple, TypeAlias

from matcher.repair.merged import Merged
from matcher.repair.reasoner import NO_SUPPORT, Graph, Reasoner, Support
from matcher.repair.theory import BOTTOM

# A larger conflict set has too many pairs of mappings to look each one up.
_LARGEST_SET_SEARCHED_FOR_PAIRS = 12
# When more than this share of all nodes clashed, it pays to leave out those that no longer can before checking again.
_CLASHING_SHARE_WORTH_FILTERING = 0.1
# A conflict set that is much larger than the smallest usually contains a smaller one, so it waits for a later check.
_MOST_MAPPINGS_ABOVE_SMALLEST = 2
# Stands for the size of the conflict set at a node that is not counted. It is larger than any real size.
_UNCOUNTED_SIZE = 2**30

ConflictSet: TypeAlias = frozenset[int]
"""The numbers of some mappings that together make a class unsatisfiable."""


class Clash(NamedTuple):
    """A node that lies under two disjoint nodes."""

    unsatisfiable: int
    disjoint: tuple[int, int]


class Check:
    """The clashes at some nodes of a merged theory. It is valid until the mappings in force change."""

    def __init__(
        self, merged: Merged, with_rules: bool, nodes: Iterable[int], groups: Iterable[tuple[int, ...]]
    ) -> None:
        """Find which of `nodes` and their ancestors lie under two classes of one of the disjoint `groups`."""
        module = merged.module(nodes, with_rules)
        self._merged, self._with_rules = merged, with_rules
        self._reasoner = Reasoner(merged.theory, module, with_rules)
        self._clashes: dict[tuple[int, int], list[int]] = defaultdict(list)
        """The nodes under each pair of disjoint classes."""
        self.groups: list[tuple[int, ...]] = [group for group in groups if self._find_clashes(group, module)]
        """The disjoint groups that have a clash."""

    @property
    def clashing(self) -> list[int]:
        """The nodes that clash, once for each of their clashes."""
        return [node for nodes in self._clashes.values() for node in nodes]

    def again(self) -> "Check":
        """A new check of only the nodes that clashed, with the mappings that are in force now."""
        merged, nodes = self._merged, self.clashing
        if len(nodes) > len(merged.theory.names) * _CLASHING_SHARE_WORTH_FILTERING:
            nodes = list(filter(set(nodes).__contains__, merged.suspects(self._with_rules)))
        return Check(merged, self._with_rules, nodes, self.groups)

    def unsatisfiable(self) -> Iterable[int]:
        """The nodes that clash, and all that they make unsatisfiable in the whole theory."""
        return self._propagate([(node, NO_SUPPORT) for node in dict.fromkeys(self.clashing)]).keys()

    def conflict_sets(self, counted: Set[int]) -> dict[ConflictSet, Clash]:
        """Conflict sets for the `counted` classes, each with the clash that it causes.

        They are not all that exist, but there is at least one if a counted class is unsatisfiable.
        """
        found: dict[ConflictSet, Clash] = {}
        indirect: list[tuple[int, tuple[int, int]]] = []
        for disjoint, nodes in self._clashes.items():
            one, other = map(self._reasoner.below, disjoint)
            sizes = [len(one[node]) + len(other[node]) if node in counted else _UNCOUNTED_SIZE for node in nodes]
            most = min(sizes) + _MOST_MAPPINGS_ABOVE_SMALLEST
            for node, size in zip(nodes, sizes, strict=True):
                if size == _UNCOUNTED_SIZE:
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
            for support in self._other_paths(clash, walked)
            if support not in found
        }

    def _propagate(self, seeds: list[tuple[int, Support]]) -> Mapping[int, Support]:
        """All nodes that are unsatisfiable if the seeds are, each with the mappings that this rests on."""
        theory = self._merged.theory
        if not (seeds or theory.children[BOTTOM] or BOTTOM in theory.holders):
            return {}
        return Reasoner(theory, self._merged.whole()).unsatisfiable(seeds)

    def _indirect(self, clashes: list[tuple[int, tuple[int, int]]], counted: Set[int]) -> dict[ConflictSet, Clash]:
        """The conflict sets of the `counted` classes that are unsatisfiable because of a clash at another node.

        That node is an expression, or a class that is unsatisfiable without any mapping.
        """
        # Each seed's support also holds `~place`, a negative number that records which clash it came from.
        below = self._reasoner.below
        seeds = [(node, (*{*below(a)[node], *below(b)[node]}, ~place)) for place, (node, (a, b)) in enumerate(clashes)]
        found: dict[ConflictSet, Clash] = {}
        for node, marked in self._propagate(sorted(seeds, key=lambda seed: len(seed[1]))).items():
            if node in counted:
                mark = min(marked, default=0)
                disjoint = clashes[~mark][1] if mark < 0 else (BOTTOM, BOTTOM)
                found.setdefault(frozenset(each for each in marked if each >= 0), Clash(node, disjoint))
        return found

    def _find_clashes(self, group: tuple[int, ...], module: Graph) -> bool:
        """Record the nodes that lie under two classes of a group, and return whether there are any."""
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

    def _other_paths(self, clash: Clash, walked: dict[int, set[int]]) -> Iterator[ConflictSet]:
        """More conflict sets for the same clash, which go through other mapped ancestors of its node.

        Without this, each of them would take another check. `walked` has the nodes already visited for each goal.
        """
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
                        if mapping in below[node]:  # The path that is known already.
                            pending.append((partner, (*support, mapping)))
                        else:
                            yield frozenset((*support, *below[partner], mapping))


def _minimal(found: dict[ConflictSet, Clash]) -> dict[ConflictSet, Clash]:
    """The conflict sets, without those that contain another of one or two mappings.

    Some that are not minimal remain. That is harmless, since they too make a class unsatisfiable.
    """

    def parts(support: ConflictSet) -> Iterator[ConflictSet]:
        sizes = range(least, min(len(support), 3 if len(support) <= _LARGEST_SET_SEARCHED_FOR_PAIRS else 2))
        return (frozenset(part) for size in sizes for part in combinations(support, size))

    least = min(map(len, found), default=0)
    return {each: clash for each, clash in found.items() if len(each) == least or found.keys().isdisjoint(parts(each))}
