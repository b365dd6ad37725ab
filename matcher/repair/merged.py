"""The theory with the mappings that are in force, and the parts of it in which a clash can lie."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from matcher.repair.reasoner import Graph
from matcher.repair.theory import TOP, Theory


class Link(NamedTuple):
    """A mapping between two nodes."""

    source: int
    target: int
    relation: str


class Merged:
    def __init__(self, theory: Theory, links: Sequence[Link]) -> None:
        self.theory, self.links = theory, links
        self.off: set[int] = set()
        """The mappings that are not in force."""
        self.up: dict[int, list[tuple[int, int]]] = defaultdict(list)
        """The nodes that mappings put above each node, each with its mapping."""
        self._down: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for mapping, (source, target, relation) in enumerate(links):
            for child, parent, excluded in ((source, target, ">"), (target, source, "<")):
                if relation != excluded:
                    self._down[parent].append((child, mapping))
                    self.up[child].append((parent, mapping))

    def whole(self) -> Graph:
        bridges = {node: [each for each in own if each[1] not in self.off] for node, own in self._down.items()}
        return Graph(dict(enumerate(self.theory.children)), bridges)

    def suspects(self, with_rules: bool) -> list[int]:
        """A clash lies under two classes of a group, so under one that is not its largest. This has all such nodes."""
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
        """All that could be above these nodes, which is all that reasoning about them needs."""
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
        @cache
        def size(top: int) -> tuple[int, int]:
            """Mapped classes count first, as they bring the other ontology with them."""
            found, pending = {top}, [top]
            while pending := list({child for node in pending for child in self.theory.children[node]} - found):
                found.update(pending)
            return len(self._down.keys() & found), len(found)

        return [member for group in self.theory.disjoint for member in sorted(group, key=size)[:-1]]

    def _might_meet(self, node: int, found: dict[int, None], roles: set[str]) -> Sequence[int]:
        """Nodes under which lies all that a rule could put under this one."""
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
        """The intersections that each node is an operand of, and the existentials that it fills."""
        found = defaultdict(list)
        for node, operands in self.theory.intersections.items():
            for operand in operands:
                found[operand].append(node)
        for node, existential in self.theory.existentials.items():
            found[existential.filler].append(node)
        return found


class _Triggers:
    """Follows a growing module, and tells which rules could hold within it."""

    def __init__(self, merged: Merged) -> None:
        self._merged = merged
        self._operands_seen: Counter[int] = Counter()
        self._roles: set[str] = set()
        self._waiting: dict[str, list[int]] = defaultdict(list)

    def after(self, node: int) -> list[int]:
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
