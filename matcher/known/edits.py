"""Reading a curator's edits of synomap's own rows as decisions.

A curator who types another identifier into a proposal accepts the new pair and rejects the old one. The row's checksum
shows this. Other tools drop that column, and then the labels must tell.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from alignment_format.files import InputError
from alignment_format.model import Correspondence
from matcher.known.rows import (
    as_decision,
    claims_nothing,
    has_checksum,
    is_hint,
    is_own,
    mark,
    missing_ends,
    proposed_relation,
)
from matcher.ontology import Ontology
from matcher.ontology.labels import lower_case
from matcher.runtime.notices import warn

Pair = tuple[str, str]

_OWN_JUSTIFICATIONS = ("CompositeMatching", "LexicalMatching", "UnspecifiedMatching")
_DOUBT = "synomap could not tell whether this row was edited."
_ADVICE = "To accept the mapping, set its mapping_justification to semapv:ManualMappingCuration."


class _Side:
    """One input's entities, by label and by mark. Each table is made only if a row needs it."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology

    def texts(self, iri: str) -> set[str]:
        return {lower_case(label.text) for label in self.ontology.labels[self.ontology.numbers[iri]]}

    def others_called(self, texts: Iterable[str], iri: str) -> list[str]:
        """The entities of its kind that have one of the texts as a label, unless `iri` itself has."""
        texts = {lower_case(text) for text in texts if text}
        if not texts or texts & self.texts(iri):
            return []
        kinds, numbers = self.ontology.kinds, self.ontology.numbers
        found = {other for text in texts for other in self._by_text.get(text, ())}
        return sorted(other for other in found if kinds[numbers[other]] == kinds[numbers[iri]])

    @cached_property
    def _by_text(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for iri in self.ontology.entities:
            for text in self.texts(iri):
                found[text].append(iri)
        return found

    @cached_property
    def by_mark(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for iri in self.ontology.entities:
            found[mark(iri)].append(iri)
        return found


Sides = tuple[_Side, _Side]


def with_edits_decided(rows: Sequence[Correspondence], source: Ontology, target: Ontology) -> list[Correspondence]:
    """The rows, with each edit spelled out as plain decisions. They must name the source's entity first."""
    sides, listed = (_Side(source), _Side(target)), {row.cell[:2] for row in rows}
    result, edited, doubted = [], [], []
    for row in rows:
        if not is_own(row) or row.negated or claims_nothing(row):
            result.append(row)
        elif (earlier := _earlier_pairs(row, sides, listed)) is None:
            if is_hint(row) and _may_be_edited(row, sides, listed):  # With a comment, it stays in the export.
                doubted.append(row := replace(row, columns={"comment": _DOUBT, **row.columns}))
            result.append(row)
        else:
            edited.append(row)
            result.append(as_decision(row))
            # Where several earlier pairs would fit, none is rejected on a guess.
            if len(earlier) == 1 and earlier[0] not in listed:
                relation = proposed_relation(row)
                result.append(Correspondence(*earlier[0], relation, curated=True, negated=True, origin=row.origin))
                listed.add(earlier[0])
    if edited:
        warn("%d proposals have a changed identifier, so are decisions. One is %s.", len(edited), describe(edited[0]))
    if doubted:
        warn("%d proposals may be edits, and get a comment. One is %s. %s", len(doubted), describe(doubted[0]), _ADVICE)
    return result


def describe(row: Correspondence) -> str:
    """The row's entities, and its file and line if it has them."""
    return f"{row.source} and {row.target}" + f" ({row.origin})" * bool(row.origin)


def _earlier_pairs(row: Correspondence, sides: Sides, listed: set[Pair]) -> list[Pair] | None:
    """The pairs that the row may have named before an identifier in it was changed, or None if none was."""
    if missing := missing_ends(row):
        pairs = _with_ends(row, *(side.by_mark.get(missing[0], ()) for side in sides))
        pairs = [pair for pair in pairs if not missing_ends(replace(row, source=pair[0], target=pair[1]))]
        # With other ontologies or unknown prefixes, nothing is found, and nothing is known to be an edit.
        return pairs if pairs or _joins(row, sides) else None
    if _lacks_checksum(row, sides) and not (any(row.names) or row.matched):
        return _passed_over(row, sides, listed) or None
    return None


def _may_be_edited(row: Correspondence, sides: Sides, listed: set[Pair]) -> bool:
    """Whether a proposal shows weak signs of an edit. Strong signs stop the run: a new release can give those too."""
    written = row.columns.get("mapping_justification", "")
    if written and not written.endswith(_OWN_JUSTIFICATIONS):
        raise InputError(f"{describe(row)}: mapping_justification is {written!r} on synomap's proposal. {_ADVICE}")
    if not _lacks_checksum(row, sides):
        return False
    if (owners := _by_labels(row, sides, row.names[:1], row.names[1:])) and listed.isdisjoint(owners):
        raise InputError(
            f"{row.origin}: its labels belong to {' and '.join(owners[0])}, not to its own entities. {_ADVICE} "
            "If it is the ontology that has changed, remove the row."
        )
    # A label that matched may have been shortened or borrowed, so it proves nothing.
    owners = (
        _by_labels(row, sides, row.matched[:1], row.matched[1:]) if row.matched else _passed_over(row, sides, listed)
    )
    return bool(owners) and listed.isdisjoint(owners)


def _joins(row: Correspondence, sides: Sides) -> bool:
    return all(iri in side.ontology.numbers for iri, side in zip(row.cell, sides, strict=False))


def _lacks_checksum(row: Correspondence, sides: Sides) -> bool:
    """Whether this is a row of an SSSOM file in which only the labels could show an edit."""
    return not has_checksum(row) and bool(row.origin) and "mapping_justification" in row.columns and _joins(row, sides)


def _passed_over(row: Correspondence, sides: Sides, listed: set[Pair]) -> list[Pair]:
    """The exact matches of the row's source or else its target, if the row is not one and the file has none of them."""
    twins = _by_labels(row, sides, (), sides[0].texts(row.source))
    twins = twins or _by_labels(row, sides, sides[1].texts(row.target), ())
    return twins if listed.isdisjoint(twins) else []


def _by_labels(
    row: Correspondence, sides: Sides, source_texts: Iterable[str], target_texts: Iterable[str]
) -> list[Pair]:
    return _with_ends(
        row, sides[0].others_called(source_texts, row.source), sides[1].others_called(target_texts, row.target)
    )


def _with_ends(row: Correspondence, sources: Iterable[str], targets: Iterable[str]) -> list[Pair]:
    return [*((row.source, each) for each in targets), *((each, row.target) for each in sources)]
