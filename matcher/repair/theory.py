"""The Horn part of the axioms: a graph of subclass edges, and tables of definitions and disjoint classes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from matcher.ontology.index import Index
from matcher.ontology.statements import NOTHING
from matcher.ontology.vocabulary import BLANK, OWL, RDFS

# The nodes of owl:Thing and owl:Nothing.
TOP = 0
BOTTOM = 1
# How many ancestors are searched for a disjointness that implies another. One that is missed only costs time.
_MOST_ANCESTORS_SEARCHED = 32


class Existential(NamedTuple):
    """An existential restriction, `role some filler`. `domains` are those of the role and its superroles."""

    role: str
    filler: int
    successor: int
    """The node for the role's value: under the filler and the role's ranges, or the filler if there are none."""
    domains: tuple[int, ...]


class Theory:
    """The axioms as a graph whose numbered nodes are named classes and class expressions.

    An expression that is not understood is treated as a class of which nothing is known.
    """

    def __init__(self, index: Index, classes: Iterable[str] = ()) -> None:
        """Read the axioms in the index. The IRIs in `classes` get a node even if no axiom names them."""
        self.names = [f"{OWL}Thing", NOTHING]
        self.nodes = {name: node for node, name in enumerate(self.names)}
        self.children: list[list[int]] = [[], []]
        self.intersections: dict[int, tuple[int, ...]] = {}
        self.existentials: dict[int, Existential] = {}
        self.holders: dict[int, list[int]] = defaultdict(list)
        """For each node, the existentials that it is the successor of."""
        self.disjoint: list[tuple[int, ...]] = []
        self.transitive = index.instances(f"{OWL}TransitiveProperty")
        self._index = index
        self._super_roles: dict[str, dict[str, None]] = {}
        self._restrictions: dict[tuple[str, int], int] = {}
        self._read_restrictions()
        self._read_hierarchy()
        self._read_disjointness()
        for name in classes:
            self.node(name)
        self.children[TOP] = list(range(len(self.names)))
        self._drop_implied_pairs()

    def node(self, name: str) -> int:
        """The node with this name, which is added if it is new."""
        if (node := self.nodes.get(name)) is None:
            node = self.nodes[name] = self._new(name)
        return node

    def is_named(self, node: int) -> bool:
        """Whether the node is a class with an IRI, other than owl:Thing and owl:Nothing."""
        return node > BOTTOM and not self.names[node].startswith(BLANK)

    def named(self) -> set[int]:
        """All nodes for which `is_named` holds."""
        return {node for node, name in enumerate(self.names) if not name.startswith(BLANK)} - {TOP, BOTTOM}

    def super_roles(self, role: str) -> dict[str, None]:
        """The role and all roles above it, as the keys of a dict so that their order is fixed."""
        if role not in self._super_roles:
            found, pending = {role: None}, [role]
            while pending:
                new = [each for each in self._role_parents.get(pending.pop(), ()) if each not in found]
                found |= dict.fromkeys(new)
                pending += new
            self._super_roles[role] = found
        return self._super_roles[role]

    @cached_property
    def parents(self) -> list[list[int]]:
        """The nodes directly above each node, apart from `TOP`."""
        parents: list[list[int]] = [[] for _ in self.names]
        for parent, children in enumerate(self.children):
            for child in children if parent != TOP else ():
                parents[child].append(parent)
        return parents

    @cached_property
    def _role_parents(self) -> dict[str, list[str]]:
        parents, same = defaultdict(list), list(self._links(f"{OWL}equivalentProperty"))
        for role, parent in (*self._links(f"{RDFS}subPropertyOf"), *same, *(pair[::-1] for pair in same)):
            parents[role].append(parent)
        return parents

    def _new(self, name: str = BLANK) -> int:
        self.names.append(name)
        self.children.append([])
        return len(self.names) - 1

    def _links(self, predicate: str) -> Iterator[tuple[str, str]]:
        return ((subject, each) for subject, objects in self._index.links(predicate).items() for each in objects)

    def _members(self, head: str) -> tuple[int, ...]:
        return tuple(map(self.node, self._index.members([head])))

    def _equate(self, one: int, other: int) -> None:
        self.children[one].append(other)
        self.children[other].append(one)

    def _read_restrictions(self) -> None:
        """Add the existentials. They are read first, so that all with the same role and filler can share a node."""
        roles = self._index.links(f"{OWL}onProperty")
        # `hasValue a` is read as `someValuesFrom {a}`. The node {a} is blank, because a class may have the same IRI.
        values = ((name, f"{BLANK}{{{value}}}") for name, value in self._links(f"{OWL}hasValue"))
        for name, filler in (*self._links(f"{OWL}someValuesFrom"), *values):
            for role in roles.get(name, ())[:1]:
                node = self._existential(role, self.node(filler))
                if name in self.nodes or not name.startswith(BLANK):
                    self._equate(self.node(name), node)
                else:
                    self.nodes[name] = node
        # A path along a transitive role also counts for the roles above it.
        narrower = defaultdict(list)
        for role in sorted(self.transitive):
            for wider in self.super_roles(role).keys() - {role}:
                narrower[wider].append(role)
        for node, (wider, target, *_) in list(self.existentials.items()):
            self.children[node] += [self._existential(role, target) for role in narrower.get(wider, ())]

    def _existential(self, role: str, filler: int) -> int:
        """The node of `role some filler`, which is added if it is new."""
        if (node := self._restrictions.get((role, filler))) is None:
            node = self._restrictions[role, filler] = self._new()
            domains, ranges = (
                tuple(self.node(each) for wider in self.super_roles(role) for each in table.get(wider, ()))
                for table in (self._index.links(f"{RDFS}domain"), self._index.links(f"{RDFS}range"))
            )
            successor = self._new() if ranges else filler
            for parent in (filler, *ranges) if ranges else ():
                self.children[parent].append(successor)
            for parent in domains:
                self.children[parent].append(node)
            self.holders[successor].append(node)
            self.existentials[node] = Existential(role, filler, successor, domains)
        return node

    def _read_hierarchy(self) -> None:
        for name, parents in self._index.links(f"{RDFS}subClassOf").items():
            child = self.node(name)
            for parent in parents:
                self.children[self.node(parent)].append(child)
        for one, other in self._links(f"{OWL}equivalentClass"):
            self._equate(self.node(one), self.node(other))
        for name, head in self._links(f"{OWL}intersectionOf"):
            node = self.node(name)
            if not name.startswith(BLANK) or node in self.intersections or node in self.existentials:
                self._equate(node, node := self._new())  # OWL 1 lets a named class be an intersection, or several.
            if operands := self._members(head):
                self.intersections[node] = operands
            for operand in operands:
                self.children[operand].append(node)
        for name, head in (*self._links(f"{OWL}unionOf"), *self._links(f"{OWL}disjointUnionOf")):
            self.children[self.node(name)].extend(self._members(head))

    def _read_disjointness(self) -> None:
        lists = self._index.links(f"{OWL}members")
        groups = self._index.types.get(f"{OWL}AllDisjointClasses", ())
        heads = [head for axiom in groups for head in lists.get(axiom, ())]
        heads += [head for _, head in self._links(f"{OWL}disjointUnionOf")]
        pairs = (*self._links(f"{OWL}disjointWith"), *self._links(f"{OWL}complementOf"))
        found = [(self.node(one), self.node(other)) for one, other in pairs]
        empty = (self.intersections.get(node, ()) for node in self.children[BOTTOM])
        stated = (*found, *map(self._members, heads), *(operands for operands in empty if len(operands) == 2))
        self.disjoint = list(dict.fromkeys(tuple(sorted(group)) for group in stated if len(group) > 1))

    def _drop_implied_pairs(self) -> None:
        """Remove each disjoint pair that follows from a disjoint pair of its ancestors, to save checking it."""

        @cache
        def ancestors(node: int) -> set[int]:
            """The node and its nearest ancestors."""
            found = [node]
            for each in found:
                room = _MOST_ANCESTORS_SEARCHED - len(found)
                found += [parent for parent in self.parents[each][:room] if parent not in found]
            return set(found)

        pairs = [group for group in self.disjoint if len(group) == 2]
        opposed = defaultdict(set)
        for one, other in pairs:
            opposed[one].add(other)
            opposed[other].add(one)
        for one, other in pairs:
            opposed[one].discard(other)
            opposed[other].discard(one)
            if all(opposed[each].isdisjoint(ancestors(other)) for each in ancestors(one) if each in opposed):
                opposed[one].add(other)
                opposed[other].add(one)
        self.disjoint = [group for group in self.disjoint if len(group) > 2 or group[1] in opposed[group[0]]]
