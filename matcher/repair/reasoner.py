"""EL reasoning backwards from the disjoint classes, which remembers the mappings that each conclusion rests on.

It does not compute the whole hierarchy. It finds what lies below a *goal*, and at first the only goals are the disjoint
classes. The parts of a definition become goals only when that definition could put something new below a goal.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from matcher.repair.theory import BOTTOM, Theory

Support: TypeAlias = tuple[int, ...]
"""The numbers of the mappings that a conclusion needs. Sets would take ten times the memory."""
Facts: TypeAlias = Iterable[tuple[int, Support]]
"""Nodes that lie below a goal, each with its support."""

NO_SUPPORT: Support = ()


class Graph(NamedTuple):
    """The part of a theory that is reasoned in."""

    children: Mapping[int, Sequence[int]]
    bridges: Mapping[int, Sequence[tuple[int, int]]]
    """The nodes that mappings put below each node, each with its mapping's number."""


@dataclass(eq=False, slots=True)
class _Goal:
    """The nodes found so far below one node, each with its support."""

    below: dict[int, Support] = field(default_factory=dict)
    order: list[int] = field(default_factory=list)
    """The keys of `below`, so that a rule can read on from where it stopped."""
    watchers: list["_Rule"] = field(default_factory=list)
    """The rules that have this goal as a premise."""


@dataclass(eq=False, slots=True)
class _Rule:
    """Finds the nodes that meet an intersection or an existential."""

    node: int
    premises: list[_Goal]
    read: list[int]
    """How many nodes of each premise it has seen."""
    met: dict[int, Support] = field(default_factory=dict)
    subscribers: list[_Goal] = field(default_factory=list)
    """The goals above its node, which get all that it finds."""


class Reasoner:
    """Finds what lies below the nodes of a graph on demand, and keeps the answers."""

    def __init__(self, theory: Theory, graph: Graph, with_rules: bool = True) -> None:
        """Without rules, it follows only edges and ignores definitions. That is far quicker, and finds most facts."""
        self._theory, self._graph, self._with_rules = theory, graph, with_rules
        self._goals: dict[int, _Goal] = {}
        self._rules: dict[int, _Rule] = {}
        self._pending: deque[tuple[_Goal, Facts]] = deque()
        self._stale: dict[_Rule, None] = {}

    def below(self, node: int) -> Mapping[int, Support]:
        """All that the node subsumes, from the top down, with each one's support. Unsatisfiable ones may be missing."""
        goal = self._goal(node)
        self._saturate()
        return goal.below

    def unsatisfiable(self, seeds: Facts) -> Mapping[int, Support]:
        """All nodes that are unsatisfiable if the seeds are, each with its support."""
        goal, read = _Goal(), 0
        self._pending.append((goal, [(BOTTOM, NO_SUPPORT), *seeds]))
        while self._pending:
            self._saturate()
            new, read, holders = goal.order[read:], len(goal.order), self._theory.holders
            if facts := [(holder, goal.below[node]) for node in new for holder in holders.get(node, ())]:
                self._pending.append((goal, facts))
        return goal.below

    def _goal(self, node: int) -> _Goal:
        if node not in self._goals:
            self._goals[node] = _Goal()
            self._pending.append((self._goals[node], [(node, NO_SUPPORT)]))
        return self._goals[node]

    def _saturate(self) -> None:
        """Add pending facts and apply rules until nothing new follows."""
        while self._pending or self._stale:
            if self._pending:
                goal, facts = self._pending.popleft()
                if (new := self._spread(goal, facts)) and self._with_rules:
                    self._stale |= dict.fromkeys(goal.watchers)
                    self._subscribe(goal, new)
            else:
                rule, _ = self._stale.popitem()
                met = dict(self._intersect(rule) if rule.node in self._theory.intersections else self._restrict(rule))
                rule.met |= met
                for goal in rule.subscribers if met else ():
                    self._pass_on(rule, goal, met)

    def _spread(self, goal: _Goal, facts: Facts) -> list[int]:
        """Put the facts' nodes and their descendants below the goal, and return those that are new there.

        It goes down all stated edges before it crosses a mapping, so that supports stay small.
        """
        below, (children, bridges), start = goal.below, self._graph, len(goal.order)
        crossings = [(node, support, -1) for node, support in facts if node in children]
        for top, support, mapping in crossings:
            if top not in below:
                below[top] = support = support if mapping < 0 else (*support, mapping)
                reached = [top]
                for node in reached:
                    for child in children[node]:
                        if child not in below:
                            below[child] = support
                            reached.append(child)
                    if node in bridges:
                        for child, crossed in bridges[node]:
                            if child not in below:
                                crossings.append((child, support, crossed))
                goal.order += reached
        return goal.order[start:]

    def _subscribe(self, goal: _Goal, nodes: list[int]) -> None:
        """Have the goal receive what meets each intersection and existential among these nodes.

        A rule is skipped if the goal already subsumes one of its operands or its role's domain, as it adds nothing.
        """
        theory, known = self._theory, goal.below.keys()
        intersections, existentials = theory.intersections, theory.existentials
        for node in [node for node in nodes if node in intersections or node in existentials]:
            if not known.isdisjoint(intersections.get(node) or existentials[node].domains):
                continue
            if not (rule := self._rules.get(node)):
                premises = [self._goal(each) for each in self._premises(node)]
                rule = self._rules[node] = _Rule(node, premises, [0] * len(premises))
                self._stale[rule] = None
                for premise in premises:
                    premise.watchers.append(rule)
            rule.subscribers.append(goal)
            self._pass_on(rule, goal, rule.met)

    def _premises(self, node: int) -> tuple[int, ...]:
        if node in self._theory.intersections:
            return self._theory.intersections[node]
        role, filler, *_ = self._theory.existentials[node]
        return (filler, node) if role in self._theory.transitive else (filler,)

    def _pass_on(self, rule: _Rule, goal: _Goal, met: Mapping[int, Support]) -> None:
        """Queue the nodes that meet a rule as facts for a goal above it."""
        above = goal.below[rule.node]
        if facts := [(node, _union(support, above)) for node, support in met.items() if node not in goal.below]:
            self._pending.append((goal, facts))

    def _intersect(self, rule: _Rule) -> Iterator[tuple[int, Support]]:
        """The new nodes that lie below all operands of an intersection."""
        sizes = [len(premise.order) for premise in rule.premises]
        if min(sizes) < sum(sizes) - sum(rule.read):
            nodes = rule.premises[sizes.index(min(sizes))].order
        else:
            nodes = [node for each, read in zip(rule.premises, rule.read, strict=True) for node in each.order[read:]]
        rule.read = sizes
        for premise in rule.premises:
            nodes = list(filter(premise.below.__contains__, nodes))
        for node in nodes:
            if node not in rule.met:
                yield node, _union(*(premise.below[node] for premise in rule.premises))

    def _restrict(self, rule: _Rule) -> Iterator[tuple[int, Support]]:
        """The new existentials that imply the rule's: on its role or a subrole, with a successor below a premise."""
        theory = self._theory
        role = theory.existentials[rule.node].role
        for premise, read in zip(rule.premises, rule.read, strict=True):
            for successor in premise.order[read:]:
                for node in theory.holders.get(successor, ()):
                    if node not in rule.met and role in theory.super_roles(theory.existentials[node].role):
                        yield node, premise.below[successor]
        rule.read = [len(premise.order) for premise in rule.premises]


def _union(*supports: Support) -> Support:
    return tuple(set().union(*supports))
