"""The theory of both ontologies together with the mappings, and the parts of it that can hold a clash."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from alignment_format import Correspondence
from matcher.repair.reasoner import Graph
from matcher.repair.theory import TOP, Theory


class Merged:
    """A theory with an edge for each direction of each mapping. A mapping's number is its place in `mappings`."""

    def __init__(self, theory: Theory, mappings: Sequence[Correspondence]) -> None:
        self.theory = theory
        self.off: set[int] = set()
        """The numbers of the mappings that are switched off. All others are in force."""
        self.up: dict[int, list[tuple[int, int]]] = defaultdict(list)
        """The nodes that mappings put above each node, each with its mapping's number."""
        self._down: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for mapping, row in enumerate(mappings):
            source, target = theory.nodes[row.source], theory.nodes[row.target]
            for child, parent, excluded in ((source, target, ">"), (target, source, "<")):
                if row.relation != excluded:
                    self._down[parent].append((child, mapping))
                    self.up[child].append((parent, mapping))

    def whole(self) -> Graph:
        """The graph of the whole theory, with the mappings that are in force."""
        bridges = {node: [each for each in own if each[1] not in self.off] for node, own in self._down.items()}
        return Graph(dict(enumerate(self.theory.children)), bridges)

    def suspects(self, with_rules: bool) -> list[int]:
        """The nodes that could lie under two disjoint classes.

        Such a node is under two classes of a disjoint group, and at least one of them is not the group's largest. So it
        is enough to collect all that could be under the smaller ones.
        """
        children, down, off = self.theory.children, self._down, self.off
        found = dict.fromkeys(self._smaller_members)
        roles: set[str] = set()
        pending = list(found)
        while pending:
            for node in pending:
                for child in children[node]:
                    if child not in found:
                        found[child] = None
                        pending.append(child)
                for child, mapping in down.get(node, ()):
                    if child not in found and mapping not in off:
                        found[child] = None
                        pending.append(child)
            reached, pending = pending if with_rules else [], []
            for node in reached:
                new = [each for each in self._might_meet(node, found, roles) if each not in found]
                found |= dict.fromkeys(new)
                pending += new
        return list(found)

    def module(self, nodes: Iterable[int], with_rules: bool) -> Graph:
        """The graph of these nodes and all that could be above them. Reasoning about them needs no more."""
        parents, up, off = self.theory.parents, self.up, self.off
        children: dict[int, list[int]] = {node: [] for node in (TOP, *nodes)}
        bridges = defaultdict(list)
        uses, existentials = self.uses if with_rules else {}, self.theory.existentials
        triggers, pending = _Triggers(self), list(children)
        for node in pending:
            for parent in parents[node]:
                if parent in children:
                    children[parent].append(node)
                else:
                    children[parent] = [node]
                    pending.append(parent)
            for parent, mapping in up.get(node, ()):
                if mapping not in off:
                    bridges[parent].append((node, mapping))
                    if parent not in children:
                        children[parent] = []
                        pending.append(parent)
            for other in triggers.after(node) if node in uses or (with_rules and node in existentials) else ():
                if other not in children:
                    children[other] = []
                    pending.append(other)
        children[TOP] = pending
        return Graph(children, bridges)

    @cached_property
    def _smaller_members(self) -> list[int]:
        """The classes of each disjoint group, apart from the one with most below it."""

        @cache
        def size(top: int) -> tuple[int, int]:
            """How many mapped nodes, and how many in all, are under a node.

            Mapped nodes count first, because each brings a part of the other ontology with it.
            """
            found, pending = {top}, [top]
            while pending := list({child for node in pending for child in self.theory.children[node]} - found):
                found.update(pending)
            return len(self._down.keys() & found), len(found)

        return [member for group in self.theory.disjoint for member in sorted(group, key=size)[:-1]]

    def _might_meet(self, node: int, found: dict[int, None], roles: set[str]) -> Sequence[int]:
        """More nodes to search under, so as to cover all that a rule could put under this node.

        For an intersection, one operand is enough. For an existential, they are all existentials on its role or a
        subrole. `found` and `roles` are the nodes and roles that are covered already.
        """
        theory = self.theory
        if (operands := theory.intersections.get(node)) and found.keys().isdisjoint(operands):
            return [min(operands, key=lambda each: (not theory.is_named(each), len(theory.children[each])))]
        if (existential := theory.existentials.get(node)) and existential.role not in roles:
            roles.add(existential.role)
            return self._existentials_by_role[existential.role]
        return ()

    @cached_property
    def _existentials_by_role(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for node, existential in self.theory.existentials.items():
            for role in self.theory.super_roles(existential.role):
                found[role].append(node)
        return found

    @cached_property
    def uses(self) -> dict[int, list[int]]:
        """For each node, the intersections that have it as an operand and the existentials that have it as a filler."""
        found = defaultdict(list)
        for node, operands in self.theory.intersections.items():
            for operand in operands:
                found[operand].append(node)
        for node, existential in self.theory.existentials.items():
            found[existential.filler].append(node)
        return found


class _Triggers:
    """Tracks which intersections and existentials could apply in a module, as nodes are added to it."""

    def __init__(self, merged: Merged) -> None:
        self._merged = merged
        self._operands_seen: Counter[int] = Counter()
        self._roles: set[str] = set()
        self._waiting: dict[str, list[int]] = defaultdict(list)

    def after(self, node: int) -> list[int]:
        """The nodes that the module needs once this node is in it."""
        theory, found = self._merged.theory, []
        if own := theory.existentials.get(node):
            found.append(own.successor)
            for role in theory.super_roles(own.role):
                self._roles.add(role)
                found += self._waiting.pop(role, ())
        for user in self._merged.uses.get(node, ()):
            if existential := theory.existentials.get(user):
                (found if existential.role in self._roles else self._waiting[existential.role]).append(user)
            else:
                self._operands_seen[user] += 1
                if self._operands_seen[user] == len(theory.intersections[user]):
                    found.append(user)
        return found
