"""A match's result together with its warnings, in forms that MELT ignores."""

import json
from dataclasses import dataclass

MAX_HEADER_CHARACTERS = 2000
_MOST_LEFT_OUT_CHARACTERS = 50


@dataclass(frozen=True)
class Answer:
    rdfxml: bytes
    """The alignment as `synomap match` writes it."""
    mappings: int
    warnings: tuple[str, ...]

    def document(self) -> bytes:
        """The alignment, with a comment for each warning after its XML declaration.

        A comment holds a JSON string, whose escapes keep out what a comment cannot hold: control characters and "--".
        """
        declaration, newline, rest = self.rdfxml.partition(b"\n")
        texts = (json.dumps(warning).replace("--", r"-\u002d") for warning in self.warnings)
        return b"".join([declaration, newline, *(f"<!-- Warning: {text} -->\n".encode() for text in texts), rest])

    def headers(self) -> dict[str, str]:
        """The number of mappings, and a JSON list of the first warnings, as many as a proxy would let through."""
        shown: list[str] = []
        for warning in self.warnings:
            if len(json.dumps([*shown, warning])) > MAX_HEADER_CHARACTERS - _MOST_LEFT_OUT_CHARACTERS:
                shown.append(f"The alignment has {len(self.warnings) - len(shown)} more.")
                break
            shown.append(warning)
        return {"Synomap-Mappings": str(self.mappings)} | ({"Synomap-Warnings": json.dumps(shown)} if shown else {})
