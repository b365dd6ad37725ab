"""The names that SSSOM 1.1 gives to the columns of a mapping, and the columns that synomap adds."""


def _sided(*names: str) -> set[str]:
    return {f"{side}_{name}" for side in ("subject", "object") for name in names}


MATCHED = ("subject_match_label", "object_match_label")
CHECKSUM = "proposal_checksum"
REASON = "proposal_reason"
EXTENSIONS = (*MATCHED, "scores", CHECKSUM, REASON)

SOURCES = ("subject_source", "object_source")
VERSIONS = ("subject_source_version", "object_source_version")

PROPAGATED = frozenset(
    _sided("type", "source", "source_version", "match_field", "preprocessing")
    | {"mapping_tool", "mapping_tool_id", "mapping_tool_version", "mapping_date", "mapping_provider"}
    | {"predicate_type", "cardinality_scope", "curation_rule", "curation_rule_text", "similarity_measure"}
)
"""In a header these speak for every row, so they must not come to speak for rows that are added later."""

REFERENCES = frozenset(
    _sided("source", "match_field", "preprocessing")
    | {"record_id", "predicate_id", "author_id", "reviewer_id", "creator_id"}
    | {"mapping_source", "mapping_tool_id", "curation_rule", "issue_tracker_item"}
)
"""Besides the two entities, the columns that hold CURIEs, whose prefixes the header must declare."""

STANDARD = frozenset(
    PROPAGATED
    | REFERENCES
    | _sided("id", "label", "category")
    | {"predicate_label", "predicate_modifier", "mapping_justification", "confidence", "reviewer_agreement"}
    | {"author_label", "reviewer_label", "creator_label", "license", "publication_date", "review_date"}
    | {"mapping_cardinality", "match_string", "similarity_score", "see_also", "other", "comment"}
)
