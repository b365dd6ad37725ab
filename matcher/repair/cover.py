"""Choosing a cover: mappings to drop, at least one from each conflict set. This is a minimum-weight hitting set."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

ConflictSets: TypeAlias = list[frozenset[int]]
Weight: TypeAlias = Callable[[int], int]

# The problem is NP-hard, so branch and bound is used only on small components.
_MOST_SETS_SEARCHED_EXACTLY = 100
# A search stops after visiting about this many conflict sets. Local search gets more in a larger component.
_MOST_SET_VISITS = 20_000
_MOST_LOCAL_SEARCH_PASSES = 4
# Local search drops at most this many mappings in order to keep one.
_MOST_DROPPED_FOR_ONE = 16


def quick_cover(sets: ConflictSets, weight: Weight) -> set[int]:
    """A cover that is chosen greedily."""
    return _Cover(sets, weight).chosen


def lightest_cover(sets: ConflictSets, weight: Weight, start: set[int] | None = None) -> set[int]:
    """The lightest cover that a limited search finds. `start` is a cover to improve on.

    No mapping in it is needless: each is the only one chosen from some conflict set.
    """
    chosen, rest = _forced(sets)
    for component in _components(rest):
        cover = _Cover(component, weight, start)
        for _ in range(_MOST_LOCAL_SEARCH_PASSES):
            if not cover.improve():
                break
        is_small = 1 < len(component) <= _MOST_SETS_SEARCHED_EXACTLY
        chosen |= _branch_and_bound(component, weight, cover.chosen) if is_small else cover.chosen
    return chosen


class _Cover:
    """A cover that local search can improve. It starts as `start` or the greedy choice, without needless mappings."""

    def __init__(self, sets: ConflictSets, weight: Weight, start: set[int] | None = None) -> None:
        self._sets, self._weight, self._places = sets, weight, _places(sets)
        self._hits = [0] * len(sets)
        """How many chosen mappings each conflict set has."""
        self.chosen: set[int] = set()
        if start is None:
            self._choose_greedily()
        else:
            self._toggle(filter(start.__contains__, self._places))
        self._release(self.chosen)

    def improve(self) -> bool:
        """Make one pass of local search, and return whether the cover got lighter.

        It tries to replace each chosen mapping with the lightest other mapping of each set that only it covers. That
        may make more of the chosen mappings needless.
        """
        owner = {place: each for each in self.chosen for place in self._places[each] if self._hits[place] == 1}
        owned, improved = Counter(owner.values()), False
        effort = _MOST_SET_VISITS + _MOST_DROPPED_FOR_ONE * len(self._sets)
        for mapping in sorted(each for each, count in owned.items() if count <= _MOST_DROPPED_FOR_ONE):
            rivals = [self._sets[place] - {mapping} for place in self._places[mapping] if self._hits[place] == 1]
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
        """Keep choosing the mapping that covers the most uncovered sets for its weight, until all are covered."""
        count, hits = {each: len(own) for each, own in self._places.items()}, self._hits
        heap = sorted((self._weight(each) // own, each, own) for each, own in count.items())
        left = len(self._sets)
        while left:
            _, pick, counted = heapq.heappop(heap)
            if counted == count[pick]:
                left -= counted
                for place in self._places[pick]:
                    if not hits[place]:
                        for each in self._sets[place]:
                            count[each] -= 1
                self._toggle([pick])
            elif count[pick]:
                heapq.heappush(heap, (self._weight(pick) // count[pick], pick, count[pick]))

    def _toggle(self, mappings: Iterable[int]) -> None:
        """Choose those of the mappings that are not chosen, and take the others out of the cover."""
        for mapping in mappings:
            step = -1 if mapping in self.chosen else 1
            self.chosen ^= {mapping}
            for place in self._places[mapping]:
                self._hits[place] += step

    def _release(self, mappings: Iterable[int]) -> list[int]:
        """Take those of the mappings that no set needs out of the cover, the heaviest first, and return them."""
        freed = []
        for mapping in sorted(mappings, key=self._weight, reverse=True):
            if 1 not in map(self._hits.__getitem__, self._places[mapping]):
                self._toggle([mapping])
                freed.append(mapping)
        return freed


def _forced(sets: ConflictSets) -> tuple[set[int], ConflictSets]:
    """The mappings that are a conflict set by themselves, and the sets that these do not cover."""
    forced = {each for members in sets if len(members) == 1 for each in members}
    return forced, list(filter(forced.isdisjoint, sets))


def _places(sets: ConflictSets) -> dict[int, list[int]]:
    """For each mapping, the indices of the sets that contain it."""
    places = defaultdict(list)
    for place, members in enumerate(sets):
        for mapping in members:
            places[mapping].append(place)
    return places


def _components(sets: ConflictSets) -> Iterator[ConflictSets]:
    """The connected components of the sets, where two sets are connected if they share a mapping."""
    places = _places(sets)
    while places:
        found: set[int] = set()
        new = set(places.popitem()[1])
        while new:
            found |= new
            mappings = set().union(*map(sets.__getitem__, new))
            new = {place for mapping in mappings for place in places.pop(mapping, ())} - found
        yield [sets[place] for place in sorted(found)]


def _branch_and_bound(sets: ConflictSets, weight: Weight, best: set[int]) -> set[int]:
    """The lightest cover, or the best one found when the effort runs out. `best` is the cover to beat.

    It branches on whether to drop the mapping that covers the most sets for its weight.
    """
    least, effort = sum(map(weight, best)), _MOST_SET_VISITS
    pending: list[tuple[set[int], ConflictSets]] = [(set(), sorted(sets, key=len))]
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
        pending.append((chosen, [members - {pick} for members in left]))
        pending.append((chosen | {pick}, [members for members in left if pick not in members]))
    return _Cover(sets, weight, best).chosen


def _lower_bound(sets: ConflictSets, weight: Weight) -> int:
    """A weight that no cover can be below.

    Each set in turn takes the least remaining weight among its mappings off all of them. The bound is the sum of those
    amounts.
    """
    left, total = {each: weight(each) for members in sets for each in members}, 0
    for members in sets:
        if charge := min(map(left.__getitem__, members)):
            total += charge
            for each in members:
                left[each] -= charge
    return total
