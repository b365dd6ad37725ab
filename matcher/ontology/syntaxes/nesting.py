"""A limit on the nesting of Turtle and JSON. A native parser that runs out of stack ends the process."""

import re
from collections.abc import Iterable, Iterator

from matcher.ontology.syntaxes.axioms import MAX_DEPTH, TOO_DEEP

# The next bracket outside texts, IRIs and comments, or else the quotes of a text that goes on in the next piece.
_BRACKET = re.compile(
    r"""(?: [^][(){}<>"'\#\\]++ | <(?!<)[^>\n]*+>? | >(?!>) | \#[^\r\n]*+ | \\.?
    | "{3}(?:[^"\\]++|\\.|"(?!""))*+"{3} | "(?!"")(?:[^"\\]++|\\.)*+"
    | '{3}(?:[^'\\]++|\\.|'(?!''))*+'{3} | '(?!'')(?:[^'\\]++|\\.)*+'
    )*+ (?: (?P<open>[\[({]|<<) | (?P<close>[\])}]|>>) | (?P<quotes>"{3}|'{3}|["']).* | \Z )""",
    re.VERBOSE | re.DOTALL,
)


class TooDeepError(SyntaxError):
    pass


def checked(pieces: Iterable[tuple[int, str]]) -> Iterator[str]:
    """Each piece, once it is known to be safe. They are whole lines, and come with the number of the first."""
    depth, quotes = 0, ""
    for first_line, piece in pieces:
        # The space keeps an opening quote and a closing one from looking like the start of three.
        text, quotes = f"{quotes} {piece}", ""
        for bracket in _BRACKET.finditer(text):
            if bracket.lastgroup == "close":
                depth = max(0, depth - 1)
            elif bracket.lastgroup == "quotes":
                quotes = bracket["quotes"]
            elif bracket.lastgroup == "open" and (depth := depth + 1) > MAX_DEPTH:
                line = first_line + text.count("\n", 0, bracket.end())
                raise TooDeepError(f"{TOO_DEEP}, at line {line}")
        yield piece
