"""Making matching tasks with a complete reference, by dealing one terminology's classes out to two sides.

Each class of a branch goes to both sides or to one, so near misses abound, and the terminology says which pairs are
true. Each side then gets `Habits` of its own, since real inputs are not written alike.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, depth_first_order

from matcher.ontology import Label, LabelKind, Ontology
from matcher.runtime.arrays import Ints, Sparse
from matcher.text.dictionary import Dictionary
from matcher.text.lexicon import Lexicon
from matcher.ubert.related import Relation, related_labels

_STYLES = ("{} structure", "structure of {}", "entire {}", "{} finding", "{} entity", "{} concept", "{} system")


class Habits(NamedTuple):
    """How one side differs from the terminology. Each number is a share of its classes, labels or links."""

    renamed: float
    """Classes that have a synonym in place of their name."""
    synonyms: float
    """The other synonyms that this side keeps."""
    abbreviated: float
    """Classes that have their initials as a synonym."""
    reworded: float
    """Classes with a parent whose name has a word more, a word less or another word."""
    loose: float
    """Classes that also get, as a synonym, the name of a parent, a child or a sibling."""
    styled: float
    style: str
    linked: float
    misplaced: float
    """Links that go to an uncle, in place of the parent."""
    duplicated: float
    """Classes that this side has twice."""
    is_flat: bool
    """Whether all labels are preferred ones."""

    @classmethod
    def drawn(cls, rng: np.random.Generator, renames: bool, duplicates: bool) -> "Habits":
        def sometimes(chance: float, most: float) -> float:
            return float(rng.uniform(0, most)) if rng.random() < chance else 0.0

        return cls(
            renamed=rng.uniform(0.2, 1) * renames,
            synonyms=sometimes(0.7, 1),
            abbreviated=sometimes(0.3, 0.5),
            reworded=sometimes(0.8, 0.3),
            loose=sometimes(0.5, 0.1) * (not duplicates),
            styled=sometimes(0.2, 0.7),
            style=_STYLES[rng.integers(len(_STYLES))],
            linked=(1 - sometimes(0.5, 0.3)) * (rng.random() < 0.85),
            misplaced=sometimes(0.7, 0.6),
            duplicated=rng.uniform(0.02, 0.2) * duplicates,
            is_flat=rng.random() < (0.7 if duplicates else 0.05),
        )


class Dealt(NamedTuple):
    source: Ontology
    target: Ontology
    reference: set[tuple[str, str]]
    origins: dict[str, int]
    """Each class's number in the terminology."""


class Entry(NamedTuple):
    """A class of one side."""

    origin: int
    """Its number in the terminology."""
    labels: list[Label]
    parents: list[int]


class Dealer:
    """Deals tasks from one terminology."""

    def __init__(self, terminology: Ontology, dictionary: Dictionary) -> None:
        self._up = terminology.graph(terminology.is_a)
        self._down, self._lexicon = self._up.T.tocsr(), Lexicon([terminology.labels], dictionary)
        self._pairs = related_labels(terminology, self._lexicon, np.random.default_rng(0))
        # Of a class's labels with the same words one is enough, and a synonym that several classes have is left out.
        is_own = self._lexicon.entity_bags.sum(axis=0) == 1
        table, bags = self._lexicon.labels, [dict[int, str]() for _ in terminology.labels]
        for owner, bag, label in zip(table.owner.tolist(), self._lexicon.bag.tolist(), table.written, strict=True):
            if label.kind == LabelKind.PREFERRED or (label.kind == LabelKind.EXACT and is_own[bag]):
                bags[owner].setdefault(bag, label.text)
        self._names = [list(own.values()) or ["?"] for own in bags]
        self._inexact = [[x.text for x in own if x.kind > LabelKind.EXACT] for own in terminology.labels]

    def deal(self, size: int, rng: np.random.Generator) -> Dealt:
        """A task from a branch of about `size` classes, or from a plain list of look-alikes, or from both."""
        kind, sides = rng.random(), (list[Entry](), list[Entry]())
        if kind < 0.85:
            branch, shared = self._branch(size, rng), rng.uniform(0.15, 0.75)
            if rng.random() < 0.9:  # Few inputs have as many homonyms as a dictionary.
                branch = branch[np.sort(np.unique(self._lexicon.name[branch], return_index=True)[1])]
            draw, alone = rng.random(len(branch)), shared + (1 - shared) * rng.uniform(0.1, 0.9)
            # Two sides that were written apart seldom have the same synonyms.
            taken, duplicates = set[str](), rng.random() < 0.25
            are_apart = rng.random() < (0.3 if duplicates else 0.7)
            for i, members in enumerate((branch[draw < alone], branch[(draw < shared) | (draw >= alone)])):
                sides[i].extend(self._side(members, Habits.drawn(rng, i == 1, duplicates), taken, rng))
                taken = {label.text for entry in sides[i] for label in entry.labels if are_apart}
        if kind > 0.62:
            self._add_look_alikes(sides, min(size, 300) // 2, rng)
        source, target = (_ontology(name, entries) for name, entries in zip("st", sides, strict=True))
        partners: dict[int, list[str]] = {}
        for iri, entry in zip(target.entities, sides[1], strict=True):
            partners.setdefault(entry.origin, []).append(iri)
        ours = zip(source.entities, sides[0], strict=True)
        reference = {(iri, other) for iri, entry in ours for other in partners.get(entry.origin, ())}
        origins = zip((*source.entities, *target.entities), (*sides[0], *sides[1]), strict=True)
        return Dealt(source, target, reference, {iri: entry.origin for iri, entry in origins})

    def _add_look_alikes(self, sides: tuple[list[Entry], ...], count: int, rng: np.random.Generator) -> None:
        """Add pairs of classes: of one name, of synonyms, or of labels that look alike.

        They have no parent, or one that both sides have. So a place alone does not show which kind a pair is.
        """
        lexicon, (left, right, relation) = self._lexicon, self._pairs
        table, taken = lexicon.labels, {entry.origin for side in sides for entry in side}
        is_same = relation == Relation.SAME
        chance = np.where(is_same, 0.15 / is_same.sum(), 0.85 / (~is_same).sum())
        chance *= np.where(np.isin(relation, (Relation.NARROWER, Relation.BROADER)), 2, 1)
        share_of_twins, share_placed = rng.uniform(0.1, 0.8), rng.choice([0, 0, 0.5, 1])
        theirs = {entry.origin: i for i, entry in enumerate(sides[1])}
        shared = [([i], [theirs[entry.origin]]) for i, entry in enumerate(sides[0]) if entry.origin in theirs]
        for pair in rng.choice(len(chance), count, p=chance / chance.sum()):
            rows = rng.permutation([left[pair], left[pair] if rng.random() < share_of_twins else right[pair]])
            if taken.isdisjoint(owners := table.owner[rows].tolist()):
                taken.update(owners)
                parents = shared[rng.integers(len(shared))] if shared and rng.random() < share_placed else ([], [])
                for side, row, owner, above in zip(sides, rows, owners, parents, strict=True):
                    side.append(Entry(owner, [Label(LabelKind.PREFERRED, table.written[row].text)], above))
        # And some that have only their initials in common.
        earlier: dict[str, int] = {}
        for one in rng.integers(len(self._names), size=30 + count).tolist():
            other = earlier.setdefault(initials := _initials(self._names[one][0]), one)
            if one != other and len(initials) > 1 and taken.isdisjoint((one, other)) and rng.random() < 0.5:
                taken.update((one, other))
                for side, owner in zip(sides, (one, other), strict=True):
                    name = Label(LabelKind.PREFERRED, self._names[owner][0])
                    side.append(Entry(owner, [name, Label(LabelKind.EXACT, initials)], []))

    def _branch(self, size: int, rng: np.random.Generator) -> Ints:
        """Neighbouring classes below the lowest ancestor of a random class that has enough."""
        top = int(rng.integers(len(self._names)))
        while len(found := depth_first_order(self._down, top, return_predecessors=False)) < size:
            if not (parents := _neighbours(self._up, top)):
                return breadth_first_order(self._down, top, directed=False, return_predecessors=False)[:size]
            top = parents[0]
        return np.roll(found, -rng.integers(len(found)))[:size]

    def _side(self, members: Ints, habits: Habits, taken: set[str], rng: np.random.Generator) -> list[Entry]:
        """The classes of one side, which has none of the `taken` synonyms."""
        number, entries = {origin: i for i, origin in enumerate(rng.permutation(members).tolist())}, list[Entry]()
        for origin in number:
            parents = [number[x] for x in self._parents(origin, number, habits, rng) if rng.random() < habits.linked]
            entries.append(Entry(origin, self._labels(origin, bool(parents), habits, taken, rng), parents))
        for origin, labels, parents in list(entries):
            # Some things invite duplicates, and so get them on both sides.
            if rng.random() < habits.duplicated * (3 if origin % 5 == 0 else 0.5):
                # The copy has one of the labels, perhaps in the plural, and one of its own. It may stand elsewhere.
                names = [x.text for x in labels if not x.kind] if rng.random() < 0.7 else self._names[origin]
                text = names[rng.integers(len(names))]
                text += "s" * (rng.random() < 0.5 and not text.endswith("s"))
                texts = [text, f"set of {text}", *rng.permutation(self._names[origin]).tolist()[:1]]
                own = [
                    Label(LabelKind(bool(i) and not habits.is_flat), x)
                    for i, x in enumerate(texts)
                    if not i or rng.random() < 0.5
                ]
                entries.append(
                    Entry(origin, own, parents if rng.random() < 0.4 else entries[rng.integers(len(number))].parents)
                )
            elif (
                parents and rng.random() < habits.loose / 10
            ):  # A child that repeats its parent's name is another thing.
                labels[:] = entries[parents[0]].labels[:1]
        return entries

    def _labels(
        self, origin: int, placed: bool, habits: Habits, taken: set[str], rng: np.random.Generator
    ) -> list[Label]:
        name, *synonyms = self._names[origin]
        if synonyms and rng.random() < habits.renamed:
            name = synonyms.pop(rng.integers(len(synonyms)))
        synonyms = [each for each in synonyms if rng.random() < habits.synonyms and each not in taken]
        if rng.random() < habits.abbreviated and len(initials := _initials(name)) > 1:
            synonyms.append(initials)
        related = [each for each in self._inexact[origin] if rng.random() < habits.synonyms]
        parents = _neighbours(self._up, origin)
        if placed and rng.random() < habits.reworded:
            name = _reworded(name, self._names[parents[0]][0], self._names[rng.integers(len(self._names))][0], rng)
        kin = [
            *parents,
            *_neighbours(self._down, origin)[:3],
            *(x for p in parents for x in _neighbours(self._down, p)[:3]),
        ]
        if kin and rng.random() < habits.loose:
            (synonyms if rng.random() < 0.6 else related).append(self._names[kin[rng.integers(len(kin))]][0])
        if rng.random() < habits.styled:
            name = habits.style.format(name)
        kind = LabelKind.PREFERRED if habits.is_flat else LabelKind.EXACT
        others = [*(Label(kind, each) for each in synonyms), *(Label(LabelKind.RELATED, each) for each in related)]
        return [Label(LabelKind.PREFERRED, name), *others]

    def _parents(self, origin: int, members: dict[int, int], habits: Habits, rng: np.random.Generator) -> list[int]:
        """The nearest ancestors that the side has, some of them replaced by one of their siblings."""
        found, seen, waiting = set[int](), set[int](), _neighbours(self._up, origin)
        while waiting:
            if (parent := waiting.pop()) in members:
                above = _neighbours(self._up, parent)[:1] if rng.random() < habits.misplaced else []
                uncles = [each for top in above for each in _neighbours(self._down, top) if each in members]
                found.add(uncles[rng.integers(len(uncles))] if uncles else parent)
            elif parent not in seen:
                seen.add(parent)
                waiting += _neighbours(self._up, parent)
        return sorted(found - {origin})


def _reworded(name: str, parent: str, stranger: str, rng: np.random.Generator) -> str:
    """The name with a word of its parent's left out or put in, or with a stranger's word added or swapped in."""
    words, above, kind = name.split(), parent.lower().split(), rng.random()
    implied, new = [x for x in words if x.lower() in above], [x for x in above if x not in name.lower()]
    if kind < 0.35 and implied and len(words) > 2:
        words.remove(implied[rng.integers(len(implied))])
    elif kind < 0.7 and new:
        words.insert(0, new[rng.integers(len(new))])
    elif 0.7 < kind < 0.8:
        words.insert(rng.integers(len(words) + 1), stranger.split()[-1])
    elif kind > 0.8 and len(words) > 2:
        words[rng.integers(len(words))] = stranger.split()[-1]
    return " ".join(words)


def _initials(name: str) -> str:
    return "".join(word[0] for word in name.upper().split()[:5])


def _neighbours(graph: Sparse, node: int) -> list[int]:
    found: list[int] = graph.indices[graph.indptr[node] : graph.indptr[node + 1]].tolist()
    return found


def _ontology(name: str, entries: list[Entry]) -> Ontology:
    iris, labels = tuple(f"urn:{name}:{i:06}" for i in range(len(entries))), (x.labels for x in entries)
    is_a = np.array([(i, p) for i, x in enumerate(entries) for p in x.parents if p != i], np.int64).reshape(-1, 2)
    return Ontology("", iris, tuple(tuple(sorted({*own})) for own in labels), is_a, is_a[:0], ("",) * len(iris), {})
