"""The lightest set of mappings that has one from each conflict: a minimum-weight hitting set."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

Conflicts: TypeAlias = list[frozenset[int]]
Weight: TypeAlias = Callable[[int], int]

# The problem is NP-hard, so only small tangles are searched, and only for so many looks at a conflict.
_SMALL, _EFFORT = 100, 20_000
# Local search: its most passes, and the most mappings that it drops in exchange for one.
_PASSES, _WIDEST_TRADE = 4, 16


def quick_cover(conflicts: Conflicts, weight: Weight) -> set[int]:
    return _Cover(conflicts, weight).chosen


def lightest_cover(conflicts: Conflicts, weight: Weight, start: set[int] | None = None) -> set[int]:
    """Each mapping in the answer is the only one chosen from some conflict. `start` is a cover to improve on."""
    chosen, rest = _forced(conflicts)
    for tangle in _tangles(rest):
        cover = _Cover(tangle, weight, start)
        for _ in range(_PASSES):
            if not cover.improve():
                break
        chosen |= _search(tangle, weight, cover.chosen) if 1 < len(tangle) <= _SMALL else cover.chosen
    return chosen


class _Cover:
    """Starts with the greedy choice, or a given one, less what is needless."""

    def __init__(self, conflicts: Conflicts, weight: Weight, start: set[int] | None = None) -> None:
        self._conflicts, self._weight, self._places = conflicts, weight, _places(conflicts)
        self._hits = [0] * len(conflicts)
        self.chosen: set[int] = set()
        if start is None:
            self._choose_greedily()
        else:
            self._toggle(filter(start.__contains__, self._places))
        self._release(self.chosen)

    def improve(self) -> bool:
        """Try to keep each chosen mapping at the cost of its opponents, which may free further mappings too."""
        owner = {place: each for each in self.chosen for place in self._places[each] if self._hits[place] == 1}
        owned, improved = Counter(owner.values()), False
        effort = _EFFORT + _WIDEST_TRADE * len(self._conflicts)
        for mapping in sorted(each for each, count in owned.items() if count <= _WIDEST_TRADE):
            rivals = [self._conflicts[place] - {mapping} for place in self._places[mapping] if self._hits[place] == 1]
            if mapping not in self.chosen or not all(rivals):
                continue
            added = {min(each, key=self._weight) for each in rivals}
            if (effort := effort - sum(len(self._places[each]) for each in added)) < 0:
                break
            relieved = Counter(map(owner.get, {place for each in added for place in self._places[each]}))
            hopeful = {each for each in self.chosen.intersection(relieved) if relieved[each] == owned[each]}
            if sum(map(self._weight, hopeful)) > (cost := sum(map(self._weight, added))):
                self._toggle(added)
                if sum(map(self._weight, freed := self._release(hopeful))) > cost:
                    improved = True
                else:
                    self._toggle((*added, *freed))
        self._release(self.chosen)
        return improved

    def _choose_greedily(self) -> None:
        """Always the mapping that settles most conflicts for its weight."""
        count, hits = {each: len(own) for each, own in self._places.items()}, self._hits
        heap = sorted((self._weight(each) // own, each, own) for each, own in count.items())
        left = len(self._conflicts)
        while left:
            _, pick, counted = heapq.heappop(heap)
            if counted == count[pick]:
                left -= counted
                for place in self._places[pick]:
                    if not hits[place]:
                        for each in self._conflicts[place]:
                            count[each] -= 1
                self._toggle([pick])
            elif count[pick]:
                heapq.heappush(heap, (self._weight(pick) // count[pick], pick, count[pick]))

    def _toggle(self, mappings: Iterable[int]) -> None:
        for mapping in mappings:
            step = -1 if mapping in self.chosen else 1
            self.chosen ^= {mapping}
            for place in self._places[mapping]:
                self._hits[place] += step

    def _release(self, mappings: Iterable[int]) -> list[int]:
        """Those that no conflict needs, the heaviest first."""
        freed = []
        for mapping in sorted(mappings, key=self._weight, reverse=True):
            if 1 not in map(self._hits.__getitem__, self._places[mapping]):
                self._toggle([mapping])
                freed.append(mapping)
        return freed


def _forced(conflicts: Conflicts) -> tuple[set[int], Conflicts]:
    """The mappings that are a conflict by themselves, and the conflicts that dropping those leaves."""
    forced = {each for conflict in conflicts if len(conflict) == 1 for each in conflict}
    return forced, list(filter(forced.isdisjoint, conflicts))


def _places(conflicts: Conflicts) -> dict[int, list[int]]:
    places = defaultdict(list)
    for place, conflict in enumerate(conflicts):
        for mapping in conflict:
            places[mapping].append(place)
    return places


def _tangles(conflicts: Conflicts) -> Iterator[Conflicts]:
    """The groups of conflicts that share no mapping with each other."""
    places = _places(conflicts)
    while places:
        found: set[int] = set()
        new = set(places.popitem()[1])
        while new:
            found |= new
            mappings = set().union(*map(conflicts.__getitem__, new))
            new = {place for mapping in mappings for place in places.pop(mapping, ())} - found
        yield [conflicts[place] for place in sorted(found)]


def _search(conflicts: Conflicts, weight: Weight, best: set[int]) -> set[int]:
    """Branch and bound: the mapping that settles most for its weight is either dropped or kept."""
    least, effort = sum(map(weight, best)), _EFFORT
    pending: list[tuple[set[int], Conflicts]] = [(set(), sorted(conflicts, key=len))]
    while pending and effort > 0:
        chosen, left = pending.pop()
        effort -= len(left)
        forced, left = _forced(left)
        chosen = chosen | forced
        cost = sum(map(weight, chosen))
        if cost + _lower_bound(left, weight) >= least:
            continue
        if not left:
            best, least = chosen, cost
            continue
        _, pick = min((weight(each) // len(own), each) for each, own in _places(left).items())
        pending.append((chosen, [conflict - {pick} for conflict in left]))
        pending.append((chosen | {pick}, [conflict for conflict in left if pick not in conflict]))
    return _Cover(conflicts, weight, best).chosen


def _lower_bound(conflicts: Conflicts, weight: Weight) -> int:
    """Each conflict charges all its mappings what the poorest of them has left."""
    left, total = {each: weight(each) for conflict in conflicts for each in conflict}, 0
    for conflict in conflicts:
        if charge := min(map(left.__getitem__, conflict)):
            total += charge
            for each in conflict:
                left[each] -= charge
    return total
