"""Limits on nesting, checked here for Turtle and JSON. A native parser that runs out of stack ends the process."""

import re
from collections.abc import Iterable, Iterator

# libxml2's own limit. The OWL API writes a list of values with a level for each in Turtle, and two in RDF/XML.
MAX_DEPTH = 2048
# The JSON-LD parser takes 3 KB of stack for each level, and Python has 2 MB on Windows.
MAX_JSON_DEPTH = 512

# The next bracket outside texts, IRIs and comments, or else the quotes of a text that goes on in the next piece.
_BRACKET = r"""(?: [^][(){}<>"'\#\\]++ | <(?!<)[^>\n]*+>? | >(?!>) | \#[^\r\n]*+ | \\.?
    | "{3}(?:[^"\\]++|\\.|"(?!""))*+"{3} | "(?!"")(?:[^"\\]++|\\.)*+"
    | '{3}(?:[^'\\]++|\\.|'(?!''))*+'{3} | '(?!'')(?:[^'\\]++|\\.)*+'
    )*+ (?: (?P<open>[\[({]|<<) | (?P<close>[\])}]|>>) | (?P<quotes>"{3}|'{3}|["']).* | \Z )"""


class TooDeepError(SyntaxError):
    """A document is nested more deeply than its parser allows."""

    def __init__(self, limit: int, line: int | None = None) -> None:
        super().__init__(f"it is nested to a depth of more than {limit} levels" + f", at line {line}" * bool(line))


def checked(pieces: Iterable[tuple[int, str]], limit: int) -> Iterator[str]:
    """Yield each piece's text after checking its depth of brackets, and raise `TooDeepError` past the limit.

    A piece is the number of its first line and some whole lines.
    """
    depth, quotes = 0, ""
    for first_line, piece in pieces:
        # The space keeps an opening quote and a closing one from looking like the start of three.
        text, quotes = f"{quotes} {piece}", ""
        for bracket in re.finditer(_BRACKET, text, re.VERBOSE | re.DOTALL):
            if bracket.lastgroup == "close":
                depth = max(0, depth - 1)
            elif bracket.lastgroup == "quotes":
                quotes = bracket["quotes"]
            elif bracket.lastgroup == "open" and (depth := depth + 1) > limit:
                raise TooDeepError(limit, first_line + text.count("\n", 0, bracket.end()))
        yield piece
