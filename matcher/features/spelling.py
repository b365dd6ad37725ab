"""The veto for a plural or a word order that stemming hides, but by which an ontology tells two entities apart."""

import numpy as np

from matcher.ontology import Label
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Mask, at
from matcher.text.words import words


def spelling_clash(run: Run, pairs: Pairs, shares_stems: Mask) -> Mask:
    """Whether each pair shares a label only as stems, while a rival pair shares one word for word.

    Many ontologies have two classes for one thing, so not every rival counts. It must be a parent or child (purine,
    purines), or else the label must be a chain of hyphens in another order (Ala-Leu, Leu-Ala).
    """
    rows = np.flatnonzero(shares_stems)
    ends = np.column_stack([pairs.source[rows], pairs.target[rows]])
    rivalled = (np.bincount(ends.ravel())[ends] > 1).any(axis=1)
    rows, ends, entities = rows[rivalled], ends[rivalled], run.task.entities
    forms = {each: _forms(run.text.comparable[each]) for each in np.unique(ends).tolist()}
    agree = [bool(a & b) for one, other in ends.tolist() for a, b in zip(forms[one], forms[other], strict=True)]
    is_literal, is_chain = np.array(agree, bool).reshape(-1, 2).T
    kin, literal = (entities.graph(edges, edges[:, ::-1]) for edges in (entities.is_a, ends[is_literal]))
    kin_is_literal = at(kin @ literal + literal @ kin, ends[:, 0], ends[:, 1]) > 0
    clash = np.zeros(len(pairs), bool)
    clash[rows] = ~is_literal & (kin_is_literal | (is_chain & np.isin(ends, ends[is_literal]).any(axis=1)))
    return clash


def _forms(labels: tuple[Label, ...]) -> tuple[set[str], set[str]]:
    """The labels as they are compared word for word, and the sorted words of those that are chains.

    A chain is a label with no space or underscore, such as Ala-Leu. Only in a chain does word order count.
    """
    literal, chains = set[str](), set[str]()
    for label in labels:
        own = words(label.text)
        literal.add("".join(own))
        (literal if " " in label.text or "_" in label.text else chains).add(" ".join(sorted(own)))
    return literal, chains
